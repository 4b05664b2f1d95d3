// The box for any site: reports each page, also after a route change, and draws the visitor's tips.
function kijkook(options) {
  "use strict";
  const { endpoint, stylesheet, consentCookie, refusals, pageParameters, mostTips } = options;
  const script = document.currentScript;
  if (window.kijkookEmbedded) return;
  window.kijkookEmbedded = true;

  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const ownSlot = make("div", { className: "recommender-slot" });
  const findSlot = () => document.querySelector("[data-kijkook]") ?? ownSlot;
  const here = () => location.href.split("#")[0];
  const asked = parseInt(script.dataset.count, 10);
  const size = Number.isNaN(asked) ? 3 : Math.min(Math.max(asked, 0), mostTips);
  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

  // A search box or a tracker may rewrite the query, which makes no other page of it.
  function isHere(url) {
    const there = new URL(url);
    const query = new URLSearchParams(location.search);
    const same = (name) => there.searchParams.get(name) === query.get(name);
    return there.pathname === location.pathname && pageParameters.every(same);
  }

  // A browser may refuse storage. The trail then lasts until the next full page load.
  let trail = "";

  function recall() {
    try {
      trail = sessionStorage.getItem("kijkook") ?? "";
    } catch {}
  }

  function keep(token) {
    trail = token;
    try {
      token ? sessionStorage.setItem("kijkook", token) : sessionStorage.removeItem("kijkook");
    } catch {}
  }

  function consent() {
    if (typeof window.kijkookConsent === "boolean") return window.kijkookConsent;
    if (!consentCookie) return null;
    const cookie = document.cookie.split("; ").find((one) => one.startsWith(`${consentCookie}=`)) ?? "";
    return !refusals.includes(cookie.slice(consentCookie.length + 1).toLowerCase());
  }

  function box({ heading, tips }) {
    const title = script.dataset.heading ?? heading;
    const items = tips.map((tip) => make("li", {}, make("a", { href: tip.url }, make("span", {}, tip.title))));
    const parts = [title && make("h2", {}, title), make("ul", {}, ...items)].filter(Boolean);
    return make("nav", { className: "recommender-box", ariaLabel: title }, ...parts);
  }

  let drawn; // the box of the current page
  let stopWaiting = () => {};

  // An app may draw its slot late, or draw it anew.
  function fillSlot() {
    if (!findSlot().isConnected) return;
    stopWaiting();
    if (drawn && !drawn.isConnected) findSlot().replaceChildren(drawn);
  }

  async function report(url, referrer, link) {
    await pause(50); // a route that is left at once was a redirect
    if (!isHere(url)) return;
    if (size && !findSlot().isConnected) await Promise.race([pause(2000), new Promise((stop) => (stopWaiting = stop))]);
    recall();
    const count = isHere(url) && findSlot().isConnected ? size : 0;
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const language = document.documentElement.lang;
    const body = JSON.stringify({ id, url, referrer, link, count, trail, language, consent: consent() });
    const request = { method: "POST", body, credentials: "omit", keepalive: true };
    const response = await fetch(new URL(endpoint, script.src), request);
    const answer = await response.json();
    if (!response.ok) return console.warn("Kijk ook:", answer.detail);
    keep(answer.trail);
    if (isHere(url) && answer.tips.length) drawn = box(answer);
    fillSlot();
  }

  let current;
  let queue = Promise.resolve(); // each report needs the trail from the one before

  function visit(referrer, link) {
    const url = (current = here());
    drawn?.remove();
    drawn = undefined;
    stopWaiting();
    queue = queue.then(() => report(url, referrer, link)).catch(() => {});
  }

  function start() {
    const { type, responseStatus } = performance.getEntriesByType("navigation")[0] ?? {};
    const styles = make("link", { rel: "stylesheet", href: new URL(stylesheet, script.src) });
    document.head.prepend(styles);
    if (document.body.contains(script) && findSlot() === ownSlot) script.before(ownSlot);
    for (const method of ["pushState", "replaceState"]) {
      const original = history[method];
      history[method] = function (...given) {
        original.apply(this, given);
        if (isHere(current)) current = here();
        else visit(current, true);
      };
    }
    addEventListener("popstate", () => isHere(current) || visit(current, false));
    addEventListener("pagehide", () => stopWaiting());
    new MutationObserver(fillSlot).observe(document.documentElement, { childList: true, subtree: true });
    addEventListener("pageshow", (event) => event.persisted && visit("", false));
    if (responseStatus >= 400) current = here();
    else visit(document.referrer, type !== "reload" && type !== "back_forward");
  }

  const whenShown = () =>
    document.prerendering ? document.addEventListener("prerenderingchange", start, { once: true }) : start();
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", whenShown);
  else whenShown();
}
