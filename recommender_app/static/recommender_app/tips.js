// Reports this view, and swaps the page's impersonal box for the visitor's own.
(() => {
  "use strict";
  const endpoint = document.currentScript.dataset.endpoint;
  const state = (window.kijkook ??= {});

  const pathOf = (url) => url.pathname + url.search;
  const ownPath = (href) => (href.startsWith(location.origin + "/") ? pathOf(new URL(href)) : "");
  const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

  const post = (report) =>
    fetch(endpoint, { method: "POST", body: JSON.stringify(report), keepalive: true })
      .then((response) => response.json())
      .catch(() => ({}));

  // Returns false, with the page as it was, if the visitor would have noticed the swap.
  function swap(slots, boxes) {
    if (slots.some((slot) => slot.matches(":hover, :active, :focus-within"))) return false;
    const before = slots.map((slot) => [slot.getBoundingClientRect(), [...slot.childNodes]]);
    slots.forEach((slot, i) => {
      slot.style.minHeight = before[i][0].height + "px";
      slot.innerHTML = boxes[i];
    });
    const moved = slots.some((slot, i) => {
      const [was, now] = [before[i][0], slot.getBoundingClientRect()];
      return was.top < innerHeight && Math.abs(now.height - was.height) > 0.5;
    });
    if (moved) slots.forEach((slot, i) => slot.replaceChildren(...before[i][1]));
    return !moved;
  }

  async function reportView(referrer, link) {
    const slots = [...document.querySelectorAll(".recommender-slot[data-box]")]
      .filter((slot) => slot.getClientRects().length)
      .slice(0, 10);
    const report = {
      id: randomId(),
      url: pathOf(location),
      referrer,
      link,
      boxes: slots.map((slot) => slot.dataset.box),
      shown: slots.map((slot) => slot.dataset.shown),
      kept: false,
      handed: document.querySelector(".recommender-slot[data-handed]")?.dataset.handed ?? "",
    };
    // The server takes its answer to be displayed, unless it hears otherwise.
    let kept = false;
    const keep = (session) => {
      kept = true;
      post({ ...report, kept, session });
    };
    const leave = () => keep("");
    addEventListener("pagehide", leave, { once: true });
    const answer = await post(report);
    removeEventListener("pagehide", leave);
    if (kept || answer.shown === undefined) return;
    if (!swap(slots, answer.boxes)) return keep(answer.session);
    slots.forEach((slot) => (slot.dataset.shown = answer.shown));
  }

  function start() {
    const previous = state.url;
    state.url = pathOf(location);
    // A second tag, or a fragment that was swapped in, runs this script again.
    if (previous === state.url) return;
    if (previous) return reportView(previous, !state.wentBack);
    const { type, responseStatus } = performance.getEntriesByType("navigation")[0] ?? {};
    if (responseStatus >= 400) return;
    addEventListener("pageshow", (event) => event.persisted && reportView("", false));
    addEventListener("click", () => (state.wentBack = false), true);
    addEventListener("popstate", () => {
      state.wentBack = true;
      state.url = pathOf(location);
    });
    reportView(ownPath(document.referrer), type !== "reload" && type !== "back_forward");
  }

  if (document.prerendering) document.addEventListener("prerenderingchange", start, { once: true });
  else start();
})();
