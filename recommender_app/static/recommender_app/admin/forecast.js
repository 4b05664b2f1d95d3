// Asks for a push's forecast whenever its form changes.
addEventListener("DOMContentLoaded", () => {
  "use strict";
  const panel = document.getElementById("kijk-forecast");
  if (!panel) return;
  const form = panel.closest("form");
  const { page, strength, share } = form.elements;
  let timer;
  let latest = 0;

  async function forecast() {
    if (!page.value) return;
    const number = ++latest;
    panel.ariaBusy = "true";
    if (!panel.querySelector("dl")) panel.textContent = panel.dataset.busy;
    const response = await fetch(panel.dataset.url, { method: "POST", body: new FormData(form) }).catch(() => null);
    const html = response?.ok && !response.redirected ? await response.text() : null;
    if (number !== latest) return;
    panel.ariaBusy = "false";
    if (html === null) return void (panel.textContent = panel.dataset.failed);
    panel.innerHTML = html;
    if (share.value) strength.value = panel.querySelector("dl")?.dataset.strength ?? strength.value;
  }

  function soon() {
    clearTimeout(timer);
    timer = setTimeout(forecast, 500);
  }

  strength.addEventListener("input", () => (share.value = ""));
  for (const field of [strength, share]) field.addEventListener("input", soon);
  django.jQuery(page).on("change", soon); // the autocomplete fires no event of the browser's own
  forecast();
});
