// What the browser keeps for the person signed in: changes not yet sent, and those that were refused.
//
// Typed words may quote a report, so they are kept only encrypted. The key comes with each page and is never
// stored. Browsers encrypt only over HTTPS and on the server's own machine; elsewhere words stay in their window.

const { reader, seal: secret } = document.body.dataset;

/** Entries by name, in the browser's storage. Where that is forbidden or full, they last as long as the page. */
export class Shelf {
  #prefix;
  #unstored = new Map();

  constructor(name) {
    this.#prefix = `${name}:${reader}:`;
  }

  /** Says whether the entry will outlast the page. */
  put(name, entry) {
    try {
      localStorage.setItem(this.#prefix + name, JSON.stringify(entry));
      return true;
    } catch {
      this.#unstored.set(name, entry);
      return false;
    }
  }

  get(name) {
    return this.#unstored.get(name) ?? stored((storage) => JSON.parse(storage.getItem(this.#prefix + name)));
  }

  remove(name) {
    this.#unstored.delete(name);
    stored((storage) => storage.removeItem(this.#prefix + name));
  }

  /** In the order of their names, each with its `name`. */
  all() {
    const keys = stored(Object.keys)?.filter((key) => key.startsWith(this.#prefix)) ?? [];
    const names = [...keys.map((key) => key.slice(this.#prefix.length)), ...this.#unstored.keys()];
    return names.sort().flatMap((name) => (this.get(name) ? [{ ...this.get(name), name }] : []));
  }
}

function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export const canSeal = Boolean(crypto.subtle);

async function key() {
  const bytes = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(secret));
  return crypto.subtle.importKey("raw", bytes, "AES-GCM", false, ["encrypt", "decrypt"]);
}

export async function seal(words) {
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const data = await crypto.subtle.encrypt(
    { name: "AES-GCM", iv },
    await key(),
    new TextEncoder().encode(JSON.stringify(words)),
  );
  return { iv: [...iv], data: [...new Uint8Array(data)] };
}

/** The words, or null if they were never sealed or the server's key has changed since. */
export async function unseal(sealed) {
  try {
    const data = await crypto.subtle.decrypt(
      { name: "AES-GCM", iv: new Uint8Array(sealed.iv) },
      await key(),
      new Uint8Array(sealed.data),
    );
    return JSON.parse(new TextDecoder().decode(data));
  } catch {
    return null;
  }
}
