// Follows running jobs, and shows their outcome when the last has ended.
(async () => {
  "use strict";
  let isEditing = false;
  addEventListener("input", () => (isEditing = true));
  for (;;) {
    await new Promise((resume) => setTimeout(resume, 1500));
    const response = await fetch(location.href).catch(() => null);
    if (!response?.ok) continue;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    const [shown, progress] = [document, fresh].map((page) => page.getElementById("kijk-progress"));
    if (!progress && !isEditing) return location.replace(location.pathname + location.search);
    const history = fresh.getElementById("kijk-history");
    if (history) document.getElementById("kijk-history").replaceWith(history);
    if (!progress) return shown.remove();
    shown.replaceChildren(...progress.childNodes);
  }
})();
