// Pointing at a quote, or at its note, lights up both.
const text = document.querySelector(".annotated");

function light({ target }) {
  const numbers = target.closest("[data-notes]")?.dataset.notes.split(" ").filter(Boolean) ?? [];
  for (const one of text.querySelectorAll("[data-notes]")) {
    one.classList.toggle("lit", one.dataset.notes.split(" ").some((number) => numbers.includes(number)));
  }
}

for (const event of ["mouseover", "mouseleave", "focusin"]) text.addEventListener(event, light);
