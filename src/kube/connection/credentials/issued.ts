/** The credential that an exec plugin or an auth provider returns. */
export interface Issued {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

/** Shows a plugin's message to the user, such as where to log in. */
export type PluginOutput = (text: string) => void;

export type Issuer = (onOutput: PluginOutput) => Promise<Issued>;

/** A credential without an expiry time may still expire, and `watch` runs for months. */
const UNDATED_LIFE_MS = 5 * 60_000;
const RENEW_AHEAD_MS = 10_000;
/**
 * If a new credential is rejected too, asking again at once would not help, and each attempt may prompt for a login.
 */
const PAUSE_AFTER_REFUSAL_MS = 30_000;

/**
 * Caches an issuer's credential until it expires or the server rejects it. Concurrent requests share the credential.
 */
export class CachedCredential {
  readonly #issue: Issuer;
  #answer: Promise<Issued> | undefined;
  #current: Issued | undefined;
  #renewAt = Infinity;
  #refusedAt = -Infinity;

  constructor(issue: Issuer) {
    this.#issue = issue;
  }

  get(onOutput: PluginOutput): Promise<Issued> {
    if (this.#answer && Date.now() < this.#renewAt) return this.#answer;
    this.#renewAt = Infinity;
    this.#current = undefined;
    this.#answer = this.#issue(onOutput);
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

  /** Records whether the server accepted the credential that `get` returned. */
  recordResult(issued: Issued, accepted: boolean): void {
    if (issued !== this.#current) return;
    if (accepted) this.#refusedAt = -Infinity;
    else if (performance.now() - this.#refusedAt > PAUSE_AFTER_REFUSAL_MS) {
      this.#refusedAt = performance.now();
      this.#answer = undefined;
    }
  }
}
