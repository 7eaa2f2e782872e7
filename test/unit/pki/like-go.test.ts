// What Go's crypto/tls and crypto/x509 make of certificates and keys.
import { expect } from "chai";
import * as pki from "../../../src/pki/index.ts";
import { asVersion1, authority, certificate, DAY, encodeKey, nameConstraint, newKey, now, rsaKey } from "./fixtures.ts";

const root = await authority("root");
const NAME = "api.garden.svc";
const spec = { commonName: NAME, usages: ["serverAuth"], dnsNames: [NAME], validityMs: DAY };
const messages = (crt, ca, names = [NAME]) =>
  pki.leafProblems(crt, { usage: "serverAuth", ca, names, now }).map(({ message }) => message);

describe("a private key", () => {
  const relabel = (pem, label) => pem.replace(/(BEGIN|END) [A-Z ]+/g, `$1 ${label}`);
  const sec1 = encodeKey(root.key, "sec1");
  const block = (label, body) => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
  for (const [form, text, clean] of [
    ["PKCS#8 under the label of PKCS#1", relabel(rsaKey, "RSA PRIVATE KEY"), rsaKey],
    [
      "PKCS#1 under the label of PKCS#8",
      relabel(encodeKey(rsaKey, "pkcs1"), "PRIVATE KEY"),
      encodeKey(rsaKey, "pkcs1"),
    ],
    ["SEC1 under the label ECDSA", relabel(sec1, "ECDSA PRIVATE KEY"), sec1],
    ["the first of two", root.key + rsaKey, root.key],
    ["a block with headers", root.key.replace("\n", "\nComment: made in 2027\n\n"), root.key],
    ["a block after its curve's", block("EC PARAMETERS", "BggqhkjOPQMBBw==") + sec1, sec1],
    ["a block beside one that is not base64", block("PGP SIGNATURE", "abc\n=x.y") + root.key, root.key],
  ]) {
    it(`is read as ${form}`, () => expect(pki.normaliseKey(text)).to.equal(clean));
  }

  it("may be Ed25519 for TLS, but not for tokens", () => {
    const key = newKey("ed25519", {});
    expect(pki.normaliseKey(key)).to.equal(key);
    expect(() => pki.normaliseSigningKey(key)).to.throw("tokens need RSA or ECDSA");
  });
});

describe("a CA", () => {
  for (const [form, make] of [
    ["with an Ed25519 key", () => authority("a", { key: newKey("ed25519", {}) })],
    ["of version 1", async () => asVersion1(root)],
    ["that signed itself with SHA-1", () => authority("a", { hash: "SHA-1" })],
    ["that excludes only the names below ours", () => authority("a", { more: [nameConstraint(0xa1, `.${NAME}`)] })],
    ["that permits our name in capitals", () => authority("a", { more: [nameConstraint(0xa0, NAME.toUpperCase())] })],
  ]) {
    it(`signs ${form}`, async () => {
      const ca = await make();
      expect(messages((await pki.issueLeaf(spec, ca, now)).crt, ca.crt)).to.eql([]);
    });
  }

  for (const [tag, address, barred] of [
    [0xa0, "10.15.0.1", false],
    [0xa0, "::ffff:10.0.0.1", false],
    [0xa0, "10.16.0.1", true],
    [0xa0, "fd00::1", true],
    [0xa1, "10.15.0.1", true],
    [0xa1, "fd00::1", false],
  ]) {
    it(`that ${tag === 0xa0 ? "permits" : "excludes"} 10.0.0.0/12 ${barred ? "refuses" : "signs"} ${address}`, async () => {
      const ca = await authority("a", { more: [nameConstraint(tag, [10, 0, 0, 0, 255, 240, 0, 0])] });
      const outcome = await pki.issueLeaf({ ...spec, ipAddresses: [address] }, ca, now).catch((error) => error);
      if (barred) expect(outcome.message).to.include(`forbid ${address}`);
      else expect(messages(outcome.crt, ca.crt, [address])).to.eql([]);
    });
  }

  it("does not vouch for a leaf through an intermediate that is signed with SHA-1, unless that one is trusted", async () => {
    const issuer = await authority("between", { issuer: root, hash: "SHA-1" });
    const { crt } = await certificate("a", { issuer, dns: [NAME] });
    expect(messages(crt + issuer.crt, root.crt).join()).to.include("a CA in its chain is signed with SHA-1");
    expect(messages(crt, issuer.crt)).to.eql([]);
  });
});

describe("a leaf", () => {
  it("that the bundle holds is trusted, whatever signed it", async () => {
    const { crt } = await certificate("a", { issuer: root, dns: [NAME], hash: "SHA-1" });
    expect(messages(crt, crt)).to.eql([]);
    expect(pki.authorityProblems(crt, { signs: false, pins: true })).to.eql([]);
    expect(pki.authorityProblems(crt, { signs: true, pins: true })).to.have.length(1);
  });

  it("covers a name or an address in any spelling", async () => {
    const { crt } = await pki.issueLeaf({ ...spec, ipAddresses: ["10.0.0.1", "fd00::a"] }, root, now);
    expect(messages(crt, root.crt, ["API.Garden.svc.", "::ffff:a00:1", "FD00:0:0::000A"])).to.eql([]);
    expect(messages(crt, root.crt, ["fd00::b"]).join()).to.include("lack fd00::b");
  });
});

describe("a bundle", () => {
  it("lasts as long as its best CA, in any order, and not as long as a root above that", async () => {
    const old = await authority("old", { from: -9, to: -1 });
    const below = await authority("below", { issuer: root, to: 50 });
    for (const bundle of [
      [old, below, root],
      [root, below, old],
    ]) {
      expect(pki.longestLastingCA(bundle.map(({ crt }) => crt).join(""))).to.equal(below.crt);
    }
  });
});
