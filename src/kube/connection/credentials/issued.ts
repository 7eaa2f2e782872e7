/** What an exec plugin or an auth provider gives. */
export interface Issued {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

/** Shows the user what a plugin has to say, such as where to log in. */
export type Tell = (text: string) => void;

export type Issuer = (tell: Tell) => Promise<Issued>;

/** A credential that names no expiry may still have one, and `watch` runs for months. */
const UNDATED_LIFE_MS = 5 * 60_000;
const RENEW_AHEAD_MS = 10_000;
/** If a replacement is refused too, more of them would be; and each may ask a person to log in. */
const PAUSE_AFTER_REFUSAL_MS = 30_000;

/** Keeps an issuer's answer until it expires or the server refuses it. Concurrent requests share one. */
export class KeptCredential {
  readonly #issue: Issuer;
  #answer: Promise<Issued> | undefined;
  #current: Issued | undefined;
  #renewAt = Infinity;
  #refusedAt = -Infinity;

  constructor(issue: Issuer) {
    this.#issue = issue;
  }

  get(tell: Tell): Promise<Issued> {
    if (this.#answer && Date.now() < this.#renewAt) return this.#answer;
    this.#renewAt = Infinity;
    this.#current = undefined;
    this.#answer = this.#issue(tell);
    this.#answer.then(
      (issued) => {
        const life = Date.parse(issued.expirationTimestamp ?? "") - Date.now();
        const keptMs = Number.isNaN(life) ? UNDATED_LIFE_MS : Math.max(life - RENEW_AHEAD_MS, life / 2);
        this.#renewAt = Date.now() + keptMs;
        this.#current = issued;
      },
      () => (this.#answer = undefined),
    );
    return this.#answer;
  }

  /** Takes note of the server's verdict on what `get` gave. */
  judged(issued: Issued, accepted: boolean): void {
    if (issued !== this.#current) return;
    if (accepted) this.#refusedAt = -Infinity;
    else if (performance.now() - this.#refusedAt > PAUSE_AFTER_REFUSAL_MS) {
      this.#refusedAt = performance.now();
      this.#answer = undefined;
    }
  }
}
