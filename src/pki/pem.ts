import { PkiError } from "./error.ts";

export interface PemBlock {
  label: string;
  der: Buffer;
}

const MAX_LENGTH = 4 * 1024 * 1024;
const MARKER = /-----(BEGIN|END)\s{1,80}([A-Z0-9][A-Z0-9\s]{0,120})-----/g;
const HEADER = /^[ \t]*[\w-]+:.*$/gm;
const BASE64 = /^[A-Za-z0-9+/]+={0,2}$/;

export const ENCRYPTED_KEY = "the private key is encrypted; decrypt it with `openssl pkey -in <file>`";

/**
 * Reads PEM blocks as people paste them: with any line ends or none, indented, with a literal `\n`, among other text,
 * or encoded in base64 once more. `der` is filled only for certificates and private keys.
 */
export function pemBlocks(text: string): PemBlock[] {
  if (text.length > MAX_LENGTH) throw new PkiError("is larger than 4 MiB");
  if (text.trim() === "") throw new PkiError("is empty");
  const plain = unwrap(text).replace(/\\{1,2}[nrt]/g, "\n");
  const blocks: PemBlock[] = [];
  let open: { label: string; start: number } | undefined;
  const broken = (fault: string) => new PkiError(`is not valid PEM: block ${blocks.length + 1} ${fault}`);

  for (const { 0: marker, 1: edge, 2: words = "", index } of plain.matchAll(MARKER)) {
    const label = words.trim().replace(/\s+/g, " ");
    if (edge === "BEGIN") {
      if (open) throw broken("has no END line");
      open = { label, start: index + marker.length };
      continue;
    }
    if (!open) throw broken("has no BEGIN line");
    if (open.label !== label) throw broken("begins and ends with different labels");
    const body = plain.slice(open.start, index);
    if (/Proc-Type:\s*4,\s*ENCRYPTED/.test(body)) {
      blocks.push({ label: "ENCRYPTED PRIVATE KEY", der: Buffer.alloc(0) });
    } else if (!/CERTIFICATE$|PRIVATE KEY$/.test(label)) {
      blocks.push({ label, der: Buffer.alloc(0) });
    } else {
      const base64 = body.replace(HEADER, "").replace(/\s+/g, "");
      if (!BASE64.test(base64)) throw broken("is not base64");
      blocks.push({ label, der: Buffer.from(base64, "base64") });
    }
    open = undefined;
  }
  if (open) throw broken("has no END line; was the text cut off?");
  if (blocks.length === 0) throw new PkiError("is not PEM: it has no -----BEGIN line");
  return blocks;
}

function unwrap(text: string): string {
  const compact = text.replace(/\s+/g, "");
  return BASE64.test(compact) ? Buffer.from(compact, "base64").toString() : text;
}

export function formatPem({ label, der }: PemBlock): string {
  const lines = der.toString("base64").match(/.{1,64}/g) ?? [];
  return `-----BEGIN ${label}-----\n${lines.join("\n")}\n-----END ${label}-----\n`;
}

/** The certificates of all the texts, in order and each once, as clean PEM. Absent and blank texts are skipped. */
export function bundleOf(...texts: (string | undefined)[]): string {
  const blocks = texts.flatMap((text) => (text?.trim() ? pemBlocks(text) : []));
  return [...new Set(blocks.filter(({ label }) => label === "CERTIFICATE").map(formatPem))].join("");
}
