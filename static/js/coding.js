// The coding page. A choice is one node on each axis, and is saved as soon as it makes a whole code.

import { isTyping } from "./page.js";
import { begin, byId, caution, config, leaving, reloadSaying, save, unsaved } from "./work.js";

const { axes, acr } = config;
const search = byId("search");
const partOf = ({ dataset: { node, titles } }) => ({ node, titles });
const partsIn = (element) => Object.fromEntries([...element.querySelectorAll("[data-node]")].map((part) => [part.dataset.axis, partOf(part)]));

let choice = partsIn(byId("chosen"));
// The code that the server will hold once the outbox is empty.
let sent = config.code;
let takeFirst = false;

function wholeCode() {
  if (!axes.every((axis) => choice[axis])) return "";
  return acr ? `${choice.anatomy.node}.${choice.pathology.node.slice(1)}` : choice.code.node;
}

function draw() {
  const code = wholeCode();
  const uncodable = !code && config.state === "submitted" && !Object.keys(choice).length;
  const partial = acr ? `${choice.anatomy?.node ?? "__"}.${choice.pathology?.node.slice(1) ?? "__"}` : "__";
  byId("digits").textContent = code || (uncodable ? "Cannot be coded" : partial);
  for (const axis of axes) byId(`chosen-${axis}`).textContent = choice[axis]?.titles ?? "Not chosen yet";
  const offered = Boolean(code) && code === config.suggested;
  byId("chosen").classList.toggle("suggested", offered);
  byId("standing").textContent = offered ? byId("standing").dataset.suggested : code ? "Chosen" : "";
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
    save({ kind: "choose", code, seen: sent }, undo);
    sent = code;
  } else {
    save({ kind: "activity" }, undo);
    if (!code && sent) caution(`Not a whole code yet. ${sent} is still the one saved.`);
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
  search.value = "";
  byId("found").replaceChildren();
  byId("offered").hidden = false;
  search.blur();
}

function pick(option) {
  if (leaving()) return;
  const before = choice;
  const searching = search.value !== "";
  setChoice(option.dataset.whole ? partsIn(option) : withPart(option.dataset.axis, partOf(option)), () => setChoice(before));
  endSearch();
  if (wholeCode()) byId("tree").close();
  else if (searching) search.focus();
}

function submit(code) {
  if (leaving()) return;
  if (code === "") {
    caution(`Choose the ${axes.filter((axis) => !choice[axis]).join(" and the ")} first.`);
    return search.focus();
  }
  save({ kind: "submit", code, seen: sent });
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
function pickFirst() {
  const first = !byId("illegal") && results().querySelector("button.option");
  if (first) pick(first);
}

document.addEventListener("click", ({ target }) => {
  const option = target.closest("button.option");
  const twig = target.closest(".twig") ?? target.closest("span.option")?.previousElementSibling;
  if (option) pick(option);
  else if (twig && twig !== target) twig.click();
  else if (twig) {
    const list = twig.parentElement.querySelector("ul");
    list.hidden = !list.hidden;
    twig.setAttribute("aria-expanded", !list.hidden);
  }
});
byId("submit").addEventListener("click", (event) => event.detail < 2 && submit(wholeCode()));
byId("uncodable").addEventListener("click", (event) => event.detail < 2 && submit(null));

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id === "found") {
    if (!search.value.trim()) byId("found").replaceChildren();
    byId("offered").hidden = Boolean(results());
    if (takeFirst && results()?.dataset.query === search.value.trim()) {
      takeFirst = false;
      pickFirst();
    }
  }
  draw();
});
// Enter may come before the results of what was typed, so it asks for them and waits.
byId("finder").addEventListener("submit", () => (takeFirst = search.value.trim() !== ""));
search.addEventListener("input", () => (takeFirst = false));

// Digits pick suggestions, but a reader who knows the code just types it. A quick second digit, or a dot,
// shows that: the picks are taken back and the digits go to the search box.
const QUICK_MS = 800;
const SLOW_MS = 4000;
let typed = { digits: "", at: -Infinity, before: choice };
function onTyping(event) {
  if (isTyping(event) || !/^[\d.]$/.test(event.key)) return void (event.key !== "Shift" && (typed.at = -Infinity));
  const gap = event.timeStamp - typed.at;
  if (gap > SLOW_MS) typed = { digits: "", before: choice };
  typed = { ...typed, digits: typed.digits + event.key, at: event.timeStamp };
  if (gap > (event.key === "." ? SLOW_MS : QUICK_MS) || event.repeat || leaving()) return;
  event.preventDefault();
  event.stopPropagation();
  setChoice(typed.before);
  search.value = typed.digits;
  search.focus();
  search.dispatchEvent(new Event("input", { bubbles: true }));
}
addEventListener("keydown", onTyping, { capture: true });

addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const inPicker = !isTyping(event) || event.target === search || byId("tree").open;
  if (step && inPicker && !event.target.closest(".pane")) move(step);
  else if (event.key === "Escape" && !document.querySelector("dialog[open]")) endSearch();
  else if (event.key === "/" && !isTyping(event)) search.focus();
  // Where no digit picks a suggestion, it starts a typed code.
  else if (/^\d$/.test(event.key) && !isTyping(event) && !event.defaultPrevented) return search.focus();
  else return;
  event.preventDefault();
});

begin({
  stored(reply, entry) {
    if (unsaved().length || (reply.next && !entry.inherited) || reply.code === sent) return;
    if (entry.inherited) reloadSaying("");
    else reloadSaying(reply.refused ?? "This report was changed in another window. This is the code now saved.");
  },
});
draw();
