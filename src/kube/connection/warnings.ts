/** Such as `299 - "text"`. Node joins several of them with commas. */
const WARNING = /(\d{3}) \S+ "((?:[^"\\]|\\.)*)"/g;

/** The aggregation layer needs the Endpoints that we write, so the user can do nothing about this warning. */
const ENDPOINTS_DEPRECATION = /^v1 Endpoints is deprecated/;

/** The texts of a `Warning` header that come from an API server, and not from a cache. */
function parseWarnings(header: string | undefined): string[] {
  if (!header) return [];
  return [...Buffer.from(header, "latin1").toString().matchAll(WARNING)].flatMap(([, code, text]) =>
    code === "299" && text ? [text.replace(/\\(.)/g, "$1")] : [],
  );
}

/** Filters one server's warnings, so that each is shown only once. */
export class Warnings {
  readonly #seen = new Set<string>();

  /**
   * A warning about a write is shown once for each object. A warning that came with a read is shown only once in all.
   */
  unseen(header: string | undefined, written: string | undefined): string[] {
    return parseWarnings(header).filter((text) => {
      const key = written === undefined ? text : `${written}\n${text}`;
      if (this.#seen.has(text) || this.#seen.has(key) || ENDPOINTS_DEPRECATION.test(text)) return false;
      this.#seen.add(key);
      return true;
    });
  }
}
