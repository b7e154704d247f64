// Keys that work on every page: an element with data-shortcut is focused if it is a field, and clicked otherwise.
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input:not([type=checkbox], [type=radio]), textarea, select");
  if (event.key === "Escape") {
    if (event.target.dataset.shortcut) event.target.blur();
    document.querySelector("details.account[open]")?.removeAttribute("open");
  }
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = [...document.querySelectorAll("[data-shortcut]")].find((one) => one.dataset.shortcut === event.key);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.focus();
  else target.click();
});
