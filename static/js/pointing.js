// The report beside a form: lighting the sentences behind an answer, and pointing at one's own.

import { byId, single } from "./work.js";

// `beginPointing` gives these their values for each report.
let pane, passages;

export const overlap = (one, other) => one[0] < other[1] && other[0] < one[1];
const among = (spans, span) => spans.some((each) => overlap(each, span));

/** Each argument is {own, offered}, two lists of spans: those of the active question, and those of all. */
export function light(active, all) {
  for (const { node, span } of passages) {
    const own = among(active.own, span);
    const lit = own || among(active.offered, span);
    const { own: owns, offered } = lit ? active : all;
    node.classList.toggle("lit", lit);
    node.classList.toggle("own", among(owns, span));
    node.classList.toggle("offered", among(offered, span) && !among(owns, span));
    node.setAttribute("aria-checked", own);
  }
}

export function showLit() {
  pane.querySelector(".lit")?.scrollIntoView({ block: "nearest" });
}

export const isPointing = () => pane.contains(document.activeElement);

export function startPointing() {
  (pane.querySelector(".lit") ?? passages[0]?.node)?.focus();
}

/** `toggle` is given a sentence's span. `leave` takes the focus back to the form. */
export function beginPointing({ toggle, leave }) {
  pane = byId("text");
  passages = Array.from(pane.querySelectorAll(".passage"), (node) => ({ node, span: JSON.parse(node.dataset.span) }));
  // The form keeps the focus, and so the keys.
  pane.addEventListener("mouseup", () => getSelection().isCollapsed && leave());
  for (const { node, span } of passages) {
    const onClick = () => getSelection().isCollapsed && toggle(span);
    node.addEventListener("click", single(onClick));
  }
  pane.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const place = passages.findIndex(({ node }) => node === event.target);
    const key = event.key.toLowerCase();
    const step = { arrowdown: 1, arrowright: 1, j: 1, arrowup: -1, arrowleft: -1, k: -1 }[key];
    if (step) passages[Math.max(0, place + step)]?.node.focus();
    else if (key === " " && place >= 0) toggle(passages[place].span);
    else if (key === "p" || key === "escape") leave();
    else return;
    event.preventDefault();
  });
}
