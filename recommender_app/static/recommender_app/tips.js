// Reports each view, swaps the page's impersonal boxes for the visitor's own, and reports what is seen and clicked.
(() => {
  "use strict";
  if (window.kijkook?.look) return window.kijkook.look(); // a second tag, or a page that Turbo or htmx swapped in
  const endpoint = document.currentScript.dataset.endpoint;
  const MOST_BOXES = 10;
  const DRIFT_PIXELS = 12; // a hand that rests on the mouse moves it this much
  const GLANCE_MILLISECONDS = 1000; // nobody finds and picks a link sooner

  const here = () => location.pathname + location.search;
  const ownPath = (href) => (href.startsWith(location.origin + "/") ? href.slice(location.origin.length).split("#")[0] : "");
  const findSlots = () =>
    [...document.querySelectorAll(".recommender-slot[data-box]")]
      .filter((slot) => slot.getClientRects().length || slot.hidden)
      .slice(0, MOST_BOXES);

  function isInView(slot) {
    const { top, bottom, left, right } = slot.getBoundingClientRect();
    return !document.hidden && top < innerHeight && bottom > 0 && left < innerWidth && right > 0;
  }

  let view; // the current one
  let wentBack = false;

  function post(about, kept) {
    const message = {
      ...about.message,
      kept,
      session: about.session,
      boxes: about.slots.map((slot) => slot.dataset.box),
      shown: about.slots.map((slot) => slot.dataset.shown),
      unseen: about.slots.flatMap((slot, place) => (about.seen.has(slot) ? [] : [place])),
      clicked: [...about.clicked],
    };
    const request = { method: "POST", body: JSON.stringify(message), keepalive: true, referrerPolicy: "same-origin" };
    return fetch(endpoint, request)
      .then((response) => response.json())
      .catch(() => ({}));
  }

  // Says what the page really shows. If our answer is still under way, its boxes are no longer wanted.
  function update(about) {
    if (about.isAnswered && !about.session) return; // the view was not recorded
    about.isKept = true;
    post(about, true);
  }

  // A pointer or focus that is merely still there from the previous page is not aiming at anything.
  function isAimedAt(about, slot) {
    const hadTime = performance.now() - about.began > GLANCE_MILLISECONDS;
    const { moves, travel } = about.pointer;
    const jumpedThere = moves === 1 && !about.followsPage; // as a pen does
    if (slot.matches(":hover") && (hadTime || jumpedThere || travel > DRIFT_PIXELS)) return true;
    if (slot.contains(about.pressed)) return true;
    return slot.contains(document.activeElement) && (hadTime || document.activeElement !== about.focused);
  }

  // Returns false, with the page as it was, if the swap would disturb the visitor.
  function swap(about, { boxes, shown }) {
    const { slots } = about;
    if (slots.some((slot) => isAimedAt(about, slot))) return false;
    const links = () => slots.flatMap((slot) => [...slot.querySelectorAll("a[href]")]);
    const focused = links().indexOf(document.activeElement);
    const before = slots.map((slot) => [slot.getBoundingClientRect(), [...slot.childNodes]]);
    slots.forEach((slot, i) => {
      slot.style.minHeight = before[i][0].height + "px";
      slot.innerHTML = boxes[i];
    });
    const moved = slots.some((slot, i) => {
      const [was, now] = [before[i][0], slot.getBoundingClientRect()];
      return was.top < innerHeight && Math.abs(now.height - was.height) > 0.5;
    });
    slots.forEach((slot, i) => (moved ? slot.replaceChildren(...before[i][1]) : (slot.dataset.shown = shown[i])));
    links()[focused]?.focus({ preventScroll: true });
    return !moved;
  }

  function noteSeen(about) {
    const newlySeen = about.slots.filter((slot) => !about.seen.has(slot) && isInView(slot));
    newlySeen.forEach((slot) => about.seen.add(slot));
    return newlySeen.some((slot) => slot.dataset.shown);
  }

  const watcher = new IntersectionObserver(() => view?.isAnswered && noteSeen(view) && update(view));

  async function report(message, slots, followsPage) {
    const about = (view = {
      message: { ...message, handed: slots.find((slot) => slot.dataset.handed)?.dataset.handed ?? "" },
      slots,
      followsPage,
      session: "",
      seen: new Set(slots.filter(isInView)),
      clicked: new Set(),
      began: performance.now(),
      focused: document.activeElement,
      pointer: { moves: 0, travel: 0 },
    });
    watcher.disconnect();
    slots.forEach((slot) => watcher.observe(slot));
    // The server takes its answer to be displayed, unless it hears otherwise.
    const answer = await post(about, false);
    Object.assign(about, { isAnswered: true, session: answer.session ?? "" });
    if (about.isKept) return;
    const isRefused = answer.boxes && !(about === view && swap(about, answer));
    if ((about === view && noteSeen(about)) || isRefused) update(about);
  }

  function newView(slots, referrer, link, followsPage, error = false) {
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    if (!error || slots.some((slot) => "anywhere" in slot.dataset)) {
      report({ id, url: here(), referrer, link, error }, slots, followsPage);
    }
  }

  let lastUrl; // of the page that was looked at last, with or without a box
  const handled = new WeakSet();

  // Turbo and htmx change the address and swap the page without loading a document.
  function look() {
    if (document.documentElement.hasAttribute("data-turbo-preview")) return;
    const slots = findSlots();
    const isFresh = slots.some((slot) => !handled.has(slot));
    if (slots.length && !isFresh) return;
    slots.forEach((slot) => handled.add(slot));
    const previous = lastUrl;
    lastUrl = here();
    if (!slots.length) return;
    if (previous !== lastUrl) newView(slots, previous, !wentBack, true);
    else if (view?.slots.some((slot) => !slot.isConnected)) report(view.message, slots, true); // the same view, drawn anew
  }

  let timer;
  const lookSoon = () => (timer ??= setTimeout(() => ((timer = undefined), look()), 20));

  function noteClick(event) {
    wentBack = false;
    const link = event.target.closest?.(".recommender-slot a[href]");
    const slot = view?.slots.find((one) => one.contains(link));
    if (!slot || event.button > 1 || !ownPath(link.href) || view.clicked.has(ownPath(link.href))) return;
    view.seen.add(slot);
    view.clicked.add(ownPath(link.href));
    update(view);
  }

  function notePointer({ clientX: x, clientY: y }) {
    if (!view) return;
    const { moves, travel, last = { x, y } } = view.pointer;
    view.pointer = { moves: moves + 1, travel: travel + Math.hypot(x - last.x, y - last.y), last: { x, y } };
  }

  function listen() {
    const on = (type, listener) => addEventListener(type, listener, { capture: true, passive: true });
    on("click", noteClick);
    on("auxclick", noteClick);
    on("pointermove", notePointer);
    on("pointerdown", (event) => view && (view.pressed = event.target));
    on("popstate", () => (wentBack = true));
    on("pagehide", () => view && !view.isAnswered && !view.isKept && update(view));
    on("pageshow", (event) => event.persisted && view && newView(findSlots(), "", false, true, view.message.error));
    on("visibilitychange", () => view?.isAnswered && noteSeen(view) && update(view));
    new MutationObserver(lookSoon).observe(document.documentElement, {
      childList: true,
      subtree: true,
      attributeFilter: ["data-turbo-preview"],
    });
  }

  function start() {
    const { name = location.href, type, responseStatus } = performance.getEntriesByType("navigation")[0] ?? {};
    const slots = findSlots();
    listen();
    window.kijkook.look = lookSoon;
    // If the script comes late, the document's own page may be gone, or the server has reported it.
    const isLate = document.readyState === "complete" && ownPath(name) !== here();
    lastUrl = isLate ? ownPath(name) : here();
    if (isLate) return look();
    slots.forEach((slot) => handled.add(slot));
    if (document.querySelector(".recommender-slot[data-inline]")) return;
    const referrer = ownPath(document.referrer);
    const isRepeat = type === "reload" || type === "back_forward";
    newView(slots, referrer, !isRepeat, isRepeat || Boolean(referrer), responseStatus >= 400);
  }

  window.kijkook = { look() {} };
  if (document.prerendering) document.addEventListener("prerenderingchange", start, { once: true });
  else start();
})();
