// The boxes for any site: reports each page, also after a route change, draws the visitor's tips, and
// reports what is seen and clicked.
function kijkook(settings, makeTrail) {
  "use strict";
  const { endpoints, stylesheet, consentCookie, refusals, pageParameters, mostTips, mostBoxes } = settings;
  let script = document.currentScript;
  if (window.kijkookEmbedded) return window.kijkookEmbedded(script);
  window.kijkookEmbedded = (again) => findSlots().length || placeSlot((script = again)); // as under Turbo

  const LATEST_SLOT_MILLISECONDS = 2000;
  const trail = makeTrail(settings.sessionSeconds);
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const here = () => location.href.split("#")[0];
  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  const warn = (text) => console.warn(`Kijk ook: ${text}`);

  // A search box or a tracker may rewrite the query, which makes no other page of it.
  function isHere(url) {
    const there = new URL(url);
    const query = new URLSearchParams(location.search);
    const same = (name) => there.searchParams.get(name) === query.get(name);
    return there.pathname === location.pathname && pageParameters.every(same);
  }

  // The addresses whose last fetch failed, as by Turbo or htmx. A 422 is a refused form on a real page.
  const failed = new Set();
  new PerformanceObserver((list) => {
    for (const { name, responseStatus: status } of list.getEntries()) {
      if (status) failed[status >= 400 && status !== 422 ? "add" : "delete"](name.split("#")[0]);
    }
  }).observe({ type: "resource" });

  function consent() {
    if (typeof window.kijkookConsent === "boolean") return window.kijkookConsent;
    if (!consentCookie) return null;
    const cookie = document.cookie.split("; ").find((one) => one.startsWith(`${consentCookie}=`)) ?? "";
    return !refusals.includes(cookie.slice(consentCookie.length + 1).toLowerCase());
  }

  async function post(endpoint, message) {
    const body = JSON.stringify({ ...message, consent: consent() });
    const request = { method: "POST", body, credentials: "omit", keepalive: true };
    const answer = await (await fetch(new URL(endpoint, script.src), request)).json();
    if (answer.detail) warn(answer.detail);
    return answer;
  }

  // The script's options hold for each element that does not set them itself.
  function optionsOf(slot) {
    const { count, heading, name, layout, strategy, only, section, maxAgeDays, anywhere } = {
      ...script.dataset,
      ...slot.dataset,
    };
    const size = parseInt(count, 10);
    return {
      count: Number.isNaN(size) ? 3 : Math.min(Math.max(size, 0), mostTips),
      ...{ heading, name, layout, strategy, only, section },
      max_age_days: maxAgeDays || undefined,
      anywhere: anywhere !== undefined && !["false", "0"].includes(anywhere.toLowerCase()),
    };
  }

  const keyOf = (slot) => JSON.stringify(optionsOf(slot));

  function findSlots() {
    const slots = all("[data-kijkook]");
    return slots.length ? slots : all("[data-kijkook-own]");
  }

  function placeSlot() {
    if (!document.body?.contains(script) || findSlots().length) return;
    const slot = make("div");
    slot.dataset.kijkookOwn = "";
    script.before(slot);
  }

  let view; // the current one
  let stopWaiting = () => {};
  let styles, styled; // our link to the stylesheet, and a promise that settles when that has come
  let trust = { createHTML: (html) => html };
  try {
    trust = trustedTypes.createPolicy("kijkook", trust);
  } catch {}

  // Turbo replaces the whole head when it shows an error page.
  function linkStyles() {
    if (styles?.isConnected) return;
    styles = make("link", { rel: "stylesheet", href: new URL(stylesheet, script.src), nonce: script.nonce });
    styled = new Promise((settle) => (styles.onload = styles.onerror = settle));
    document.head.prepend(styles);
  }

  const holders = () => all(":is([data-kijkook], [data-kijkook-own]) > .recommender-slot");
  const holds = (slot) => view.drawn.has(slot.firstElementChild);

  // An app may draw its slots late, or draw them anew.
  function fillSlots() {
    const slots = findSlots();
    if (slots.length) stopWaiting();
    if (!view.boxes) return;
    for (const holder of holders()) {
      if (!view.drawn.has(holder) || !slots.includes(holder.parentNode)) holder.remove();
    }
    for (const slot of slots.filter((one) => !holds(one))) {
      const box = view.boxes.get(keyOf(slot));
      if (!box?.html) continue;
      const holder = make("div", { className: "recommender-slot", innerHTML: trust.createHTML(box.html) });
      slot.replaceChildren(holder);
      view.drawn.set(holder, box.name);
      watcher.observe(holder);
    }
    // The slots that were asked for belonged to the previous route, or there were none yet.
    if (!slots.some(holds) && slots.slice(0, mostBoxes).some((slot) => !view.boxes.has(keyOf(slot)))) {
      view.boxes = undefined;
      enqueue(askAgain, view);
    }
  }

  function reportImpressions({ token, seen, clicked }) {
    if (token) post(endpoints.impressions, { view: token, seen: [...seen], clicked: [...clicked] }).catch(() => {});
  }

  const watcher = new IntersectionObserver((entries) => {
    const before = view.seen.size;
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && !document.hidden && view.drawn.has(target)) view.seen.add(view.drawn.get(target));
    }
    if (view.seen.size > before) reportImpressions(view);
  });

  // A tab that was opened in the background is seen when it comes to the front.
  function lookAgain() {
    watcher.disconnect();
    holders().forEach((holder) => watcher.observe(holder));
  }

  function noteClick(event) {
    const link = event.target.closest?.(".recommender-slot a[href]");
    const path = link?.getAttribute("href");
    if (event.button > 1 || !view.drawn.has(link?.closest(".recommender-slot")) || view.clicked.has(path)) return;
    view.clicked.add(path);
    reportImpressions(view);
  }

  // A wrong option costs only its own box.
  async function ask(about, keys) {
    const boxes = keys.map((key) => JSON.parse(key));
    const answer = await post(endpoints.views, { ...about.message, boxes, html: true, seen: false });
    const wrong = Object.keys(answer.invalid ?? {}).map((path) => keys[path.split(".")[1]]);
    const rest = keys.filter((key) => !wrong.includes(key));
    if (rest.length < keys.length) return ask(about, rest);
    if (answer.detail) return new Map();
    trail.keep(answer.trail, trail.recall() || about.message.trail);
    about.token = answer.view;
    return new Map(keys.map((key, place) => [key, answer.boxes[place]]));
  }

  async function draw(about) {
    const slots = about === view ? findSlots().slice(0, mostBoxes) : [];
    const keys = [...new Set(slots.map(keyOf))];
    const wanted = keys.filter((key) => JSON.parse(key).count && (!about.message.error || JSON.parse(key).anywhere));
    const given = wanted.length || !about.message.error ? await ask(about, wanted).catch(() => {}) : undefined;
    if (about !== view) return;
    linkStyles();
    await Promise.race([styled, pause(LATEST_SLOT_MILLISECONDS)]);
    about.boxes = new Map(keys.map((key) => [key, given?.get(key)]));
    fillSlots();
  }

  // The same id and trail make it the same view, whose stored tips the report then replaces.
  async function askAgain(about) {
    if (about !== view) return;
    about.seen.clear();
    await draw(about);
    reportImpressions(about);
  }

  let hasWarned = false;

  async function waitForSlot(about) {
    const isTooLate = await Promise.race([
      pause(LATEST_SLOT_MILLISECONDS).then(() => true),
      new Promise((stop) => (stopWaiting = stop)),
    ]);
    if (!isTooLate || hasWarned || about.message.error) return;
    hasWarned = true;
    warn('there is no place for the box. Add <div data-kijkook></div>, or data-count="0" to only record views.');
  }

  async function report(about, inherited) {
    await pause(50); // a route that is left at once was a redirect
    if (about !== view) return;
    about.message.error ||= failed.has(about.message.url);
    if (optionsOf(script).count && !findSlots().length) await waitForSlot(about);
    const language = document.documentElement.lang;
    const { trail: token = trail.recall(), referrer = about.message.referrer } = (await inherited) ?? {};
    Object.assign(about.message, { language, trail: token, referrer });
    await draw(about);
  }

  let queue = Promise.resolve(); // each report needs the trail from the one before
  const enqueue = (step, ...given) => (queue = queue.then(() => step(...given)).catch(() => {}));

  function visit(referrer, link, error = false, inherited = undefined) {
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const message = { id, url: here(), referrer, link, error };
    view = { message, url: here(), drawn: new WeakMap(), seen: new Set(), clicked: new Set() };
    watcher.disconnect();
    for (const holder of holders()) {
      holder.style.minHeight = `${holder.offsetHeight}px`; // until the new tips come
      holder.replaceChildren();
    }
    stopWaiting();
    enqueue(report, view, inherited);
  }

  function followRoutes() {
    for (const method of ["pushState", "replaceState"]) {
      const original = history[method];
      history[method] = function (...given) {
        original.apply(this, given);
        if (isHere(view.url)) view.url = here();
        else visit(view.url, true);
      };
    }
    addEventListener("popstate", () => isHere(view.url) || visit(view.url, false));
    addEventListener("pageshow", (event) => event.persisted && visit("", false, view.message.error));
    addEventListener("pagehide", () => stopWaiting());
  }

  function start() {
    const { type, responseStatus } = performance.getEntriesByType("navigation")[0] ?? {};
    linkStyles();
    placeSlot();
    const isRepeat = type === "reload" || type === "back_forward";
    const inherited = isRepeat || consent() === false ? undefined : trail.inherit();
    visit(document.referrer, !isRepeat, responseStatus >= 400, inherited);
    followRoutes();
    for (const kind of ["click", "auxclick"]) addEventListener(kind, noteClick, true);
    document.addEventListener("visibilitychange", lookAgain);
    new MutationObserver(fillSlots).observe(document.documentElement, { childList: true, subtree: true });
  }

  const whenShown = () =>
    document.prerendering ? document.addEventListener("prerenderingchange", start, { once: true }) : start();
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", whenShown);
  else whenShown();
}
