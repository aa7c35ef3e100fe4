// The next report's page, fetched while this one is being read, and putting it in this one's place.
//
// The copy is only ever in memory, and not for long: it goes after two minutes, or when the window is hidden. It is
// renewed only while the reader is at work.

import { clearTrouble, element, pushAddress } from "./page.js";

const KEEP_MS = 120000;
const RENEW_MS = 90000;

let copy = null;
let request = null;
let askedAt = -Infinity;
let expiry;

export function dropCopy() {
  request?.abort();
  clearTimeout(expiry);
  copy = request = null;
  askedAt = -Infinity;
}

export const hasCopy = () => copy !== null && Date.now() - copy.at < KEEP_MS;
export const isFetchingCopy = () => request !== null;

/** Whether it is time to ask again. The clock of the wall goes on while the computer sleeps. */
export const isCopyDue = () => Date.now() - askedAt > RENEW_MS;

const parsed = (html) => document.adoptNode(element("template", { innerHTML: html }).content.firstElementChild);

/** All that can be done before the reader is waiting. The elements are not yet in the page. */
function prepared({ page: html, queues, ...rest }) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const main = document.adoptNode(page.querySelector("main"));
  const lists = Object.fromEntries(Object.entries(queues).map(([kind, queue]) => [kind, parsed(queue)]));
  for (const each of [main, ...Object.values(lists)]) htmx.process(each);
  return { ...rest, title: page.title, main, queues: lists };
}

/** A failure is not worth a word: the next report is then loaded in the usual way. */
export async function fetchCopy(url) {
  request?.abort();
  const own = (request = new AbortController());
  const at = (askedAt = Date.now());
  let fetched = null;
  try {
    const headers = { Accept: "application/json", "X-Reader": document.body.dataset.reader };
    const response = await fetch(url, { headers, signal: own.signal });
    if (response.status === 200) fetched = await response.json();
  } catch {
    // The connection failed, or the copy is no longer wanted.
  }
  if (request !== own) return;
  request = null;
  copy = fetched && { ...prepared(fetched), at };
  clearTimeout(expiry);
  expiry = setTimeout(() => (copy = null), KEEP_MS);
}

/** The copy, if there is a fresh one. It can be had once. */
export function takeCopy() {
  const taken = hasCopy() ? copy : null;
  dropCopy();
  return taken;
}

/** Whether the element with this id had to be replaced to be as `html` says. */
export function renew(id, html) {
  const [old, part] = [document.getElementById(id), parsed(html)];
  if (old.isEqualNode(part)) return false;
  old.replaceWith(part);
  htmx.process(part);
  return true;
}

// A screen reader tells of a new page, but not of new content in the same one.
const announcer = element("span", { className: "visually-hidden", role: "status" });
document.body.append(announcer);

/** `kind` is the change by which the report before was left. `setUp` brings the new page to life. */
export function showCopy({ url, title, main, queues }, kind, setUp) {
  main.querySelector("#queue").replaceWith(queues[kind]);
  pushAddress(url);
  document.title = title;
  clearTrouble("loading");
  document.querySelector("main").replaceWith(main);
  setUp();
  scrollTo(0, 0);
  const heading = main.querySelector("h1");
  if (main.contains(document.activeElement)) announcer.textContent = heading.textContent;
  else heading.focus({ preventScroll: true });
}
