// On every page of someone signed in: send what waits in the outbox, and say what is not saved.

import { unseal } from "./keeping.js";
import { isWork, outbox } from "./outbox.js";
import { clearTrouble, element, showTrouble } from "./page.js";

const WHAT = { note: "Your note on", flag: "Your flag on", skip: "Skipping", submit: "Submitting" };

function showWaiting() {
  const fate = outbox.fragile ? "Keep this window open: your changes" : "Your changes are kept, and";
  if (outbox.status === "offline") {
    showTrouble(`The server cannot be reached. ${fate} will be sent as soon as it can.`, { source: "outbox" });
  } else if (outbox.status === "full") {
    showTrouble(`The server's disk is full: tell IT. ${fate} will be sent when there is room.`, { source: "outbox" });
  } else if (outbox.status === "signed-out") {
    showTrouble(`You have been signed out. ${fate} will be sent when you are back.`, { source: "outbox", signIn: true });
  } else {
    clearTrouble("outbox");
  }
}

function told(refusal) {
  const { change, label, page, reason, sealed } = refusal;
  const report = page && page !== location.pathname ? element("a", { href: page }, label) : label;
  const line = element("p", {}, `${WHAT[change.kind] ?? "A change to"} report `, report, ` was not saved. ${reason}`);
  if (sealed) unseal(sealed).then((words) => words && line.append(` You wrote: “${words.note ?? words.reason}”`));
  return line;
}

let refusalsShown = "";
function showRefusals() {
  const { refusals } = outbox;
  const names = refusals.map(({ name }) => name).join();
  if (names === refusalsShown) return;
  refusalsShown = names;
  if (!refusals.length) return clearTrouble("refusals");
  // Many clicks on one report are refused for one reason.
  const distinct = new Map(refusals.map((each) => [each.sealed ? each.name : each.url + each.reason, each]));
  const onclick = () => refusals.forEach((refusal) => outbox.dismiss(refusal));
  const dismiss = element("button", { type: "button", className: "small", onclick }, "Dismiss");
  showTrouble([...[...distinct.values()].map(told), dismiss], { source: "refusals" });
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
document.addEventListener("visibilitychange", () => document.hidden || outbox.inherit());
// By then the page's own script is listening.
document.addEventListener("DOMContentLoaded", () => outbox.inherit());
