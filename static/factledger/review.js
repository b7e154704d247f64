// The Review page's keys. An element with data-key is focused if it takes text, and pressed otherwise.
const review = document.getElementById("review");
const failed = document.getElementById("review-failed");
const TAKES_TEXT = "input:not([type=checkbox]), select";
let isBusy = false;

function press(control) {
  if (control.matches(TAKES_TEXT)) return control.focus();
  const blank = control.closest(".option")?.querySelector(":is(input, select):invalid, .several:not(:has(:checked)) input");
  if (blank) return blank.focus();
  control.click();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const field = event.target;
  if (field.matches(`${TAKES_TEXT}, textarea`)) {
    if (!review.contains(field)) return;
    if (event.key === "Escape" || (event.key === "Enter" && field.id === "review-why")) {
      event.preventDefault();
      review.focus({ preventScroll: true });
    } else if (event.key === "Enter" && field.matches(".option select")) {
      event.preventDefault();
      field.form.requestSubmit();
    }
    return;
  }
  const control = [...review.querySelectorAll("[data-key]")].find((one) => one.dataset.key === event.key.toLowerCase());
  if (!control || control.matches(":disabled")) return;
  event.preventDefault();
  // A key that is held down, or pressed before the next card shows, would decide what nobody has seen.
  if (!event.repeat && !isBusy) press(control);
});

// Enter on a checkbox would press the first decision.
review.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(".listed [type=checkbox]")) event.preventDefault();
});

review.addEventListener("change", (event) => {
  const boxes = [...review.querySelectorAll("[name=items]")];
  if (event.target.matches("[data-all]")) boxes.forEach((box) => (box.checked = event.target.checked));
  for (const button of review.querySelectorAll("[data-bulk]")) {
    const ticked = boxes.filter((box) => box.checked && box.dataset.choices.includes(`/${button.value}/`)).length;
    button.querySelector("[data-ticked]").textContent = ticked;
    button.disabled = !ticked;
  }
});

review.addEventListener("htmx:beforeRequest", (event) => {
  const { elt, xhr } = event.detail;
  if (elt.matches("[data-preview]")) {
    // Its card may be gone by the time it arrives.
    elt.addEventListener("htmx:beforeSwap", (swap) => (swap.detail.shouldSwap &&= elt.isConnected), { once: true });
    return;
  }
  isBusy = true;
  xhr.addEventListener("loadend", () => {
    isBusy = false;
    failed.hidden = xhr.status === 200;
  });
});

review.addEventListener("htmx:afterSwap", (event) => {
  if (event.target !== review) return;
  if (!review.contains(document.activeElement)) review.focus({ preventScroll: true });
  if (review.getBoundingClientRect().top < 0) review.scrollIntoView();
  const spoken = [...review.querySelectorAll("[data-spoken]")].map((part) => part.textContent);
  document.getElementById("review-spoken").textContent = spoken.join(" ");
  const badge = document.querySelector(`#nav-sidebar a[href="${location.pathname}"] > span:last-child`);
  if (/^[\d,\s]+$/.test(badge?.textContent ?? "")) badge.textContent = review.querySelector("[data-total]").dataset.total;
});
