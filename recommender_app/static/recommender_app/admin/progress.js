// Follows running jobs, and shows their outcome without losing what the editor has filled in.
(async () => {
  "use strict";
  const shown = document.getElementById("kijk-progress");
  // After a refused form, the address is that of the form's target, which cannot be fetched.
  const screen = shown.dataset.screen + location.search;
  let isEditing = Boolean(document.querySelector(".errorlist"));
  addEventListener("input", () => (isEditing = true));

  const jobsIn = (parent) => [...parent.querySelectorAll("[data-job]")].map((job) => job.dataset.job).join();

  // Null when the server cannot answer for now. A refusal, such as after logging out, ends the following.
  async function load(url) {
    const response = await fetch(url).catch(() => null);
    if (!response || response.status >= 500) return null;
    if (!response.ok || response.redirected) throw new RangeError(response.status);
    return new DOMParser().parseFromString(await response.text(), "text/html");
  }

  async function refreshParts() {
    const parts = document.querySelectorAll("[data-follows-jobs]");
    const fresh = parts.length ? await load(screen) : document;
    for (const part of fresh ? parts : []) part.replaceWith(fresh.getElementById(part.id));
    return Boolean(fresh);
  }

  async function follow() {
    for (;;) {
      await new Promise((resume) => setTimeout(resume, 1500));
      const progress = await load(shown.dataset.progress);
      if (!progress) continue;
      const jobs = jobsIn(progress);
      if (!jobs && !isEditing) return location.replace(screen);
      if (jobs !== jobsIn(shown) && !(await refreshParts())) continue;
      if (!jobs) return offerReload();
      shown.replaceChildren(...progress.body.childNodes);
    }
  }

  function offerReload() {
    shown.replaceChildren(document.getElementById("kijk-ended").content);
    shown.querySelector("a").href = screen;
  }

  await follow().catch(() => shown.remove());
})();
