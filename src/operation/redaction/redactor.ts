export const MASK = "***";

const SHORTEST_SECRET = 4;
/** Keys under which a Secret holds names, addresses and programs. Masking those would garble every message. */
const PUBLIC_KEYS =
  /^(namespace|format|username|user|auth_type|hostname|url|region|insecure_skip_verify|recipients|.*\.(crt|mjs))$/;
/** A key, a token or a line of PEM inside a larger document. */
const KEY_LIKE = /[A-Za-z0-9+/_=.-]{24,}/g;
/** A state names snapshots, and their names look like keys. */
const SNAPSHOT_NAME = /\.db(\.gz\.age)?$/;
/** A password in a URL, as in a proxy variable. The inputs may not contain it in its live or escaped form. */
const URL_PASSWORD = /(:\/\/[^\s/:]{0,256}:)[^\s/]{1,1024}@/g;

/** Whether the `data` of this kind holds secret values in base64. Gardener's InternalSecret has a Secret's fields. */
export function isSecretKind(kind: string): boolean {
  return kind === "Secret" || kind === "InternalSecret";
}

function isKey(part: string): boolean {
  return /[A-Z]/.test(part) && /[a-z]/.test(part) && /\d/.test(part) && !SNAPSHOT_NAME.test(part);
}

/** Whether the whole text is one long random word, as tokens and encoded archives are. */
export function looksLikeKey(text: string): boolean {
  return text.match(KEY_LIKE)?.[0] === text.trim() && isKey(text);
}

function spellings(value: string): string[] {
  const parts = value.match(KEY_LIKE)?.filter(isKey);
  const whole = value.trim();
  if (whole.length < SHORTEST_SECRET || whole === "true" || whole === "false") return [];
  const encoded = [
    Buffer.from(value).toString("base64"),
    JSON.stringify(whole).slice(1, -1),
    encodeURIComponent(whole.replace(/\p{Cs}/gu, "")),
  ];
  return [whole, ...encoded, ...(parts ?? [])];
}

function maskAll(text: string, secret: string): string {
  if (!text.includes(secret)) return text;
  if (secret.length >= 12) return text.replaceAll(secret, MASK);
  // A short secret is masked only where it is a whole word.
  const escaped = secret.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return text.replace(new RegExp(`(?<![A-Za-z0-9])${escaped}(?![A-Za-z0-9])`, "g"), MASK);
}

/**
 * Our own messages quote no secret, but a server's refusal or a pod's log may.
 * This removes every secret value that the run has seen from such text.
 */
export class Redactor {
  readonly #texts = new Set<string>();
  readonly #encoded = new Set<string>();

  add(texts: Iterable<string>): void {
    for (const text of texts) this.#texts.add(text);
  }

  /** Learns the values of a Secret, or of any object that is `sensitive`. */
  addObject(object: { kind: string }, sensitive = false): void {
    const isSecret = isSecretKind(object.kind);
    if (!isSecret && !sensitive) return;
    for (const [key, value] of Object.entries((object as { data?: Record<string, string> }).data ?? {})) {
      if (!PUBLIC_KEYS.test(key) && typeof value === "string") (isSecret ? this.#encoded : this.#texts).add(value);
    }
  }

  /** A function that masks all that is known now. */
  masker(): (text: string) => string {
    const decoded = [...this.#encoded].map((value) => Buffer.from(value, "base64").toString());
    const secrets = [...new Set([...this.#texts, ...decoded].flatMap(spellings))].filter((secret) => secret !== "");
    secrets.sort((a, b) => b.length - a.length);
    return (text) => secrets.reduce(maskAll, text).replace(URL_PASSWORD, `$1${MASK}@`);
  }

  redact(text: string): string {
    return this.masker()(text);
  }
}
