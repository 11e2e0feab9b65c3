// The keyboard, and selecting entries. A key presses the button that names it in [data-key]. Builds on forms.js.

const steps = () => all("[data-step]");
const current = () => document.activeElement.closest("[data-step]");
const boxes = () => all("input[form=bulk]");
const picked = () => boxes().filter((box) => box.checked);
const pickAll = document.getElementById("pick-all");
const useShortcuts = document.getElementById("use-shortcuts");

function focusOn(step) {
  step?.focus({ preventScroll: true });
  step?.scrollIntoView({ block: "nearest" });
}

// No entry has the focus until the human moves to one: the page may open while they are still typing elsewhere.
function move(by) {
  const list = steps();
  const firstOnScreen = list.find((step) => step.getBoundingClientRect().bottom > 100);
  focusOn(current() ? list[list.indexOf(current()) + by] : firstOnScreen);
}

function press(key) {
  const bulk = picked().length && document.querySelector(`#bulk [data-key=${key}]`);
  const button = bulk || (current() ?? document.querySelector("main > [data-step]"))?.querySelector(`[data-key=${key}]`);
  if (button) button.click();
  else if (!current()) move(0);
}

function undo() {
  const form = undoable.at(-1);
  if (form) submit(form, null);
  else toast("There is nothing to undo.");
}

function countPicked() {
  if (!pickAll) return;
  const count = picked().length;
  pickAll.checked = count > 0 && count === boxes().length;
  pickAll.indeterminate = count > 0 && !pickAll.checked;
  document.getElementById("picked").textContent = count ? `${count} selected` : "Select all";
}

function closeEditor(editor) {
  editor.open = false;
  focusOn(editor.closest("[data-step]"));
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  x: () => (current() ? current().querySelector("input[form=bulk]")?.click() : move(0)),
  "*": () => pickAll?.click(),
  u: undo,
  "/": () => (document.getElementById("search") ? document.getElementById("search").select() : location.assign(`${document.getElementById("to-memories").href}#search`)),
  ...Object.fromEntries([..."aero"].map((key) => [key, () => press(key)])),
  ...Object.fromEntries([..."12345"].map((key) => [key, () => all("#sections a")[key - 1].click()])),
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const typing = target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (document.querySelector("dialog[open]") || event.isComposing) return;
  if (key === "Escape" && target.closest("details[open]")) return closeEditor(target.closest("details"));
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && typing) return target.form.requestSubmit();
  if (target.id === "search" && key === "ArrowDown") return focusOn(steps()[0]);
  if (key === "Escape" && typing) return target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "?") return document.getElementById("shortcuts").showModal();
  if (key === "Enter" && target.matches("[data-step]")) return press("o");
  // A key that is held down moves on, and decides nothing.
  if (!Object.hasOwn(KEYS, key) || !useShortcuts.checked || (event.repeat && !"jk".includes(key))) return;
  event.preventDefault();
  KEYS[key]();
});

// After a decision the focus goes to the entry that stood next.
let beforeDecision = { list: [], place: -1 };
document.addEventListener("deciding", () => (beforeDecision = { list: steps(), place: steps().indexOf(current()) }));
document.addEventListener("decided", () => {
  const { list, place } = beforeDecision;
  if (place < 0 || current()) return;
  const remaining = [...list.slice(place), ...list.slice(0, place).reverse()];
  focusOn(remaining.find((step) => step.isConnected));
});

document.addEventListener("toggle", ({ target }) => target.matches("details[open]") && target.querySelector("textarea").focus(), true);
document.addEventListener("reset", ({ target }) => {
  if (target.closest("details")) closeEditor(target.closest("details"));
  setTimeout(countPicked);
});
document.addEventListener("refreshed", countPicked);
document.addEventListener("change", ({ target }) => {
  if (target === pickAll) boxes().forEach((box) => (box.checked = pickAll.checked));
  if (target === useShortcuts) localStorage.shortcuts = useShortcuts.checked ? "on" : "off";
  countPicked();
});

useShortcuts.checked = localStorage.shortcuts !== "off";
