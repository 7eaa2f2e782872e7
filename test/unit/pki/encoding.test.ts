import "reflect-metadata";
import * as x509 from "@peculiar/x509";
import { expect } from "chai";
import fc from "fast-check";
import { DAY_MS, issueAuthority, issueLeaf } from "../../../src/pki/index.ts";
import { canonicalAddress } from "../../../src/pki/address.ts";

const { digitalSignature, keyEncipherment, keyCertSign, cRLSign } = x509.KeyUsageFlags;
const now = new Date("2030-01-01T00:00:00Z");

describe("an issued certificate, as another library reads it", () => {
  for (const [keyAlgorithm, leafUsages] of [
    ["ECDSA-P256", digitalSignature],
    ["ECDSA-P384", digitalSignature],
    ["RSA-2048", digitalSignature | keyEncipherment],
  ]) {
    it(`has the right signature, constraints and key usages with ${keyAlgorithm}`, async () => {
      const spec = { commonName: "one", validityMs: DAY_MS, keyAlgorithm };
      const pair = await issueAuthority(spec, now);
      const issued = await issueLeaf({ ...spec, usages: ["clientAuth"] }, pair, now);
      const [ca, leaf] = [pair, issued].map(({ crt }) => new x509.X509Certificate(crt));
      for (const one of [ca, leaf]) expect(await one.verify({ publicKey: ca.publicKey, date: now })).to.equal(true);
      expect([ca, leaf].map((one) => one.getExtension(x509.BasicConstraintsExtension).ca)).to.deep.equal([true, false]);
      const usages = [ca, leaf].map((one) => one.getExtension(x509.KeyUsagesExtension).usages);
      expect(usages).to.deep.equal([digitalSignature | keyCertSign | cRLSign, leafUsages]);
      expect(leaf.getExtension(x509.AuthorityKeyIdentifierExtension).keyId).to.equal(
        ca.getExtension(x509.SubjectKeyIdentifierExtension).keyId,
      );
    });
  }

  it("holds any names, addresses and dates that it was given", async () => {
    const ca = await issueAuthority({ commonName: "ca", validityMs: 40_000 * DAY_MS }, now);
    const specs = fc.record({
      commonName: fc.string({ unit: "grapheme", minLength: 1, maxLength: 60 }),
      dnsNames: fc.uniqueArray(fc.domain(), { minLength: 1, maxLength: 30 }),
      ipAddresses: fc.uniqueArray(fc.oneof(fc.ipV4(), fc.ipV6()).map(canonicalAddress), { maxLength: 4 }),
      validityMs: fc.integer({ min: 1, max: 30_000 }).map((days) => days * DAY_MS),
    });
    const property = fc.asyncProperty(specs, async (spec) => {
      const { crt } = await issueLeaf({ ...spec, usages: ["serverAuth"] }, ca, now);
      const leaf = new x509.X509Certificate(crt);
      const names = (type) =>
        leaf
          .getExtension(x509.SubjectAlternativeNameExtension)
          .names.toJSON()
          .flatMap((name) => (name.type === type ? [name.value] : []));
      expect(leaf.subjectName.getField("CN")).to.deep.equal([spec.commonName]);
      expect(names("dns")).to.deep.equal(spec.dnsNames);
      expect(names("ip").map(canonicalAddress)).to.deep.equal(spec.ipAddresses);
      expect(+leaf.notAfter).to.equal(+now + spec.validityMs);
    });
    await fc.assert(property, { seed: 3, numRuns: 40 });
  });
});
