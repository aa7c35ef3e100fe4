// What the pages of all tasks share: saving, active time, undo, and going on to the next report.

import { outbox, post } from "./outbox.js";
import { isTyping } from "./page.js";
import { gettext } from "./translation.js";

export const config = JSON.parse(document.getElementById("config").textContent);
export const byId = (id) => document.getElementById(id);

/** The second click of a double click would take back the first, or submit past a warning. */
export const single = (handler) => (event) => {
  if (event.detail < 2) handler(event);
};

// Active time: the gaps between a reader's movements, each counted up to the point where they may have left.
const IDLE_SECONDS = 60;
let lastSeen = performance.now();
let unreported = 0;
function tick() {
  const now = performance.now();
  unreported += Math.min((now - lastSeen) / 1000, IDLE_SECONDS);
  lastSeen = now;
}
for (const name of ["keydown", "pointerdown", "pointermove", "wheel"])
  addEventListener(name, tick, { passive: true, capture: true });

const undoable = [];
let page;
let goingTo = null;

function activity() {
  const seconds = Math.round(unreported * 10) / 10;
  unreported = 0;
  return { seconds, ...page.activity?.() };
}

const isOwn = ({ url }) => url.split("?")[0] === config.save.split("?")[0];

/** This report's changes that the server has yet to acknowledge. */
export const unsaved = () => outbox.waiting.filter(isOwn).map(({ change }) => change);

/** Whether the report is on its way out, and so takes no more changes. */
export const leaving = () => goingTo !== null || unsaved().some(({ kind }) => kind === "submit" || kind === "skip");

function send(change, words) {
  const report = { url: config.save, page: location.pathname, label: config.label };
  outbox.add(report, { ...change, ...activity(), on_state: config.state }, words);
}

export function save(change, undo) {
  if (undo) undoable.push(undo);
  byId("undo").disabled = !undoable.length;
  send(change);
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

/** Leave once all is saved, but not while something is being typed. */
function goOn() {
  if (goingTo && outbox.status === "saved" && !document.querySelector("dialog[open] form")) location.assign(goingTo);
}

// The note that the server will hold once the outbox is empty.
let note = byId("note-text").value.trim();

function sendForm(form) {
  const kind = form.dataset.change;
  const words = Object.fromEntries(new FormData(form));
  if (kind === "note") {
    words.seen = note;
    note = words.note.trim();
  }
  send({ kind }, words);
}

function showNote(reply, entry) {
  byId("noted").hidden = !reply.note;
  const field = byId("note-text");
  const beingChanged = field.value.trim() !== note || unsaved().some(({ kind }) => kind === "note");
  if (reply.note === note || beingChanged) return;
  const ownNoteSaved = entry.words && entry.change.kind === "note" && !reply.refused;
  if (ownNoteSaved) caution(gettext("Another window had left a note too. Both are kept."));
  field.value = note = reply.note;
}

function showStanding({ state, standing }) {
  config.state = state;
  const notice = byId("finished");
  if (!notice || standing === undefined) return;
  notice.hidden = !standing;
  byId("standing-text").textContent = standing;
  byId("reopen").hidden = state === "draft" || !config.reopens;
  byId("withdraws").hidden = state !== "submitted";
}

function onReply({ detail: { entry, reply } }) {
  if (!isOwn(entry)) return;
  // An earlier page's change is not on this one yet.
  if (!reply || (entry.inherited && reply.next)) return reloadSaying("");
  if (!reply.state) return reply.refused && caution(reply.refused);
  // The page that comes in its place says why.
  if (reply.unlinkable) return reloadSaying("");
  if (reply.revision !== config.revision) {
    return reloadSaying(
      gettext(
        "This report has been mended or replaced by a later version since you opened it. Check your answer again.",
      ),
    );
  }
  if (reply.next) goingTo = reply.next;
  else if (entry.change.kind === "flag" && !reply.refused)
    caution(gettext("Flagged. The lead will look at the split."));
  showStanding(reply);
  showNote(reply, entry);
  page.stored(reply, entry);
}

const LABELS = { saved: gettext("Saved"), saving: gettext("Saving…"), refused: gettext("Not saved") };
function onStatus() {
  const status = outbox.status === "saved" && outbox.refusals.some(isOwn) ? "refused" : outbox.status;
  byId("saved").dataset.status = status;
  byId("saved").textContent = LABELS[status] ?? gettext("Not saved yet");
  goOn();
}

// The second of two quick presses of Enter in a dialog's form is not meant for the report behind it.
const DOUBLE_MS = 700;
let enteredDialog = -Infinity;

function onKey(event) {
  if (document.querySelector("dialog[open]")) {
    if (event.key === "Enter" && event.target.matches("form :not(textarea)")) enteredDialog = event.timeStamp;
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
    // On a link or a button, Enter keeps its usual meaning.
    if (event.target.closest("a, summary, button:not(.conclusion, #submit)")) return;
    event.preventDefault();
    if (!event.repeat && event.timeStamp - enteredDialog > DOUBLE_MS) (byId("continue") ?? byId("submit")).click();
  }
}

/** `handlers.stored(reply, entry)` is given the stored answer after each request. */
export function begin(handlers) {
  page = handlers;
  outbox.addEventListener("reply", onReply);
  outbox.addEventListener("status", onStatus);
  addEventListener("keydown", onKey, { capture: true });
  // A button that is clicked does not take the focus, so that Enter still submits afterwards.
  addEventListener("mousedown", (event) => {
    if (event.target.closest("main button:not(.conclusion, dialog *)")) event.preventDefault();
  });
  byId("undo").addEventListener("click", undo);
  byId("reopen")?.addEventListener("click", () => save({ kind: "reopen" }));
  for (const form of document.querySelectorAll("form[data-change]")) {
    form.addEventListener("submit", () => sendForm(form));
    form.closest("dialog").addEventListener("close", goOn);
  }
  // Back can bring a page out of the browser's memory, showing an answer that has changed since.
  addEventListener("pageshow", (event) => {
    if (event.persisted) location.reload();
  });
  document.addEventListener("visibilitychange", () => {
    if (goingTo) return;
    if (document.hidden) {
      tick();
      if (!outbox.waiting.length) post(config.save, { kind: "activity", ...activity() });
    } else {
      lastSeen = performance.now();
      // The reply shows what another window has changed meanwhile.
      if (!outbox.waiting.length) save({ kind: "activity" });
    }
  });
  caution(sessionStorage.getItem(NOTICE) ?? "");
  sessionStorage.removeItem(NOTICE);
  outbox.inherit();
  document.querySelector(".queue [aria-current]")?.scrollIntoView({ block: "nearest" });
  document.body.dataset.ready = "";
}
