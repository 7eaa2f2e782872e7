/** Such as `299 - "text"`. Node joins several of them with commas. */
const WARNING = /(\d{3}) \S+ "((?:[^"\\]|\\.)*)"/g;

/** The aggregation layer needs the Endpoints that we write, so the user could do nothing about this one. */
const OUR_OWN_CHOICE = /^v1 Endpoints is deprecated/;

/** The texts of a `Warning` header that come from an API server, and not from a cache. */
function parseWarnings(header: string | undefined): string[] {
  if (!header) return [];
  return [...Buffer.from(header, "latin1").toString().matchAll(WARNING)].flatMap(([, code, text]) =>
    code === "299" && text ? [text.replace(/\\(.)/g, "$1")] : [],
  );
}

/** Lets each warning of one server through once. */
export class Warnings {
  readonly #seen = new Set<string>();

  /** A warning about a write is new for each object. One that a read has brought is about no single object. */
  unseen(header: string | undefined, written: string | undefined): string[] {
    return parseWarnings(header).filter((text) => {
      const key = written === undefined ? text : `${written}\n${text}`;
      if (this.#seen.has(text) || this.#seen.has(key) || OUR_OWN_CHOICE.test(text)) return false;
      this.#seen.add(key);
      return true;
    });
  }
}
