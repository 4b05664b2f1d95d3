// Shows what a rule would do while its form is being filled in. The forms also work without this.
addEventListener("DOMContentLoaded", () => {
  "use strict";
  const PAUSE = 500;

  function follow(hint) {
    const form = hint.closest("form");
    const folded = form.closest("details");
    let timer;
    let asked;

    async function ask() {
      const body = new FormData(form);
      for (const name of ["anyway", "starts", "ends"]) body.delete(name);
      body.set("hint", "1");
      const question = String(new URLSearchParams(body));
      if (question === asked) return;
      asked = question;
      hint.ariaBusy = "true";
      if (!hint.textContent.trim()) hint.textContent = hint.dataset.busy;
      const response = await fetch(hint.dataset.url, { method: "POST", body }).catch(() => null);
      const html = response?.ok && !response.redirected ? await response.text() : null;
      if (question !== asked) return;
      hint.ariaBusy = "false";
      if (html === null) hint.textContent = hint.dataset.failed;
      else hint.innerHTML = html;
    }

    function soon() {
      clearTimeout(timer);
      timer = setTimeout(ask, PAUSE);
    }

    const hasObjection = form.querySelector("[role=alert], .errornote");
    form.addEventListener("input", soon);
    const isSaved = form.elements.share && document.getElementById("kijk-result"); // a push that has its strength
    const begin = () => hasObjection || isSaved || hint.firstElementChild || ask();
    folded?.addEventListener("toggle", () => folded.open && begin());
    window.django?.jQuery?.(form.elements.page).on("change", soon); // the autocomplete fires no event of its own
    if (!folded && form.elements.page?.value) begin();
  }

  document.querySelectorAll(".kijk-hint").forEach(follow);

  // A form that comes back with a question may lie far down the screen.
  const returned = document.querySelector(".kijk details[open]");
  returned?.querySelector("summary").focus();
  (returned?.querySelector("[role=alert]") ?? returned)?.scrollIntoView({ block: "center" });
});
