// The reading view: lighting linked sentences, the slider, and the layout by conclusion.

import { gettext, ngettext } from "./translation.js";

const root = document.getElementById("reading");
const isTyping = (event) =>
  event.target.closest("textarea, select, dialog") || event.altKey || event.ctrlKey || event.metaKey;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function start() {
  const allLinks = JSON.parse(root.dataset.links);
  const usual = Number(root.dataset.usual);
  const slider = document.getElementById("level");
  const regrouped = document.getElementById("regrouped");
  const notes = [...root.querySelectorAll("[data-note]")];
  const sentences = [];
  for (const sentence of root.querySelectorAll(".said")) sentences[sentence.dataset.index] = sentence;
  const findings = sentences.filter((sentence) => sentence.matches(".finding"));
  const conclusions = sentences.filter((sentence) => sentence.matches(".conclusion"));

  // Each is a sentence, a note or null. Pointing shows over a choice without ending it.
  let chosen = null;
  let pointed = null;

  const shownLinks = () => allLinks.filter(([, , level]) => level <= Number(slider?.value ?? usual));
  const subjectsOf = (note) =>
    note.dataset.note
      .split(" ")
      .filter(Boolean)
      .map((index) => sentences[index]);

  /** The sentences linked to `sentence`, each with whether only the slider added it. */
  function partnersOf(sentence) {
    const index = Number(sentence?.dataset.index);
    const partners = new Map();
    for (const [finding, conclusion, level] of shownLinks()) {
      if (index === finding) partners.set(sentences[conclusion], level > usual);
      else if (index === conclusion) partners.set(sentences[finding], level > usual);
    }
    return partners;
  }

  function paint() {
    const source = pointed ?? chosen;
    const partners = partnersOf(source);
    const noted = notes.includes(source) ? subjectsOf(source) : [];
    const linked = new Set(shownLinks().flatMap(([finding, conclusion]) => [finding, conclusion]));
    const tabStop = sentences.includes(chosen) ? chosen : (conclusions[0] ?? findings[0]);
    sentences.forEach((sentence, index) => {
      sentence.classList.toggle("linked", !source && linked.has(index));
      sentence.classList.toggle("source", sentence === source);
      sentence.classList.toggle("lit", partners.has(sentence));
      sentence.classList.toggle("added", partners.get(sentence) === true);
      sentence.classList.toggle("noted", noted.includes(sentence));
      sentence.tabIndex = sentence === tabStop ? 0 : -1;
    });
    for (const each of [...findings, ...conclusions, ...notes]) each.setAttribute("aria-pressed", each === chosen);
  }

  function choose(subject) {
    chosen = subject;
    pointed = null;
    paint();
    const lit = notes.includes(subject) ? subjectsOf(subject) : [...partnersOf(subject).keys()];
    lit[0]?.scrollIntoView({ block: "nearest" });
    const spoken = lit.map((sentence) => sentence.textContent).join(" ") || gettext("Nothing is linked.");
    document.getElementById("spoken").textContent = subject ? spoken : "";
  }

  function moveTo(sentence) {
    if (!sentence || !regrouped.hidden) return;
    choose(sentence);
    sentence.focus();
  }

  function step(among, by) {
    const place = among.indexOf(chosen);
    moveTo(place < 0 ? among[0] : among[place + by]);
  }

  function cross(to) {
    if (!to.includes(chosen)) moveTo([...partnersOf(chosen).keys()][0] ?? to[0]);
  }

  function regroup() {
    const rest = new Set(findings);
    const groups = conclusions.map((conclusion) => {
      const items = [...partnersOf(conclusion)].map(([finding, added]) => {
        rest.delete(finding);
        return element("li", added ? "added" : "", finding.textContent);
      });
      if (!items.length) items.push(element("li", "hint", gettext("No linked finding")));
      return element("div", "group", element("h2", "", conclusion.textContent), element("ul", "", ...items));
    });
    const others = [...rest].map((finding) => element("li", "", finding.textContent));
    if (others.length)
      groups.push(
        element("div", "rest", element("h2", "", gettext("Other history and findings")), element("ul", "", ...others)),
      );
    // Addenda, recommendations and the like have no linkable sentences, but belong to the report all the same.
    const unlinkable = [...root.querySelectorAll(".written .report-text")].filter(
      (block) => !block.querySelector(".said"),
    );
    regrouped.replaceChildren(...groups, ...unlinkable.map((block) => block.cloneNode(true)));
  }

  function setLayout(layout) {
    regrouped.hidden = layout === "written";
    for (const pane of root.querySelectorAll(".written")) pane.hidden = !regrouped.hidden;
    for (const button of root.querySelectorAll("[data-layout]"))
      button.setAttribute("aria-pressed", button.dataset.layout === layout);
  }

  function showLevel() {
    const count = shownLinks().length;
    const text = ngettext("{count} link", "{count} links", count);
    document.getElementById("link-count").textContent = text;
    slider.setAttribute("aria-valuetext", text);
    regroup();
    paint();
  }

  function slide(by) {
    slider.value = Number(slider.value) + by;
    slider.dispatchEvent(new Event("input"));
    slider.dispatchEvent(new Event("change"));
  }

  const subjectOf = (event) => event.target.closest(".said, [data-note]");
  function point(subject) {
    if (subject === pointed) return;
    pointed = subject;
    paint();
  }
  // Scrolling slides sentences under a resting pointer, so only movement counts as pointing.
  root.addEventListener("pointermove", (event) => event.pointerType === "mouse" && point(subjectOf(event)));
  root.addEventListener("pointerleave", () => point(null));
  root.addEventListener("click", (event) => {
    const subject = subjectOf(event);
    const layout = notes.includes(subject) ? "written" : event.target.dataset.layout;
    if (layout) setLayout(layout);
    if (subject) choose(subject === chosen ? null : subject);
  });

  const keys = {
    j: () => step(conclusions, 1),
    k: () => step(conclusions, -1),
    escape: () => choose(null),
    "?": () => document.getElementById("reading-keys").showModal(),
  };
  // Until a sentence has the focus, these keys scroll the page or work the slider.
  const sentenceKeys = {
    arrowdown: (sentence) => step(findings.includes(sentence) ? findings : conclusions, 1),
    arrowup: (sentence) => step(findings.includes(sentence) ? findings : conclusions, -1),
    arrowleft: () => cross(findings),
    arrowright: () => cross(conclusions),
    enter: (sentence) => sentence.click(),
    " ": (sentence) => sentence.click(),
  };
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const action = (event.target.matches(".said") && sentenceKeys[key]) || keys[key];
    if (!action || isTyping(event)) return;
    event.preventDefault();
    action(event.target);
  });

  if (slider) {
    const toggleLayout = () => setLayout(regrouped.hidden ? "regrouped" : "written");
    Object.assign(keys, { "+": () => slide(1), "=": () => slide(1), "-": () => slide(-1), g: toggleLayout });
    slider.addEventListener("input", showLevel);
    showLevel();
  }
  for (const sentence of notes.filter((note) => !note.matches(".minor")).flatMap(subjectsOf))
    sentence.classList.add("queried");
  paint();

  // The worklist names a sentence in the address.
  const named = sentences[location.hash.slice(2)];
  if (named) {
    const note = notes.find((each) => subjectsOf(each).includes(named));
    note?.closest("details")?.setAttribute("open", "");
    choose(note ?? named);
  }
}

if (root) start();
