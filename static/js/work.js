// What the linking and coding pages share: saving, active time, undo, and going on to the next report.

import { Outbox, post } from "./outbox.js";
import { clearTrouble, isTyping, showTrouble } from "./page.js";

export const config = JSON.parse(document.getElementById("config").textContent);
export const byId = (id) => document.getElementById(id);

// Active time: the gaps between a reader's movements, each counted up to the point where they may have left.
const IDLE_SECONDS = 60;
let lastSeen = performance.now();
let unreported = 0;
function tick() {
  const now = performance.now();
  unreported += Math.min((now - lastSeen) / 1000, IDLE_SECONDS);
  lastSeen = now;
}
for (const name of ["keydown", "pointerdown", "pointermove", "wheel"]) addEventListener(name, tick, { passive: true, capture: true });

const outbox = new Outbox(config.reader);
const undoable = [];
let page;
let goingTo = null;
let refusal = null;

function activity() {
  const seconds = Math.round(unreported * 10) / 10;
  unreported = 0;
  return { seconds, ...page.activity?.() };
}

/** This report's changes that the server has yet to acknowledge. */
export const unsaved = () => outbox.waiting.filter(({ url }) => url === config.save).map(({ change }) => change);

/** Whether the report is on its way out, and so takes no more changes. */
export const leaving = () => goingTo !== null || unsaved().some(({ kind }) => kind === "submit" || kind === "skip");

export function save(change, undo) {
  refusal = null;
  if (undo) undoable.push(undo);
  byId("undo").disabled = !undoable.length;
  outbox.add(config.save, config.label, { ...change, ...activity(), on_draft: config.state !== "submitted" });
}

export function caution(text) {
  byId("caution").textContent = text;
}

function undo() {
  if (leaving()) return;
  undoable.pop()?.();
  byId("undo").disabled = !undoable.length;
}

const NOTICE = "radloom-notice";
export function reloadSaying(text) {
  sessionStorage.setItem(NOTICE, text);
  goingTo = location.href.split("#")[0];
}

function onReply({ detail: { entry, reply } }) {
  const own = entry.url === config.save;
  if (reply.refused) refusal = own && !entry.inherited ? reply.refused : `A change to report ${entry.label} was not saved. ${reply.refused}`;
  if (!own || !reply.state) return;
  if (reply.revision !== config.revision) {
    return reloadSaying("The lead has mended this report's sentences since you opened it. Check your links again.");
  }
  config.state = reply.state;
  if (reply.state === "draft") byId("finished")?.remove();
  page.stored(reply, entry);
  if (reply.next && !entry.inherited) goingTo = reply.next;
}

const LABELS = { saved: "Saved", saving: "Saving…", offline: "Not saved yet", "signed-out": "Not saved yet" };
function onStatus({ detail: status }) {
  const failed = refusal && status === "saved";
  byId("saved").dataset.status = failed ? "refused" : status;
  byId("saved").textContent = failed ? "Not saved" : LABELS[status];
  if (status === "offline") showTrouble("The server cannot be reached. Your changes are kept, and will be sent as soon as it can.");
  else if (status === "signed-out") showTrouble("You have been signed out. Your changes are kept, and will be sent when you are back.", { signIn: true });
  else if (refusal) showTrouble(refusal);
  else clearTrouble();
  if (status === "saved" && goingTo) location.assign(goingTo);
}

function onKey(event) {
  if (document.querySelector("dialog[open]")) {
    // The key that opened a sheet also closes it.
    const sheet = { g: "guideline", "?": "keys" }[event.key];
    if (sheet && byId(sheet).open) {
      event.stopImmediatePropagation();
      byId(sheet).close();
    }
  } else if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.target.closest("input")) {
    event.preventDefault();
    undo();
  } else if (event.key === "Enter" && !isTyping(event)) {
    // Enter keeps its usual meaning on a link or button that was reached with Tab or the arrows.
    if (stepped && event.target.closest("a, summary, button:not(.conclusion, #submit)")) return;
    event.preventDefault();
    if (!event.repeat) (byId("continue") ?? byId("submit")).click();
  }
}
let stepped = false;
addEventListener("keyup", ({ key }) => key !== "Shift" && (stepped = ["Tab", "ArrowUp", "ArrowDown"].includes(key)));
addEventListener("pointerdown", () => (stepped = false));

/** `handlers.stored(reply, entry)` is given the stored answer after each request. */
export function begin(handlers) {
  page = handlers;
  outbox.addEventListener("reply", onReply);
  outbox.addEventListener("status", onStatus);
  addEventListener("keydown", onKey, { capture: true });
  byId("undo").addEventListener("click", undo);
  byId("reopen")?.addEventListener("click", () => save({ kind: "reopen" }));
  for (const form of document.querySelectorAll("form[data-change]")) {
    form.addEventListener("submit", () => save({ kind: form.dataset.change, ...Object.fromEntries(new FormData(form)) }));
  }
  addEventListener("beforeunload", (event) => outbox.waiting.some(({ change }) => change.kind !== "activity") && event.preventDefault());
  // Back can bring a page out of the browser's memory, showing an answer that has changed since.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  document.addEventListener("visibilitychange", () => {
    if (goingTo) return;
    if (document.hidden) {
      tick();
      if (!outbox.waiting.length) post(config.save, config.reader, { kind: "activity", ...activity() });
    } else {
      lastSeen = performance.now();
      // The reply shows what another window has changed meanwhile.
      if (!outbox.waiting.length) save({ kind: "activity" });
    }
  });
  refusal = sessionStorage.getItem(NOTICE);
  sessionStorage.removeItem(NOTICE);
  outbox.inherit();
  document.querySelector(".queue [aria-current]")?.scrollIntoView({ block: "nearest" });
  document.body.dataset.ready = "";
}
