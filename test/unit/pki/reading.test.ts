import { createHash, X509Certificate } from "node:crypto";
import { expect } from "chai";
import fc from "fast-check";
import * as pki from "../../../src/pki/index.ts";
import { authority, certificate, days, encodeKey, newKey, now, quotes, rsaKey } from "./fixtures.ts";

const ca = await authority("ca");
const rsa = await authority("rsa", { key: rsaKey });
const leaf = await certificate("leaf", { issuer: ca, dns: ["a.example"] });

describe("reading PEM", () => {
  const pasted = {
    CRLF: (pem) => pem.replaceAll("\n", "\r\n"),
    "CR alone": (pem) => pem.replaceAll("\n", "\r"),
    indentation: (pem) => pem.replace(/^/gm, "\t  "),
    "a literal \\n": (pem) => pem.replaceAll("\n", "\\n"),
    "a literal \\r\\n in quotes": (pem) => JSON.stringify(pem.replaceAll("\n", "\r\n")),
    "a twice escaped \\n": (pem) => pem.replaceAll("\n", "\\\\n"),
    "spaces for line ends": (pem) => pem.replaceAll("\n", " "),
    "no line ends": (pem) => pem.replaceAll("\n", ""),
    "a label folded by YAML": (pem) => pem.replace("BEGIN ", "BEGIN\n  "),
    "blank lines": (pem) => pem.replaceAll("\n", "\n\n"),
    "no-break spaces": (pem) => pem.replaceAll("\n", "\u00a0\n"),
    "surrounding text": (pem) => `Bag Attributes\n  subject=CN = x\n${pem}\nRegards`,
    "base64 of it": (pem) => btoa(pem),
    "wrapped base64 of it": (pem) => btoa(pem).replace(/.{76}/g, "$&\n"),
    "a byte order mark": (pem) => `\uFEFF${pem}`,
  };
  for (const [name, paste] of Object.entries(pasted)) {
    it(`gives the same clean pair with ${name}`, () => {
      const chain = leaf.crt + ca.crt;
      expect(pki.normalisePair({ crt: paste(chain), key: paste(leaf.key) })).to.eql({ crt: chain, key: leaf.key });
    });
  }

  for (const [pair, type] of [
    [rsa, "pkcs1"],
    [rsa, "pkcs8"],
    [ca, "sec1"],
    [ca, "pkcs8"],
  ]) {
    it(`keeps an ${pair === rsa ? "RSA" : "ECDSA"} key in ${type}`, () => {
      const given = { crt: pair.crt, key: encodeKey(pair.key, type) };
      expect(pki.normalisePair(given)).to.eql(given);
    });
  }

  it("takes each half from a file that holds both, and never leaves the key among the certificates", () => {
    const both = `-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n${leaf.key}${leaf.crt}`;
    expect(pki.normalisePair({ crt: both, key: both })).to.eql(leaf);
    expect(pki.bundleOf(both)).to.equal(leaf.crt);
  });

  it("puts the key's certificate first", () => {
    expect(pki.normalisePair({ crt: ca.crt + leaf.crt, key: leaf.key }).crt).to.equal(leaf.crt + ca.crt);
  });

  const encrypted = { cipher: "aes-128-cbc", passphrase: "p" };
  const block = (label, body = "AAAA") => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
  const withTrailer = Buffer.concat([new X509Certificate(ca.crt).raw, Buffer.of(0, 0)]).toString("base64");
  const refused = [
    ["an empty text", { crt: " \n" }, "is empty"],
    ["a file name", { crt: "/etc/ca.crt" }, "no -----BEGIN line"],
    ["a text that was cut off", { crt: ca.crt.slice(0, 200) }, "block 1 has no END line"],
    ["a bundle whose second half was cut off", { crt: ca.crt + rsa.crt.slice(0, 200) }, "block 2 has no END line"],
    ["a lost first line", { crt: ca.crt.slice(10) }, "has no BEGIN line"],
    ["an ellipsis", { crt: block("CERTIFICATE", "MIIB...") }, "is not base64"],
    ["a damaged certificate in a bundle", { crt: ca.crt + block("CERTIFICATE") }, "certificate 2 is damaged"],
    ["bytes after a certificate", { crt: block("CERTIFICATE", withTrailer) }, "is damaged"],
    ["a key for a certificate", { crt: ca.key }, "a private key where a certificate is expected"],
    ["a signing request", { crt: block("CERTIFICATE REQUEST") }, "a signing request"],
    ["a certificate for a key", { key: ca.crt }, "a certificate but no private key"],
    ["two keys of which only the second fits", { key: leaf.key + ca.key }, "does not belong"],
    ["an encrypted PKCS#8 key", { key: encodeKey(ca.key, "pkcs8", encrypted) }, "is encrypted"],
    ["an encrypted PKCS#1 key", { key: encodeKey(rsaKey, "pkcs1", encrypted) }, "is encrypted"],
    ["an OpenSSH key", { key: block("OPENSSH PRIVATE KEY") }, "not in PKCS#1, PKCS#8 or SEC1"],
    ["an Ed448 key", { key: newKey("ed448", {}) }, "neither RSA"],
    [
      "a curve given by its parameters",
      { key: newKey("ec", { namedCurve: "P-256", paramEncoding: "explicit" }) },
      "named curve",
    ],
    ["a curve that Go lacks", { key: newKey("ec", { namedCurve: "secp256k1" }) }, "neither RSA"],
    ["a foreign key", { key: leaf.key }, "does not belong"],
    ["a foreign key of another kind", { key: rsaKey }, "does not belong"],
    ["a huge text", { crt: "A".repeat(5_000_000) }, "larger than"],
  ];
  for (const [name, change, reason] of refused) {
    it(`refuses ${name}`, () => {
      expect(() => pki.normalisePair({ ...ca, ...change })).to.throw(pki.PkiError, reason);
    });
  }

  it("refuses a key whose private half no longer fits its public half", () => {
    const der = Buffer.from(encodeKey(ca.key, "sec1").replace(/-----.*-----/g, ""), "base64");
    der[20] ^= 1;
    expect(() => pki.normaliseKey(block("EC PRIVATE KEY", der.toString("base64")))).to.throw("is damaged");
  });

  it("answers mutated PEM with a result or a PkiError that quotes no key", () => {
    const text = fc.oneof(fc.constantFrom("", "-----", "\n", "A", "/", "=", "\\n"), fc.string({ maxLength: 4 }));
    const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 1, 1, 4, 70), text), { minLength: 1, maxLength: 3 });
    const flips = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
    const inText = edits.map(
      (all) => (pem) =>
        all.reduce(
          (each, [at, cut, put]) => each.slice(0, at % pem.length) + put + each.slice((at % pem.length) + cut),
          pem,
        ),
    );
    const inBytes = flips.map(
      (all) => (pem) =>
        pem.replace(/(?<=-\n)[^-]+/, (body) => {
          const der = Buffer.from(body, "base64");
          for (const [at, value] of all) der[at % der.length] = value;
          return der.toString("base64");
        }),
    );
    const pairs = [ca, leaf, { ...ca, key: encodeKey(ca.key, "sec1") }, { ...rsa, key: encodeKey(rsaKey, "pkcs1") }];
    const spec = { commonName: "leaf", usages: ["serverAuth"], validityMs: 1 };
    const property = (pair, part, mutate) => {
      const given = { ...pair, [part]: mutate(pair[part]) };
      const results = [
        () => pki.normalisePair(given),
        () => pki.authorityProblems(given.crt, { now, signs: true }),
        () => pki.leafProblems(given.crt, { usage: "serverAuth", ca: ca.crt, names: ["a.example", "::1"], now }),
        () => pki.leafProblems(leaf.crt, { usage: "serverAuth", ca: given.crt, now }),
      ].map(pki.attempt);
      const said = [...results.flat(), pki.reissueReason(given, spec, ca, now)].map((each) => each?.message).join();
      expect(quotes(said, pair.key)).to.equal(false);
    };
    const cases = [fc.constantFrom(...pairs), fc.constantFrom("crt", "key"), fc.oneof(inText, inBytes)];
    fc.assert(fc.property(...cases, property), { seed: 4, numRuns: Number(process.env.FUZZ_RUNS ?? 400) });
  }).timeout(600_000);
});

describe("facts about a certificate", () => {
  it("fingerprints the first certificate with SHA-256", () => {
    const expected = createHash("sha256").update(new X509Certificate(leaf.crt).raw).digest("hex");
    expect(pki.fingerprint(leaf.crt + ca.crt)).to.equal(expected);
  });

  it("is due after 80% of its life", async () => {
    expect(pki.renewAt((await certificate("a", { from: 0, to: 100 })).crt)).to.eql(days(80));
  });

  it("joins bundles in order, without duplicates", () => {
    const again = ca.crt.replaceAll("\n", "\r\n");
    expect(pki.bundleOf(ca.crt, undefined, "", rsa.crt + again)).to.equal(ca.crt + rsa.crt);
  });
});
