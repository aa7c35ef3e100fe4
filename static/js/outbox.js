// Changes wait here, in order, until the server has acknowledged them.
//
// They are also kept in the browser's storage, so that closing the tab or being signed out loses none: the
// next linking or coding page sends them. Each has a token, so sending one twice does no harm.

import { csrfToken } from "./page.js";

const RETRY_MS = [300, 1000, 2000, 4000];
const TIMEOUT_MS = 20000;
// Free text may quote the report, and so is never written to the browser's storage.
const KEPT_KINDS = ["link", "choose", "submit", "reopen"];

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function storage(use) {
  try {
    return use(localStorage);
  } catch {
    // Storage is forbidden or full. The change is still sent, and leaving the page still warns.
    return undefined;
  }
}

export class Outbox extends EventTarget {
  #reader;
  #prefix;
  #sending = false;
  #clock = 0;
  /** Entries are {key, url, label, change, inherited}. */
  waiting = [];

  constructor(reader) {
    super();
    this.#reader = reader;
    this.#prefix = `radloom:${reader}:`;
  }

  /** Take up what earlier pages could not send. */
  inherit() {
    const keys = storage((stored) => Object.keys(stored).filter((key) => key.startsWith(this.#prefix))) ?? [];
    for (const key of keys.sort()) {
      const entry = storage((stored) => JSON.parse(stored.getItem(key)));
      if (entry) this.waiting.push({ ...entry, key, inherited: true });
    }
    this.#send();
  }

  add(url, label, change) {
    const token = crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.#clock = Math.max(Date.now(), this.#clock + 1);
    const entry = { url, label, change: { ...change, token } };
    const key = `${this.#prefix}${this.#clock}:${token}`;
    if (KEPT_KINDS.includes(change.kind)) storage((stored) => stored.setItem(key, JSON.stringify(entry)));
    this.waiting.push({ ...entry, key });
    this.#send();
  }

  #tell(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }

  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    let failures = 0;
    while (this.waiting.length) {
      if (!failures) this.#tell("status", "saving");
      const entry = this.waiting[0];
      const reply = await post(entry.url, this.#reader, entry.change);
      if (reply.retry) {
        this.#tell("status", reply.retry);
        await pause(RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]);
        continue;
      }
      failures = 0;
      this.waiting.shift();
      storage((stored) => stored.removeItem(entry.key));
      this.#tell("reply", { entry, reply });
    }
    this.#sending = false;
    this.#tell("status", "saved");
  }
}

/** The server's reply, or {retry} with the reason why there was none. */
export async function post(url, reader, change) {
  try {
    const response = await fetch(url, {
      method: "POST",
      body: JSON.stringify(change),
      headers: {
        Accept: "application/json",
        "Content-Type": "application/json",
        "X-CSRFToken": csrfToken(),
        "X-Reader": reader,
      },
      keepalive: true,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const type = response.headers.get("Content-Type") ?? "";
    if (response.status === 401) return { retry: "signed-out" };
    if (response.status < 500 && type.startsWith("application/json")) return await response.json();
    // Radloom refuses in plain text. Anything else is a proxy or a restart, and passes.
    if (response.status < 500 && type.startsWith("text/plain")) return { refused: await response.text() };
  } catch {
    // The connection failed or timed out.
  }
  return { retry: "offline" };
}
