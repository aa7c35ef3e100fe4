// The coding page. A choice is one node on each axis, and is saved as soon as it makes a whole code.

import { isTyping } from "./page.js";
import { gettext } from "./translation.js";
import { begin, byId, caution, config, leaving, reloadSaying, save, single, unsaved } from "./work.js";

const { axes, acr, lettered } = config;
const search = byId("search");
const partOf = ({ dataset: { axis, node, titles, untitled } }) => ({ axis, node, titles, untitled });

function partsIn(element) {
  const parts = {};
  for (const part of element.querySelectorAll("[data-node]")) parts[part.dataset.axis] = partOf(part);
  return parts;
}

let choice = partsIn(byId("chosen"));
// The code that the server will hold once the outbox is empty.
let sent = config.code;
// What to do once the results of the typed search are there: "pick" the first, or "accept" a whole code.
let whenFound = null;

function wholeCode() {
  if (!axes.every((axis) => choice[axis])) return "";
  return acr ? `${choice.anatomy.node}.${choice.pathology.node.slice(1)}` : choice.code.node;
}

/** The code, or as much of it as has been chosen. */
function digits() {
  if (wholeCode()) return wholeCode();
  if (config.state === "submitted" && !Object.keys(choice).length) return gettext("Cannot be coded");
  if (!acr) return "__";
  return `${choice.anatomy?.node ?? "__"}.${choice.pathology?.node.slice(1) ?? "__"}`;
}

/** The chosen side that has no title. Its `untitled` is its digits. */
const untitledChoice = () => axes.map((axis) => choice[axis]).find((part) => part?.untitled);

function drawTitling() {
  const button = byId("give-title");
  if (!button) return;
  const code = untitledChoice()?.untitled;
  button.hidden = !code;
  if (code) button.firstElementChild.textContent = gettext("Give {code} a title", { code });
}

function draw() {
  drawTitling();
  const code = wholeCode();
  byId("digits").textContent = digits();
  for (const axis of axes) byId(`chosen-${axis}`).textContent = choice[axis]?.titles ?? gettext("Not chosen yet");
  const offered = Boolean(code) && code === config.suggested;
  byId("chosen").classList.toggle("suggested", offered);
  const standing = byId("standing");
  if (offered) standing.textContent = standing.dataset.suggested;
  else standing.textContent = code ? gettext("Chosen") : "";
  byId("area").value = acr ? (Object.values(choice)[0]?.node[0] ?? "") : "";
  for (const option of document.querySelectorAll("button.option")) {
    const { axis, node, whole } = option.dataset;
    option.setAttribute("aria-pressed", whole ? whole === code : choice[axis]?.node === node);
  }
}

function setChoice(next, undo) {
  choice = next;
  const code = wholeCode();
  caution("");
  const cleared = !Object.keys(choice).length;
  if ((code || cleared) && code !== sent) {
    save({ kind: "choose", code, seen: sent, revision: config.revision }, undo);
    sent = code;
  } else {
    save({ kind: "activity" }, undo);
    if (!code && sent) caution(gettext("Not a whole code yet. {code} is still the one saved.", { code: sent }));
  }
  draw();
}

/** Both sides of an ACR code share a macro-area. When a pick changes it, the other side's best there follows. */
function withPart(axis, part) {
  const next = { ...choice, [axis]: part };
  const other = axes.find((name) => name !== axis);
  if (acr && next[other]?.node[0] !== part.node[0]) {
    const best = document.querySelector(`#offered button[data-axis="${other}"][data-node^="${part.node[0]}"]`);
    if (best) next[other] = partOf(best);
    else delete next[other];
  }
  return next;
}

function endSearch() {
  search.value = byId("pauses").value = "";
  whenFound = null;
  byId("found").replaceChildren();
  byId("offered").hidden = false;
  search.blur();
}

function pick(option) {
  if (leaving()) return;
  const before = choice;
  const searching = search.value !== "";
  const next = option.dataset.whole ? partsIn(option) : withPart(option.dataset.axis, partOf(option));
  setChoice(next, () => setChoice(before));
  endSearch();
  if (wholeCode()) {
    byId("tree").close();
    // So that Enter accepts the code, instead of pressing a button again.
    document.activeElement.blur();
  } else if (searching) search.focus();
}

function whatToChoose() {
  if (!acr) return gettext("Choose the code first.");
  if (choice.anatomy) return gettext("Choose the pathology first.");
  if (choice.pathology) return gettext("Choose the anatomy first.");
  return gettext("Choose the anatomy and the pathology first.");
}

function submit(code) {
  if (leaving()) return;
  if (code === "") {
    caution(whatToChoose());
    return search.focus();
  }
  save({ kind: "submit", code, seen: sent, revision: config.revision });
  sent = code ?? "";
}

function move(step) {
  const within = document.querySelector("#tree[open]") ?? document.querySelector(".offers");
  const options = [...within.querySelectorAll(".twig, button.option")].filter((option) => option.offsetParent);
  const place = options.indexOf(document.activeElement) + step;
  if (place < 0 && !byId("tree").open) search.focus();
  else options[Math.max(place, 0)]?.focus();
}

const results = () => byId("found").firstElementChild;

/** The results may lag behind the typing, so this asks for them and `onFound` goes on. */
function find(then) {
  whenFound = then;
  byId("finder").dispatchEvent(new Event("find"));
}

function onFound() {
  const then = whenFound;
  whenFound = null;
  const first = byId("unclear") || byId("illegal") ? null : results().querySelector("button.option");
  if (then === "pick" && first) pick(first);
  if (then !== "accept") return;
  if (first?.dataset.whole) {
    pick(first);
    submit(wholeCode());
  } else {
    const typed = search.value.trim();
    caution(gettext("Pick one of the results for “{typed}” first, or press Esc to keep the code shown.", { typed }));
    search.focus();
  }
}

/** What has been typed is the reader's latest word, so the code shown is not accepted past it. */
function accept() {
  if (search.value.trim()) find("accept");
  else submit(wholeCode());
}

function unfold(twig, open) {
  twig.parentElement.querySelector("ul").hidden = !open;
  twig.setAttribute("aria-expanded", open);
}

document.addEventListener("click", ({ target }) => {
  const option = target.closest("button.option");
  const twig = target.closest(".twig") ?? target.closest("span.option")?.previousElementSibling;
  if (option) pick(option);
  else if (twig && twig !== target) twig.click();
  else if (twig) unfold(twig, twig.getAttribute("aria-expanded") === "false");
});
byId("submit").addEventListener("click", single(accept));
byId("uncodable").addEventListener(
  "click",
  single(() => submit(null)),
);

document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (target.matches(".twig") && !detail.successful) unfold(target, false);
});
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id === "found") {
    if (!search.value.trim()) byId("found").replaceChildren();
    byId("offered").hidden = Boolean(results());
    if (results()?.dataset.query === search.value.trim()) onFound();
  }
  draw();
});
byId("finder").addEventListener("submit", () => (whenFound = search.value.trim() ? "pick" : null));
search.addEventListener("input", (event) => {
  whenFound = null;
  if (event.inputType?.startsWith("delete")) byId("pauses").value = "";
});

function giveTitle({ axis, node, untitled }) {
  document.dispatchEvent(new CustomEvent("give-title", { detail: { axis, node, label: untitled } }));
}
byId("give-title")?.addEventListener("click", () => giveTitle(untitledChoice()));

document.addEventListener("titled", ({ detail: { axis, node, titles } }) => {
  for (const shown of document.querySelectorAll("[data-untitled]")) {
    if (shown.dataset.axis !== axis || shown.dataset.node !== node) continue;
    shown.dataset.titles = titles;
    delete shown.dataset.untitled;
    // The tree shows a code's own title only.
    if (!shown.closest("#tree")) (shown.querySelector(".titles") ?? shown).textContent = titles;
  }
  if (choice[axis]?.node === node) Object.assign(choice[axis], { titles, untitled: undefined });
  draw();
  // So that Enter accepts the code, instead of pressing the button again.
  if (document.activeElement === byId("give-title")) document.activeElement.blur();
});

/** L titles a code. Where codes begin with a letter, a capital begins one, as does a letter that is no shortcut. */
function onLetter(event) {
  const inTree = event.target.closest("#tree") && !(event.altKey || event.ctrlKey || event.metaKey);
  if (!/^[a-z]$/i.test(event.key) || leaving() || (isTyping(event) && !inTree)) return;
  const key = event.key.toLowerCase();
  const focused = event.target.matches("[data-untitled]") ? event.target : event.target.querySelector(":scope.whole [data-untitled]");
  const untitled = focused ? partOf(focused) : !inTree && untitledChoice();
  const isShortcut = document.querySelector(`[data-key="${key}"]`)?.offsetParent;
  if (key === "l" && byId("titling") && untitled && !event.shiftKey) {
    event.preventDefault();
    giveTitle(untitled);
  } else if (lettered && !inTree && (event.shiftKey || !isShortcut)) {
    event.stopPropagation();
    search.focus();
  }
}
addEventListener("keydown", onLetter, { capture: true });

// Digits pick suggestions, but a reader who knows the code just types it. A dot, a digit that picks nothing, or
// a long quick run shows that: the picks are taken back and all the digits go to the search box. Digits before a
// pause may have been picks after all, so the search is told of the pauses and asks if that leaves two codes.
const PAUSE_MS = 800;
const MOST_QUICK_PICKS = 3;
const FORGET_MS = 10000;
let run = null;

function onDigit(event) {
  if (event.key === "Shift") return;
  if (isTyping(event) || leaving() || !/^[\d.,]$/.test(event.key)) {
    run = null;
    return;
  }
  if (!run || event.timeStamp - run.at > FORGET_MS) run = { digits: "", pauses: [], before: choice, at: Infinity };
  if (event.timeStamp - run.at > PAUSE_MS) run.pauses.push(run.digits.length);
  // Many number pads have a comma for the dot.
  run.digits += event.key.replace(",", ".");
  run.at = event.timeStamp;
  const picks = document.querySelector(`.option[data-key="${event.key}"]`)?.offsetParent;
  const sinceLastPause = run.digits.length - (run.pauses.at(-1) ?? 0);
  if (picks && sinceLastPause <= MOST_QUICK_PICKS) return;
  event.preventDefault();
  if (choice !== run.before) setChoice(run.before);
  search.value += run.digits;
  byId("pauses").value = run.pauses.join(" ");
  run = null;
  search.focus();
  search.dispatchEvent(new Event("input", { bubbles: true }));
}
addEventListener("keydown", onDigit, { capture: true });
addEventListener("pointerdown", () => (run = null));

addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const inPicker = !isTyping(event) || event.target === search || byId("tree").open;
  if (byId("titling")?.open) return;
  if (step && inPicker && !event.target.closest(".pane")) move(step);
  else if (event.key === "Escape" && !document.querySelector("dialog[open]")) endSearch();
  else if (event.key === "/" && !isTyping(event)) search.focus();
  else return;
  event.preventDefault();
});

begin({
  stored(reply, entry) {
    if (unsaved().length || reply.next) return;
    if (reply.code === sent) draw();
    else if (entry.inherited || reply.refused) reloadSaying("");
    else reloadSaying(gettext("This report was changed in another window. This is the code now saved."));
  },
});
draw();
