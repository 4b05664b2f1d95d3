// Keeps the trail in the tab's sessionStorage, and hands it to a tab that a link opens.
// localStorage would be simpler, but it outlives the session: nothing can clear it once the site is closed.
function kijkookTrail(sessionSeconds) {
  "use strict";
  const NAME = "kijkook";
  const here = () => location.href.split("#")[0];
  const picked = new Map(); // the links that may have been opened from this tab, with the page of each
  let trail = ""; // a browser may refuse storage, and the trail then lasts until the next full page load
  let channel, expiry, receive;

  function recall() {
    try {
      trail = sessionStorage.getItem(NAME) ?? "";
    } catch {}
    return trail;
  }

  function store(token) {
    trail = token;
    try {
      token ? sessionStorage.setItem(NAME, token) : sessionStorage.removeItem(NAME);
    } catch {}
    clearTimeout(expiry);
    if (token) expiry = setTimeout(() => recall() === token && store(""), sessionSeconds * 1000);
  }

  // Tabs that had the same trail follow, so that they do not offer what was read here.
  function keep(token, replaces) {
    store(token);
    if (replaces && replaces !== token) channel?.postMessage({ replaces, token });
  }

  function hear({ data }) {
    if (data.replaces && data.replaces === recall()) store(data.token);
    if (data.opened && (picked.has(data.opened) || data.referrer === here())) {
      channel.postMessage({ to: data.opened, trail: recall(), referrer: picked.get(data.opened) ?? here() });
      picked.delete(data.opened);
    }
    if (data.to === here()) receive?.(data);
  }

  // Gives the trail and address of the tab that opened this one, or nothing if no tab answers.
  function inherit() {
    const isFromHere = document.referrer.startsWith(location.origin + "/");
    if (recall() || history.length > 1 || (document.referrer && !isFromHere)) return;
    return new Promise((resolve) => {
      receive = resolve;
      channel?.postMessage({ opened: here(), referrer: document.referrer });
      // Without a referrer this is mostly a landing, whose box should not wait long.
      setTimeout(resolve, isFromHere ? 1500 : 500);
      addEventListener("pagehide", () => resolve());
    });
  }

  function listen() {
    try {
      channel = Object.assign(new BroadcastChannel(NAME), { onmessage: hear });
    } catch {}
  }

  function notePicked(event) {
    const href = event.target.closest?.("a[href]")?.href;
    if (typeof href === "string") picked.set(href.split("#")[0], here());
  }

  listen();
  for (const type of ["click", "auxclick", "contextmenu"]) addEventListener(type, notePicked, true);
  // A message to an open channel would throw the page out of the back-forward cache.
  addEventListener("pagehide", () => (channel = channel?.close()));
  addEventListener("pageshow", (event) => event.persisted && listen());
  return { recall, keep, inherit };
}
