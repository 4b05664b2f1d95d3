// Reports each view, swaps the page's impersonal boxes for the visitor's own, and reports what is seen and clicked.
(() => {
  "use strict";
  if (window.kijkookStarted) return; // a second tag, or a page that Turbo or htmx swapped in
  window.kijkookStarted = true;
  const endpoint = document.currentScript.dataset.endpoint;
  const MOST_BOXES = 10;
  const MOST_READ = 10;
  const DRIFT_PIXELS = 12; // a hand that rests on the mouse moves it this much
  const GLANCE_MILLISECONDS = 1000; // nobody finds and picks a link sooner

  const here = () => location.pathname + location.search;
  const ownPath = (href) => (href.startsWith(location.origin + "/") ? href.slice(location.origin.length).split("#")[0] : "");
  const findSlots = () => [...document.querySelectorAll(".recommender-slot[data-box]")].slice(0, MOST_BOXES);

  let address = ""; // of the page that is open, unless that has no box
  let current; // its view, unless the server reported that itself or it does not count
  const read = []; // the tips that were clicked: one whose page has no tag never gets into the trail

  // The addresses whose last fetch failed, also by Turbo or htmx. A 422 is a refused form on a real page.
  const failed = new Set();
  function noteFetches(entries) {
    for (const { name, responseStatus: status } of entries) {
      if (status) failed[status >= 400 && status !== 422 ? "add" : "delete"](ownPath(name));
    }
  }
  const fetches = new PerformanceObserver((list) => noteFetches(list.getEntries()));
  fetches.observe({ type: "resource" }); // the browser's own list stops at 250 entries
  noteFetches([...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]);

  function isErrorPage() {
    noteFetches(fetches.takeRecords());
    return failed.has(here());
  }

  // Reporting

  function post(view, kept) {
    const message = {
      ...view.message,
      kept,
      session: view.session,
      boxes: view.slots.map((slot) => slot.dataset.box),
      shown: view.shown,
      unseen: view.slots.flatMap((slot, place) => (view.seen.has(slot) ? [] : [place])),
      clicked: [...view.clicked],
    };
    // Under the site's own referrer policy, the browser might hide our origin.
    const request = { method: "POST", body: JSON.stringify(message), keepalive: true, referrerPolicy: "same-origin" };
    return fetch(endpoint, request)
      .then((response) => response.json())
      .catch(() => ({}));
  }

  // Says what the page really shows. If our answer is still under way, its boxes are no longer wanted.
  function update(view) {
    if (view.isAnswered && !view.session) return; // the view was not recorded
    view.isKept = true;
    post(view, true);
  }

  async function report(message, slots, { since = performance.now(), leftFocused = document.activeElement, isByLink = true } = {}) {
    const isRedrawn = message.id === current?.message.id;
    if (isRedrawn) current.isKept = true;
    slots.forEach((slot) => (slot.style.display = "")); // one that was closed may have outlived its page
    const view = (current = {
      message: { ...message, handed: slots.find((slot) => slot.dataset.handed)?.dataset.handed ?? "" },
      slots,
      shown: slots.map((slot) => slot.dataset.shown),
      session: isRedrawn ? current.session : "",
      seen: new Set(slots.filter(isInView)),
      clicked: new Set(),
      attention: { since, leftFocused, isByLink, moves: 0, travel: 0 },
    });
    watcher.disconnect();
    slots.forEach((slot) => watcher.observe(slot));
    // The server takes its first answer to be displayed, unless it hears otherwise.
    const answer = await post(view, false);
    Object.assign(view, { isAnswered: true, session: answer.session ?? "" });
    if (view.isKept) return;
    const isRefused = answer.boxes && !swap(view, answer);
    if (view === current) closeBlanks(view);
    if (noteSeen(view) || isRefused || isRedrawn) update(view);
  }

  function newView(slots, { referrer = "", link = false, error = isErrorPage() }, arrival) {
    address = here();
    current = undefined;
    if (error && !slots.some((slot) => "anywhere" in slot.dataset)) return;
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    report({ id, url: address, referrer, link, error, read: read.slice(-MOST_READ) }, slots, arrival);
  }

  // Swapping

  const isDrawnAs = (view, slots) =>
    slots.length === view.slots.length && slots.every((slot, i) => slot === view.slots[i] && slot.dataset.shown === view.shown[i]);

  // A pointer or focus that is merely still there from the previous page is not aiming at anything.
  function isAimedAt(slot, { since, leftFocused, isByLink, moves, travel, pressed }) {
    const hadTime = performance.now() - since > GLANCE_MILLISECONDS;
    const jumpedThere = moves === 1 && !travel && !isByLink; // as a pen does
    if (slot.matches(":hover") && (hadTime || jumpedThere || travel > DRIFT_PIXELS)) return true;
    if (slot.contains(pressed)) return true;
    return slot.contains(document.activeElement) && (hadTime || document.activeElement !== leftFocused);
  }

  // Returns false, with the page as it was, if the swap would disturb the visitor.
  function swap(view, { boxes, shown }) {
    const { slots } = view;
    if (view !== current || !isDrawnAs(view, findSlots())) return false;
    if (slots.some((slot) => isAimedAt(slot, view.attention))) return false;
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
    slots.forEach((slot, i) => (moved ? slot.replaceChildren(...before[i][1]) : (slot.dataset.shown = view.shown[i] = shown[i])));
    links()[focused]?.focus({ preventScroll: true });
    return !moved;
  }

  // Space that was reserved for a box that does not come. In view, it closes only before anyone can aim at a link.
  function closeBlanks({ slots, attention: { since, pressed } }) {
    const isEarly = !pressed && performance.now() - since <= GLANCE_MILLISECONDS;
    for (const slot of slots.filter((one) => !one.dataset.shown)) {
      const { top, height } = slot.getBoundingClientRect();
      if (height && (isEarly || top >= innerHeight)) slot.style.display = "none";
    }
  }

  // What the visitor sees and does

  function isInView(slot) {
    const { top, bottom, left, right } = slot.getBoundingClientRect();
    return !document.hidden && top < innerHeight && bottom > 0 && left < innerWidth && right > 0;
  }

  function noteSeen(view) {
    const newlySeen = view.slots.filter((slot) => !view.seen.has(slot) && isInView(slot));
    newlySeen.forEach((slot) => view.seen.add(slot));
    return newlySeen.some((slot) => slot.dataset.shown);
  }

  const reportSeen = () => current?.isAnswered && noteSeen(current) && update(current);
  // A box that only touches the window's edge already intersects, and would not be reported again.
  const watcher = new IntersectionObserver(reportSeen, { rootMargin: "-1px" });

  function noteClick(event) {
    const link = event.target.closest?.("a[href]");
    const slot = current?.slots.find((one) => one.contains(link));
    const path = slot && event.button <= 1 && ownPath(link.href);
    if (!path || current.clicked.has(path)) return;
    read.push(path);
    current.seen.add(slot);
    current.clicked.add(path);
    update(current);
  }

  // A page that appears under a resting pointer gets a `pointerover`, and no `pointermove`.
  function notePointer({ type, clientX: x, clientY: y }) {
    if (!current) return;
    const { attention } = current;
    const last = attention.last ?? { x, y };
    attention.moves += type === "pointermove";
    attention.travel += Math.hypot(x - last.x, y - last.y);
    attention.last = { x, y };
  }

  // Turbo and htmx change the address and swap the page, or a part of it, without loading a document.

  function look() {
    if (document.documentElement.hasAttribute("data-turbo-preview")) return;
    const slots = findSlots();
    if (!slots.length) {
      if (address !== here()) [address, current] = ["", undefined];
    } else if (!(current ? isDrawnAs(current, slots) : address === here())) {
      if (address === here()) report(current.message, slots);
      else newView(slots, { referrer: address });
    }
  }

  // The slots may have outlived the page, as they do outside the part that is swapped.
  function lookAfterNavigation() {
    look();
    const slots = findSlots();
    if (slots.length && address.split("?")[0] !== location.pathname) newView(slots, { referrer: address });
  }

  function listen() {
    const on = (type, listener) => addEventListener(type, listener, { capture: true, passive: true });
    on("click", noteClick);
    on("auxclick", noteClick);
    on("pointerover", notePointer);
    on("pointermove", notePointer);
    on("pointerdown", (event) => current && (current.attention.pressed = event.target));
    on("visibilitychange", reportSeen);
    on("pagehide", () => current && !current.isAnswered && !current.isKept && update(current));
    on("pageshow", (event) => event.persisted && current && newView(findSlots(), { error: current.message.error }));
    on("turbo:load", lookAfterNavigation);
    on("htmx:afterSettle", lookAfterNavigation);
    let timer;
    const lookSoon = () => (timer ??= setTimeout(() => ((timer = undefined), look()), 20));
    const changes = { childList: true, subtree: true, attributeFilter: ["data-turbo-preview", "data-shown"] };
    new MutationObserver(lookSoon).observe(document.documentElement, changes);
  }

  function start() {
    const { name = location.href, type, responseStatus } = performance.getEntriesByType("navigation")[0] ?? {};
    const slots = findSlots();
    listen();
    if (!slots.length) return;
    // The script may have come with a later page. It has then missed the click, but the trail knows the tips.
    if (document.readyState === "complete" && ownPath(name) !== here()) return newView(slots, { referrer: ownPath(name), link: true });
    if (slots.some((slot) => "inline" in slot.dataset)) return void (address = here());
    const referrer = ownPath(document.referrer);
    const isRepeat = type === "reload" || type === "back_forward";
    // On a slow page, the box is on the screen long before this runs.
    const since = performance.getEntriesByName("first-contentful-paint")[0]?.startTime;
    const hidesReferrer = window.navigation?.activation?.from?.url === null;
    const arrival = { since, leftFocused: null, isByLink: isRepeat || hidesReferrer || Boolean(referrer) };
    newView(slots, { referrer, link: !isRepeat, error: responseStatus >= 400 }, arrival);
  }

  if (document.prerendering) document.addEventListener("prerenderingchange", start, { once: true });
  else start();
})();
