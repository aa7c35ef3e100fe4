// Changes wait here, in order, until the server has acknowledged them.
//
// They are also kept in the browser, so that closing the tab or being signed out loses none: the person's next
// page sends them, whichever it is. Each has a token, so sending one twice does no harm. A change that the server
// refuses is kept as a refusal, until the reader has made it again or dismissed it.

import { canSeal, seal, Shelf, unseal } from "./keeping.js";
import { csrfToken } from "./page.js";
import { gettext } from "./translation.js";

const RETRY_MS = [300, 1000, 2000, 4000];
const TIMEOUT_MS = 20000;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
/** Reporting the time spent is not worth keeping. */
const isWorthKeeping = ({ change }) => change.kind !== "activity";
/** That a report fetched ahead has been shown is kept and sent like a change, but is no work of the reader's. */
export const isOpening = ({ change }) => change.kind === "open";
export const isWork = (entry) => isWorthKeeping(entry) && !isOpening(entry);

/** A report that was fetched ahead is saved at two addresses. */
export const sameReport = (one, other) =>
  (one.page && one.page === other.page) || one.url.split("?")[0] === other.url.split("?")[0];

/** Whether `entry`, made after `refusal` was shown and now accepted, leaves nothing of it to tell. */
function overtakes(entry, refusal) {
  const [now, then] = [entry.change, refusal.change];
  if (!sameReport(entry, refusal) || !(entry.at > refusal.at)) return false;
  if (now.kind === "submit" && then.kind !== "note" && then.kind !== "flag") return true;
  return ["kind", "finding", "conclusion", "question"].every((name) => now[name] === then[name]);
}

class Outbox extends EventTarget {
  #unsent = new Shelf("radloom");
  #refused = new Shelf("radloom-refused");
  #sending = false;
  #clock = 0;
  #heldUntil = 0;
  /** Entries are {name, url, page, label, at, change}. Typed `words` are kept as `sealed`. */
  waiting = [];
  /** "saved", "saving", "offline", "full" or "signed-out". */
  status = "saved";

  /** Entries with the `reason` for which they were refused. `wordsLost` says that only their words were lacking. */
  get refusals() {
    return this.#refused.all();
  }

  /** Whether closing the window now would lose something. */
  get fragile() {
    return this.waiting.some((entry) => isWork(entry) && !entry.kept);
  }

  /** Take up what other pages could not send. It goes ahead of this page's later changes. */
  inherit() {
    const known = new Set(this.waiting.map(({ name }) => name));
    for (const entry of this.#unsent.all()) {
      if (!known.has(entry.name)) this.waiting.push({ ...entry, inherited: true, kept: true });
    }
    this.#send();
  }

  /** `report` is {url, page, label}. `words` are the fields of the change that were typed. */
  add(report, change, words) {
    const token = crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.#clock = Math.max(Date.now(), this.#clock + 1);
    const plain = { ...report, at: this.#clock, change: { ...change, token }, worded: Boolean(words) };
    const entry = { ...plain, name: `${this.#clock}:${token}`, words };
    if (isWorthKeeping(entry)) entry.kept = this.#unsent.put(entry.name, plain) && (!words || canSeal);
    if (words && canSeal) {
      seal(words).then((sealed) => {
        entry.sealed = sealed;
        if (this.waiting.includes(entry)) this.#unsent.put(entry.name, { ...plain, sealed });
      });
    }
    this.waiting.push(entry);
    if (this.status !== "saved") this.#tell(this.status);
    this.#send();
  }

  /** Send nothing for a moment. What is added meanwhile is kept as ever. */
  hold(ms) {
    this.#heldUntil = performance.now() + ms;
  }

  dismiss(refusal) {
    this.#refused.remove(refusal.name);
    this.#tell(this.status);
  }

  #tell(status) {
    this.status = status;
    this.dispatchEvent(new Event("status"));
  }

  /** The server's reply, or null if another window has dealt with the entry. */
  async #deliver(entry) {
    if (entry.inherited && !this.#unsent.get(entry.name)) return null;
    const earlier = this.#refused.get(entry.name);
    // Sent again, it might go through against an answer that has changed since.
    if (earlier && !earlier.wordsLost) return post(entry.url, { kind: "activity" });
    const words = entry.worded ? (entry.words ?? (await unseal(entry.sealed))) : {};
    if (words) return post(entry.url, { ...entry.change, ...words });
    return { refused: gettext("Its window was closed before it could be sent. Write it again."), wordsLost: true };
  }

  #settle(entry, reply) {
    const { name, url, page, label, change, sealed } = entry;
    if (!reply || !isWork(entry)) return;
    if (reply.refused) {
      const { refused: reason, wordsLost } = reply;
      this.#refused.put(name, { url, page, label, change, sealed, reason, wordsLost, at: Date.now() });
      return;
    }
    for (const refusal of this.refusals) {
      const found = refusal.name === name && refusal.wordsLost;
      if (found || overtakes(entry, refusal)) this.#refused.remove(refusal.name);
    }
  }

  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    let failures = 0;
    while (this.waiting.length) {
      if (!failures) this.#tell("saving");
      if (performance.now() < this.#heldUntil) await pause(this.#heldUntil - performance.now());
      const entry = this.waiting[0];
      const reply = await this.#deliver(entry);
      if (reply?.retry) {
        this.#tell(reply.retry);
        await pause(RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]);
        continue;
      }
      failures = 0;
      this.#settle(entry, reply);
      this.waiting.shift();
      this.#unsent.remove(entry.name);
      this.dispatchEvent(new CustomEvent("reply", { detail: { entry, reply } }));
    }
    this.#sending = false;
    this.#tell("saved");
  }
}

export const outbox = new Outbox();

/** The server's reply, or {retry} with the reason why there was none. */
export async function post(url, change) {
  try {
    const response = await fetch(url, {
      method: "POST",
      body: JSON.stringify(change),
      headers: {
        Accept: "application/json",
        "Content-Type": "application/json",
        "X-CSRFToken": csrfToken(),
        "X-Reader": document.body.dataset.reader,
      },
      keepalive: true,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const type = response.headers.get("Content-Type") ?? "";
    if (response.status === 401) return { retry: "signed-out" };
    if (response.status === 507) return { retry: "full" };
    if (response.status < 500 && type.startsWith("application/json")) return await response.json();
    // Radloom refuses in plain text. Anything else is a proxy or a restart, and passes.
    if (response.status < 500 && type.startsWith("text/plain")) return { refused: await response.text() };
  } catch {
    // The connection failed or timed out.
  }
  return { retry: "offline" };
}
