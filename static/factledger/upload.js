// Sends files one at a time. Each stays in its row until it is added, so a question or a fault loses nothing.
const form = document.getElementById("upload");
const list = document.getElementById("uploads");
const copyOf = (id) => document.getElementById(id).content.cloneNode(true);
let turn = Promise.resolve();

function add(file) {
  const row = copyOf("upload-row").firstElementChild;
  row.querySelector("b").textContent = file.name;
  list.append(row);
  const outcome = row.querySelector(".outcome");
  let taken = "";
  outcome.addEventListener("click", ({ target }) => {
    if (target.name === "skip") row.remove();
    if (target.name === "taken") taken = target.value;
    if (target.name === "taken" || target.name === "again") queue(file, outcome, taken);
  });
  if (file.size > Number(form.dataset.mostBytes)) fail(outcome, form.dataset.tooLarge).querySelector("button").remove();
  else queue(file, outcome, taken);
}

function queue(file, outcome, taken) {
  const body = new FormData(form);
  body.set("file", file);
  body.set("taken", taken);
  outcome.replaceChildren(copyOf("upload-progress"));
  turn = turn.then(() => send(body, outcome));
}

// fetch() does not report how much of a request is sent.
function send(body, outcome) {
  return new Promise((done) => {
    const request = new XMLHttpRequest();
    const bar = outcome.querySelector("progress");
    request.upload.addEventListener("progress", ({ loaded, total }) => (bar.value = loaded / total));
    request.upload.addEventListener("load", () => bar.removeAttribute("value"));
    request.addEventListener("loadend", () => {
      const answer = request.response?.querySelector(".uploaded");
      if (answer) outcome.replaceChildren(answer);
      else fail(outcome, request.response?.querySelector("main [role=alert]")?.textContent ?? form.dataset.unreachable);
      htmx.process(outcome);
      done();
    });
    request.open("POST", form.action);
    request.responseType = "document";
    request.send(body);
  });
}

function fail(outcome, cause) {
  outcome.replaceChildren(copyOf("upload-fault"));
  outcome.querySelector(".cause").textContent = cause;
  return outcome;
}

function addEntry(entry) {
  if (entry.isFile) return entry.file(add);
  const reader = entry.createReader();
  // A folder's entries come in batches, until an empty one.
  const readMore = () =>
    reader.readEntries((entries) => {
      entries.filter((one) => !one.name.startsWith(".")).forEach(addEntry);
      if (entries.length) readMore();
    });
  readMore();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.querySelector("[type=file]").addEventListener("change", ({ target }) => {
  [...target.files].forEach(add);
  target.value = "";
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("dragging");
});
document.addEventListener("dragleave", () => form.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  form.classList.remove("dragging");
  for (const item of event.dataTransfer.items) {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) addEntry(entry);
    else if (item.kind === "file") add(item.getAsFile());
  }
});
window.addEventListener("beforeunload", (event) => {
  if (list.querySelector(".outcome > progress, [name=taken]")) event.preventDefault();
});
