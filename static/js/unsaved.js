// On every page of someone signed in: send what waits in the outbox, and say what is not saved.

import { unseal } from "./keeping.js";
import { isWork, outbox } from "./outbox.js";
import { clearTrouble, element, showTrouble } from "./page.js";
import { gettext, withFields } from "./translation.js";

// By the outbox's status: what is said if the changes would outlast the window, and if they would not.
const WAITING = {
  offline: {
    kept: gettext("The server cannot be reached. Your changes are kept, and will be sent as soon as it can."),
    fragile: gettext(
      "The server cannot be reached. Keep this window open: your changes will be sent as soon as it can.",
    ),
  },
  full: {
    kept: gettext("The server's disk is full: tell IT. Your changes are kept, and will be sent when there is room."),
    fragile: gettext(
      "The server's disk is full: tell IT. Keep this window open: your changes will be sent when there is room.",
    ),
  },
  "signed-out": {
    kept: gettext("You have been signed out. Your changes are kept, and will be sent when you are back."),
    fragile: gettext("You have been signed out. Keep this window open: your changes will be sent when you are back."),
  },
};

function showWaiting() {
  const said = WAITING[outbox.status];
  if (!said) return clearTrouble("outbox");
  showTrouble(outbox.fragile ? said.fragile : said.kept, { source: "outbox", signIn: outbox.status === "signed-out" });
}

const NOT_SAVED = {
  note: gettext("Your note on report {report} was not saved."),
  flag: gettext("Your flag on report {report} was not saved."),
  skip: gettext("Skipping report {report} was not saved."),
  submit: gettext("Submitting report {report} was not saved."),
};

function told(refusal) {
  const { change, label, page, reason, sealed } = refusal;
  const report = page && page !== location.pathname ? element("a", { href: page }, label) : label;
  const sentence = NOT_SAVED[change.kind] ?? gettext("A change to report {report} was not saved.");
  const line = element("p", {}, ...withFields(sentence, { report }), " ", reason);
  if (sealed) {
    unseal(sealed).then((words) => {
      if (words) line.append(" ", gettext("You wrote: “{words}”", { words: words.note ?? words.reason }));
    });
  }
  return line;
}

let refusalsShown = "";
function showRefusals() {
  const { refusals } = outbox;
  // A refusal links to its report from any other page.
  const names = [location.pathname, ...refusals.map(({ name }) => name)].join();
  if (names === refusalsShown) return;
  refusalsShown = names;
  if (!refusals.length) return clearTrouble("refusals");
  // Many clicks on one report are refused for one reason.
  const distinct = new Map(refusals.map((each) => [each.sealed ? each.name : each.url + each.reason, each]));
  const onclick = () => refusals.forEach((refusal) => outbox.dismiss(refusal));
  const dismiss = element("button", { type: "button", className: "small", onclick }, gettext("Dismiss"));
  const lines = Array.from(distinct.values(), told);
  showTrouble([...lines, dismiss], { source: "refusals" });
}

// A page that says that all is saved counts it too, so it is out of date once more has been.
const assurance = document.querySelector("[data-when-saved]");
let sentMore = false;
outbox.addEventListener("reply", () => (sentMore = true));

outbox.addEventListener("status", () => {
  showWaiting();
  showRefusals();
  if (!assurance) return;
  assurance.hidden = outbox.status !== "saved" || sentMore || outbox.refusals.length > 0;
  if (outbox.status === "saved" && sentMore) location.reload();
});

addEventListener("beforeunload", (event) => {
  if (outbox.waiting.some((entry) => isWork(entry) && !entry.inherited)) event.preventDefault();
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) outbox.inherit();
});
// By then the page's own script is listening.
document.addEventListener("DOMContentLoaded", () => outbox.inherit());
