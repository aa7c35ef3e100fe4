// A form's answer as its page holds it, and the changes to it. Each is shown at once, and saved by itself.

import { overlap } from "./pointing.js";
import { config, leaving, save, unsaved } from "./work.js";

const byName = (object) => new Map(Object.entries(object));

/** By question. One that is not there is unanswered. */
export let answers;
export let evidence;
/** The questions whose answer stands as it was offered. */
export let unconfirmed;
export const changes = new EventTarget();

/** Lists are equal in any order. */
export function same(one, other) {
  if (!Array.isArray(one) || !Array.isArray(other)) return one === other;
  return one.length === other.length && one.every((each) => other.includes(each));
}

// What the server will make of each kind of change.
const EFFECTS = {
  value({ question, value }) {
    if (value === null) answers.delete(question);
    else answers.set(question, value);
    unconfirmed.delete(question);
  },
  rest({ questions: names, absent }) {
    const named = new Set(names);
    for (const { name, negative } of config.questions.filter((each) => named.has(each.name))) {
      if (absent && !answers.has(name)) answers.set(name, negative);
      else if (!absent && same(answers.get(name), negative)) answers.delete(name);
    }
  },
  point({ question, span, pointed }) {
    const others = (evidence.get(question) ?? []).filter((each) => !overlap(each, span));
    evidence.set(question, pointed ? [...others, span] : others);
  },
};

/** Take what the server holds, and on top of it the changes that are still on their way. */
export function takeStored(stored) {
  answers = byName(stored.answers);
  evidence = byName(stored.evidence);
  unconfirmed = new Set(stored.unconfirmed);
  for (const change of unsaved()) EFFECTS[change.kind]?.(change);
  changes.dispatchEvent(new Event("change"));
}

function make(change, opposite) {
  if (leaving()) return;
  EFFECTS[change.kind](change);
  save({ ...change, revision: config.revision }, opposite);
  changes.dispatchEvent(new Event("change"));
}

function valueChange({ name, kind, unit }, value, { ticking }) {
  const change = { kind: "value", question: name, value };
  if (kind === "number") change.unit = unit;
  // With it, the server keeps what another window has ticked meanwhile.
  if (ticking) change.seen = answers.get(name) ?? [];
  return change;
}

/** Null clears the question. `ticking` says that one option of a list was ticked or unticked. */
export function setValue(question, value, how = {}) {
  const before = answers.get(question.name) ?? null;
  if (same(before, value) && !unconfirmed.has(question.name)) return;
  make(valueChange(question, value, how), () => {
    make(valueChange(question, before, how));
    changes.dispatchEvent(new CustomEvent("undone", { detail: question }));
  });
}

export const unanswered = () => config.questions.filter(({ name }) => !answers.has(name));

export function restAbsent() {
  const names = unanswered().flatMap(({ name, negative }) => (negative === null ? [] : [name]));
  const change = { kind: "rest", questions: names };
  if (names.length) make({ ...change, absent: true }, () => make({ ...change, absent: false }));
}

export function togglePointed({ name }, span) {
  const pointed = !evidence.get(name)?.some((each) => overlap(each, span));
  const change = { kind: "point", question: name, span };
  make({ ...change, pointed }, () => make({ ...change, pointed: !pointed }));
}

export function submitAnswers() {
  const left = unanswered().map(({ name }) => name);
  save({ kind: "submit", seen: Object.fromEntries(answers), unanswered: left, revision: config.revision });
}
