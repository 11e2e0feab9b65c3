// Keeps the page current. It asks the server for the same page again, and swaps what differs in each [data-region].

const POLL_MS = 2000;
const HIDDEN_POLL_MS = 30000;
const SETTLE_MS = 700;

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// What each child of a region looked like when the server sent it. One that is sent again is left alone,
// with its focus, its ticks and its half-written text.
const sentAs = new WeakMap();
let latestRefresh = 0;

function signature(element) {
  const copy = element.cloneNode(true);
  all("time", copy).forEach((time) => time.replaceChildren());
  return copy.outerHTML;
}

function adopt(root) {
  for (const region of all("[data-region]", root)) {
    for (const child of region.children) sentAs.set(child, signature(child));
  }
  decorate(root);
}

function decorate(root) {
  for (const time of all("time", root)) {
    time.title = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    if ("exact" in time.dataset) time.textContent = time.title;
  }
  all("[data-load]", root).forEach((slot) => nearScreen.observe(slot.parentElement));
}

const nearScreen = new IntersectionObserver(
  (sightings) => sightings.filter((each) => each.isIntersecting).forEach((each) => fillSlot(each.target)),
  { rootMargin: "600px" },
);

async function fillSlot(holder) {
  nearScreen.unobserve(holder);
  const slot = holder.querySelector("[data-load]");
  const response = await fetch(slot.dataset.load).catch(() => null);
  if (!response?.ok || response.redirected) return;
  const { body } = parse(await response.text());
  if (body.textContent !== slot.textContent) slot.replaceChildren(...body.childNodes);
}

// Returns whether anything changed.
function patch(region, fresh) {
  const spare = [...region.children];
  const wanted = [...fresh.children].map((child) => {
    const sent = signature(child);
    const index = spare.findIndex((old) => sentAs.get(old) === sent);
    if (index < 0) {
      sentAs.set(child, sent);
      return child;
    }
    const [kept] = spare.splice(index, 1);
    const ages = all("time:not([data-exact])", child);
    all("time:not([data-exact])", kept).forEach((time, place) => {
      if (ages[place] && time.textContent !== ages[place].textContent) time.textContent = ages[place].textContent;
    });
    return kept;
  });
  // Text that the human is in the middle of rewording is never taken away.
  const gone = spare.filter((old) => !old.querySelector("details[open]"));
  gone.forEach((old) => old.remove());
  const added = wanted.filter((child) => child.parentElement !== region);
  wanted.forEach((child, place) => {
    if (!added.includes(child)) return;
    if (place) wanted[place - 1].after(child);
    else region.prepend(child);
  });
  return gone.length + added.length > 0;
}

function show(fresh) {
  const focused = document.activeElement;
  let changed = false;
  for (const region of all("[data-region]")) {
    const twin = fresh.getElementById(region.id);
    if (twin && patch(region, twin)) changed = true;
  }
  document.title = fresh.title;
  // Signing in again from another tab changes the token.
  all("[name=csrf]").forEach((field) => (field.value = fresh.querySelector("[name=csrf]").value));
  if (!changed) return;
  decorate(document);
  // An entry that has changed does not get the focus back, so the next key cannot approve text that nobody has read.
  if (!focused.isConnected && !focused.closest("[data-ref]")) document.getElementById(focused.id)?.focus();
  document.dispatchEvent(new Event("refreshed"));
}

async function refresh() {
  const mine = ++latestRefresh;
  const response = await fetch(location.href);
  const fresh = parse(await response.text());
  if (mine !== latestRefresh) return;
  const problem = response.redirected ? "You are signed out." : fresh.querySelector("#outcome p")?.textContent;
  if (!response.ok || problem) throw new Error(problem ?? `The server answered ${response.status}.`);
  show(fresh);
}

// If entries moved under the pointer, a click that was already on its way must not land on another one.
async function refreshUnasked() {
  const places = () => all("[data-ref]").map((entry) => entry.dataset.ref);
  const before = places();
  await refresh();
  const after = places();
  if (before.every((ref, place) => after[place] === ref)) return;
  document.body.classList.add("settling");
  setTimeout(() => document.body.classList.remove("settling"), SETTLE_MS);
}

async function poll() {
  clearTimeout(poll.timer);
  if (document.querySelector("[data-live]") && !document.querySelector("[aria-busy], dialog[open]")) {
    const trouble = await refreshUnasked().catch(explain);
    document.getElementById("trouble").textContent = trouble ? `${trouble} This page is not up to date.` : "";
  }
  clearTimeout(poll.timer);
  poll.timer = setTimeout(poll, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
}

function explain(error) {
  return error instanceof TypeError ? "Alveary does not answer. Is it still running?" : error.message;
}

adopt(document);
if (document.querySelector("[data-live]")) {
  poll.timer = setTimeout(poll, POLL_MS);
  document.addEventListener("visibilitychange", () => document.hidden || poll());
}
