// Reads the few fields of a certificate that node:crypto does not show, such as its name constraints.
// Every run reads certificates, and the library that writes ours takes fifteen times as long to read one.

/** One DER element. */
export interface Element {
  tag: number;
  /** With tag and length. */
  raw: Buffer;
  content: Buffer;
}

/** The elements that follow each other in `bytes`. Throws a RangeError if they do not fill it exactly. */
function elements(bytes: Buffer | undefined): Element[] {
  const found: Element[] = [];
  for (let at = 0; bytes && at < bytes.length;) {
    const first = bytes.readUInt8(at + 1);
    const lengthBytes = first < 0x80 ? 0 : first & 0x7f;
    const start = at + 2 + lengthBytes;
    const end = start + (first < 0x80 ? first : bytes.readUIntBE(at + 2, lengthBytes));
    if (end > bytes.length) throw new RangeError("truncated DER");
    found.push({ tag: bytes.readUInt8(at), raw: bytes.subarray(at, end), content: bytes.subarray(start, end) });
    at = end;
  }
  return found;
}

/** The elements inside the SEQUENCE or SET that `bytes` holds. */
export function members(bytes: Buffer | undefined): Element[] {
  return elements(elements(bytes)[0]?.content);
}

export interface RawFields {
  /** Version 1 has no extensions, and so cannot say whether it is a CA. */
  isVersion1: boolean;
  issuer: Buffer;
  subject: Buffer;
  /** The signature algorithm's identifier, in hex. */
  signatureAlgorithm: string;
  keyId: Buffer | undefined;
  dnsNames: string[];
  ipAddresses: string[];
  /** How many intermediate CAs may follow below this CA. */
  maxPathLength: number | undefined;
  permitted: NameConstraints;
  excluded: NameConstraints;
}

export interface NameConstraints {
  domains: string[];
  ranges: { address: string; prefix: number }[];
}

const EXTENSION = { keyId: "551d0e", altNames: "551d11", basicConstraints: "551d13", nameConstraints: "551d1e" };
export const TAG = {
  integer: 0x02,
  octets: 0x04,
  identifier: 0x06,
  sequence: 0x30,
  dns: 0x82,
  ip: 0x87,
  version: 0xa0,
  permitted: 0xa0,
  excluded: 0xa1,
  extensions: 0xa3,
};

export function rawFields(certificate: Buffer): RawFields {
  const fields = elements(members(certificate)[0]?.content);
  const body = fields.filter(({ tag }) => tag !== TAG.version);
  const [, algorithm, issuer, , subject] = body;
  if (!issuer || !subject) throw new RangeError("not a certificate");

  const extensions = new Map(
    members(body.find(({ tag }) => tag === TAG.extensions)?.content).map(({ content }) => {
      const parts = elements(content);
      return [parts[0]?.content.toString("hex"), parts.at(-1)?.content];
    }),
  );
  const contents = (list: Element[], wanted: number) => list.filter(({ tag }) => tag === wanted).map((e) => e.content);
  const altNames = members(extensions.get(EXTENSION.altNames));
  const constraints = (subtrees: number): NameConstraints => {
    const names = contents(members(extensions.get(EXTENSION.nameConstraints)), subtrees)
      .flatMap(elements)
      .flatMap(({ content }) => elements(content).slice(0, 1));
    return { domains: contents(names, TAG.dns).map(String), ranges: contents(names, TAG.ip).map(rangeOf) };
  };

  return {
    isVersion1: body.length === fields.length,
    issuer: issuer.raw,
    subject: subject.raw,
    signatureAlgorithm: elements(algorithm?.content)[0]?.content.toString("hex") ?? "",
    keyId: elements(extensions.get(EXTENSION.keyId))[0]?.content,
    dnsNames: contents(altNames, TAG.dns).map(String),
    ipAddresses: contents(altNames, TAG.ip).map(formatAddress),
    maxPathLength: contents(members(extensions.get(EXTENSION.basicConstraints)), TAG.integer)[0]?.reduce(
      (value, byte) => value * 256 + byte,
      0,
    ),
    permitted: constraints(TAG.permitted),
    excluded: constraints(TAG.excluded),
  };
}

function formatAddress(bytes: Buffer): string {
  return bytes.length === 4 ? bytes.join(".") : (bytes.toString("hex").match(/.{1,4}/g) ?? []).join(":");
}

/** Reads an IP range, which is encoded as an address followed by its mask. */
function rangeOf(bytes: Buffer): NameConstraints["ranges"][number] {
  if (bytes.length !== 8 && bytes.length !== 32) throw new RangeError("not an address range");
  const mask = [...bytes.subarray(bytes.length / 2)].map((byte) => byte.toString(2)).join("");
  return { address: formatAddress(bytes.subarray(0, bytes.length / 2)), prefix: mask.replaceAll("0", "").length };
}
