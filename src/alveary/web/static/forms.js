// Sends forms without leaving the page, so that an error never costs what was typed. Builds on live.js.

const TOAST_MS = 8000;
const TYPING_MS = 120;

// The forms that take back this visit's decisions, the latest last.
const undoable = [];

function toast(message, { bad = false, undo = null, lasting = bad || message.length > 120 } = {}) {
  const box = document.getElementById("toast");
  const text = Object.assign(document.createElement("p"), { textContent: message });
  const close = Object.assign(document.createElement("button"), { textContent: "×", ariaLabel: "Dismiss" });
  close.onclick = () => box.replaceChildren();
  box.className = bad ? "toast bad" : "toast";
  box.replaceChildren(...[text, undo, close].filter(Boolean));
  if (undo) undoable.push(undo);
  clearTimeout(toast.timer);
  if (!lasting) toast.timer = setTimeout(close.onclick, TOAST_MS);
}

function announce(outcome, bad) {
  toast(outcome.querySelector("p").textContent, { bad, undo: outcome.querySelector("form") });
}

function ask(question, answer) {
  const dialog = document.getElementById("question");
  dialog.querySelector("p").textContent = question;
  dialog.querySelector("[value=yes]").textContent = answer;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

async function send(form, button) {
  const fields = new FormData(form, button);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const path = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const response = await fetch(path, { method: "POST", body });
  const answer = parse(await response.text());
  const outcome = answer.getElementById("outcome");
  const stays = "stay" in form.dataset && !location.pathname.includes("/inbox/");
  if (answer.getElementById("main")) {
    document.getElementById("toast").replaceChildren();
    scrollTo(0, 0);
    return stays ? show(answer) : replacePage(answer);
  }
  if (!outcome) throw new Error(response.status === 413 ? "That is too large." : `The server answered ${response.status}.`);
  if (response.ok && !stays) {
    sessionStorage.outcome = outcome.outerHTML;
    return location.assign(outcome.dataset.then);
  }
  announce(outcome, !response.ok);
  if (response.ok) form.reset();
  if (stays) await refresh();
  if (response.ok) document.dispatchEvent(new Event("decided"));
}

function replacePage(answer) {
  document.getElementById("main").replaceWith(answer.getElementById("main"));
  document.title = answer.title;
  adopt(document);
  document.getElementById("main").focus({ preventScroll: true });
}

async function submit(form, button) {
  if (document.querySelector("[aria-busy]")) return;
  const question = button?.dataset.ask ?? form.dataset.ask;
  if (question && !(await ask(question, button.matches(".toggle") ? "Yes" : button.firstChild.textContent))) return;
  if (undoable.includes(form)) undoable.splice(undoable.indexOf(form), 1);
  document.dispatchEvent(new Event("deciding"));
  document.body.ariaBusy = "true";
  if (form.dataset.working) toast(form.dataset.working, { lasting: true });
  await send(form, button).catch((error) => toast(explain(error), { bad: true }));
  document.body.ariaBusy = null;
}

function filter(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", `${form.getAttribute("action")}${query.size ? "?" : ""}${query}`);
  refresh().catch((error) => toast(explain(error), { bad: true }));
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method === "post" && !("plain" in form.dataset)) {
    event.preventDefault();
    submit(form, event.submitter);
  } else if ("instant" in form.dataset) {
    event.preventDefault();
    filter(form);
  }
});

document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.matches("[data-instant]")) return;
  clearTimeout(filter.timer);
  filter.timer = setTimeout(filter, TYPING_MS, form);
});

// The server reads a time with no offset as UTC, and the human types local time.
document.addEventListener("formdata", ({ target, formData }) => {
  for (const field of all("[type=datetime-local]", target)) formData.set(field.name, new Date(field.value).toISOString());
}, true);

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  // The second half of a double click would land on the entry that has moved up.
  if (event.detail > 1 && button?.closest("[data-ref]")) event.preventDefault();
  if (button?.matches("[data-open]")) document.getElementById(button.dataset.open).showModal();
  if (button?.matches("[data-copy]")) {
    const code = button.previousElementSibling;
    getSelection().selectAllChildren(code);
    // Only HTTPS and loopback have a clipboard. Elsewhere the selection has to do.
    await navigator.clipboard?.writeText(code.textContent).then(() => toast("Copied."), () => {});
  }
});

if (sessionStorage.outcome) {
  announce(parse(sessionStorage.outcome).body, false);
  sessionStorage.removeItem("outcome");
}
