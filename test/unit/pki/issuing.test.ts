import { createPrivateKey, X509Certificate } from "node:crypto";
import { expect } from "chai";
import * as pki from "../../../src/pki/index.ts";
import { DAY, authority, days, encodeKey, nameConstraint, newKey, now, rsaKey } from "./fixtures.ts";

const spec = {
  commonName: "#system:a, b + é\\",
  organizations: ["one", "two,three"],
  usages: ["serverAuth"],
  dnsNames: ["a.example", "a.example."],
  ipAddresses: ["10.0.0.1", "FD00:0::1"],
  validityMs: 100 * DAY,
};
const ca = await pki.issueAuthority({ commonName: "ca", validityMs: 1000 * DAY }, now);
const leaf = await pki.issueLeaf(spec, ca, now);

describe("issuing", () => {
  it("makes a P-256 CA that is valid from five minutes ago", () => {
    const made = new X509Certificate(ca.crt);
    expect(made).to.include({ ca: true, subject: "CN=ca", validFrom: "Dec 31 23:55:00 2029 GMT" });
    expect(made.publicKey.asymmetricKeyDetails.namedCurve).to.equal("prime256v1");
    expect(made.verify(made.publicKey)).to.equal(true);
  });

  it("makes a leaf with the subject, names and usage as given", () => {
    const made = new X509Certificate(leaf.crt);
    expect({ ...made.toLegacyObject().subject }).to.eql({ CN: spec.commonName, O: spec.organizations });
    expect(made.subjectAltName).to.equal(
      "DNS:a.example, DNS:a.example., IP Address:10.0.0.1, IP Address:FD00:0:0:0:0:0:0:1",
    );
    expect([made.ca, made.keyUsage, new Date(made.validTo)]).to.eql([false, ["1.3.6.1.5.5.7.3.1"], days(100)]);
  });

  const signers = {
    "RSA in PKCS#1": encodeKey(rsaKey, "pkcs1"),
    "RSA in PKCS#8": rsaKey,
    "P-256 in SEC1": encodeKey(newKey(), "sec1"),
    "P-384": newKey("ec", { namedCurve: "P-384" }),
    "P-521": newKey("ec", { namedCurve: "P-521" }),
  };
  for (const [name, key] of Object.entries(signers)) {
    it(`signs with a CA key of ${name}`, async () => {
      const signer = await authority("signer", { key });
      const made = new X509Certificate((await pki.issueLeaf(spec, signer, now)).crt);
      expect(made.verify(new X509Certificate(signer.crt).publicKey)).to.equal(true);
    });
  }

  it("copies the CA's name byte for byte, whatever its string types", async () => {
    const name = [
      { C: [{ printableString: "DE" }] },
      { O: [{ bmpString: "Größe" }] },
      { CN: [{ utf8String: "plain" }] },
    ];
    const signer = await authority(name);
    const { issuer } = pki.parseCertificate((await pki.issueLeaf(spec, signer, now)).crt);
    expect(new X509Certificate(signer.crt).raw.includes(issuer)).to.equal(true);
  });

  it("appends the intermediates, but neither the root nor strangers", async () => {
    const upper = await authority("upper", { issuer: ca });
    const lower = await authority("lower", { issuer: upper });
    const bundle = (await authority("stranger")).crt + ca.crt + upper.crt + lower.crt;
    const { crt } = await pki.issueLeaf(spec, { crt: bundle, key: lower.key }, now);
    expect(pki.parseCertificates(crt).map((each) => each.commonName)).to.eql([spec.commonName, "lower", "upper"]);
    expect(pki.isSignedBy(crt, ca.crt)).to.equal(true);
  });

  it("cuts a leaf to the CA's life, and then keeps it", async () => {
    const ending = await authority("ending", { to: 10 });
    const short = await pki.issueLeaf(spec, ending, now);
    expect(pki.expiryOf(short.crt)).to.eql(days(10));
    expect(pki.reissueReason(short, spec, ending, days(9.9))).to.equal(undefined);
    const extended = await authority("ending", { key: ending.key, to: 500 });
    expect(pki.reissueReason(short, spec, extended, days(9.9)).kind).to.equal("due");
  });

  const useless = [
    ["has expired", { from: -9, to: -1 }, "expired"],
    ["is none", { ca: false }, "not a CA"],
    ["may not sign the names", { more: [nameConstraint(0xa0, "other.example")] }, "name constraints"],
  ];
  for (const [name, options, reason] of useless) {
    it(`refuses a CA that ${name}`, async () => {
      const error = await pki.issueLeaf(spec, await authority("a", options), now).catch((thrown) => thrown);
      expect(error).to.be.instanceOf(pki.PkiError).with.property("message").that.contains(reason);
    });
  }

  it("makes RSA keys on request", async () => {
    const made = await pki.issueLeaf({ ...spec, keyAlgorithm: "RSA-2048" }, ca, now);
    expect(createPrivateKey(made.key).asymmetricKeyDetails.modulusLength).to.equal(2048);
    expect(pki.reissueReason(made, spec, ca, now)).to.equal(undefined);
  }).timeout(60_000);

  it("makes a new bare key each time", async () => {
    const one = await pki.generateKey();
    const other = await pki.generateKey();
    expect(pki.normaliseKey(one)).to.equal(one).and.not.equal(other);
  });
});

const namesake = await pki.issueAuthority({ commonName: "ca", validityMs: 1000 * DAY }, now);

describe("reissueReason", () => {
  const cases = [
    ["nothing changed", {}, undefined],
    [
      "names in another order and spelling",
      { spec: { dnsNames: ["A.example.", "a.example"], ipAddresses: ["fd00::1", "10.0.0.1"] } },
      undefined,
    ],
    ["another validity", { spec: { validityMs: DAY } }, undefined],
    ["79 of 100 days gone", { at: days(79) }, undefined],
    ["81 of 100 days gone", { at: days(81) }, "due"],
    ["an expired leaf", { at: days(101) }, "due"],
    ["a future leaf", { at: days(-1) }, "due"],
    ["no key", { leaf: { key: undefined } }, "missing"],
    ["garbage", { leaf: { crt: "garbage" } }, "unparsable"],
    ["a foreign key", { leaf: { key: ca.key } }, "foreign-key"],
    ["a new CA of the same name", { signer: namesake }, "signer"],
    ["a signer that is only second in the bundle", { signer: { crt: namesake.crt + ca.crt } }, "signer"],
    ["another common name", { spec: { commonName: "b" } }, "subject"],
    ["an organization less", { spec: { organizations: ["one"] } }, "subject"],
    ["a name less", { spec: { dnsNames: ["a.example"] } }, "names"],
    ["another address", { spec: { ipAddresses: ["10.0.0.2", "fd00::1"] } }, "names"],
    ["another usage", { spec: { usages: ["clientAuth"] } }, "usage"],
    ["a request for RSA", { spec: { keyAlgorithm: "RSA-2048" } }, "algorithm"],
  ];
  for (const [name, change, kind] of cases) {
    it(`gives ${kind ?? "no reason"} for ${name}`, () => {
      const reason = pki.reissueReason(
        { ...leaf, ...change.leaf },
        { ...spec, ...change.spec },
        change.signer ?? ca,
        change.at ?? now,
      );
      expect(reason?.kind).to.equal(kind);
    });
  }
});
