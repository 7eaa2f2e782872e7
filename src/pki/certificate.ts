import { X509Certificate, createHash, type KeyObject } from "node:crypto";
import { rawFields, type RawFields } from "./der.ts";
import { PkiError } from "./error.ts";
import { memoised } from "./memo.ts";
import { formatPem, pemBlocks } from "./pem.ts";

export type Usage = "serverAuth" | "clientAuth";

/** The share of its life after which a certificate or token is renewed. */
export const RENEWAL_POINT = 0.8;

export const USAGE_IDS: Record<Usage, string> = { serverAuth: "1.3.6.1.5.5.7.3.1", clientAuth: "1.3.6.1.5.5.7.3.2" };

export interface Certificate extends RawFields {
  /** Only this certificate, without the rest of its chain or bundle. */
  pem: string;
  x509: X509Certificate;
  publicKey: KeyObject;
  commonName: string | undefined;
  organizations: string[];
  /** Whether it may sign certificates. */
  isCA: boolean;
  /** Identifiers of its extended key usages. Undefined means any. */
  extendedUsages: readonly string[] | undefined;
  notBefore: Date;
  notAfter: Date;
}

const remembered = memoised(parseAll);

/** Every certificate in the text, in order. Other blocks, such as a key in the same file, are skipped. */
export function parseCertificates(text: string): [Certificate, ...Certificate[]] {
  return [...remembered(text)];
}

function parseAll(text: string): [Certificate, ...Certificate[]] {
  const blocks = pemBlocks(text);
  const [first, ...rest] = blocks.filter(({ label }) => label === "CERTIFICATE").map(({ der }, at) => parse(der, at));
  if (first) return [first, ...rest];
  const holds = (suffix: string) => blocks.some(({ label }) => label.endsWith(suffix));
  if (holds("PRIVATE KEY")) throw new PkiError("holds a private key where a certificate is expected");
  if (holds("REQUEST")) throw new PkiError("holds a signing request where a certificate is expected");
  throw new PkiError("holds no CERTIFICATE block");
}

/** The first certificate in the text: the leaf of a chain, or the signer of a CA pair. */
export function parseCertificate(text: string): Certificate {
  return parseCertificates(text)[0];
}

function parse(der: Buffer, index: number): Certificate {
  try {
    const x509 = new X509Certificate(der);
    const notBefore = new Date(x509.validFrom);
    const notAfter = new Date(x509.validTo);
    if (!x509.raw.equals(der) || Number.isNaN(+notBefore + +notAfter)) throw new RangeError("malformed certificate");
    const fields = rawFields(der);
    return {
      ...fields,
      pem: formatPem({ label: "CERTIFICATE", der }),
      x509,
      publicKey: x509.publicKey,
      commonName: subjectValues(x509, "CN").at(-1),
      organizations: subjectValues(x509, "O"),
      // Go accepts a self-issued version 1 certificate as a CA. Older versions of `openssl x509 -req -signkey` write
      // those.
      isCA: x509.ca || (fields.isVersion1 && isSelfIssued(fields)),
      extendedUsages: x509.keyUsage,
      notBefore,
      notAfter,
    };
  } catch (cause) {
    throw new PkiError(`certificate ${index + 1} is damaged: it is not valid X.509`, { cause });
  }
}

/** Node prints one attribute a line, escaped as in RFC 2253, and joins those of one set with ` + `. */
function subjectValues(x509: X509Certificate, attribute: string): string[] {
  const unescape = (_: string, code: string) => (code.length === 2 ? String.fromCharCode(parseInt(code, 16)) : code);
  return ((x509.subject as string | undefined) ?? "")
    .split(/\n| \+ /)
    .filter((part) => part.startsWith(`${attribute}=`))
    .map((part) => part.slice(attribute.length + 1).replace(/\\([0-9A-F]{2}|.)/g, unescape));
}

/** The text's certificates as clean PEM, each once. */
export function normaliseCertificates(text: string): string {
  return [...new Set(parseCertificates(text).map(({ pem }) => pem))].join("");
}

/** SHA-256 of the text's first certificate, in lower-case hex. */
export function fingerprint(text: string): string {
  return createHash("sha256").update(parseCertificate(text).x509.raw).digest("hex");
}

export function expiryOf(text: string): Date {
  return parseCertificate(text).notAfter;
}

/** When the text's first certificate has lived 80% of its life. */
export function renewAt(text: string): Date {
  const { notBefore, notAfter } = parseCertificate(text);
  return new Date(+notBefore + RENEWAL_POINT * (+notAfter - +notBefore));
}

export function allowsUsage({ extendedUsages }: Certificate, usage: Usage): boolean {
  const any = "2.5.29.37.0";
  return extendedUsages === undefined || extendedUsages.includes(USAGE_IDS[usage]) || extendedUsages.includes(any);
}

export function isSelfIssued({ issuer, subject }: RawFields): boolean {
  return issuer.equals(subject);
}
