// Sends a question, and shows each line of the reply as it comes: progress, then the answer or an error.
(() => {
  const [form, turns, progress, failure] = ["asking", "turns", "progress", "failure"].map((id) => document.getElementById(id));

  function show(notice, words) {
    notice.textContent = words || "";
    notice.hidden = !words;
  }

  async function* eventsOf(response) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      const lines = (rest + part.value).split("\n");
      rest = lines.pop();
      yield* lines.map((line) => JSON.parse(line));
    }
    if (rest) yield JSON.parse(rest);
  }

  // Resolves to the error to show, if any.
  async function ask() {
    const request = { method: "POST", body: new FormData(form), headers: { Accept: "application/x-ndjson" } };
    for await (const event of eventsOf(await fetch(form.action, request))) {
      if (event.error) return event.error;
      show(progress, event.progress);
      if (event.html) {
        turns.insertAdjacentHTML("beforeend", event.html);
        history.replaceState(null, "", (form.action = event.url));
        form.q.value = "";
        return "";
      }
    }
    return form.dataset.lost;
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = form.q.readOnly = true;
    show(failure, "");
    show(progress, form.dataset.sending);
    show(failure, await ask().catch(() => form.dataset.lost));
    show(progress, "");
    form.ariaBusy = form.q.readOnly = null;
    form.q.focus();
    (failure.hidden ? turns.lastElementChild : failure).scrollIntoView({ block: "center" });
  });

  // The frame stays hidden until its own script has run, and what is hidden takes no focus.
  new ResizeObserver((_, observer) => {
    if (!form.offsetHeight) return;
    observer.disconnect();
    form.q.focus();
    turns.lastElementChild?.scrollIntoView({ block: "center" });
  }).observe(form);
  if ("starts" in form.dataset) form.requestSubmit();
})();
