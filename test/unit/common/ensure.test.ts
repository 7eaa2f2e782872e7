import { expect } from "chai";
import { ensureAuthority, ensureLeaf, issueOptions } from "../../../src/components/common/ensure.ts";
import { DAY, authority, days, now } from "../pki/fixtures.ts";

const ca = await authority("ca", { from: 0, to: 1000 });
const spec = { commonName: "a", usages: ["clientAuth"], validityMs: 100 * DAY };
const leaf = (more) => ensureLeaf({ name: "leaf", current: undefined, spec, ca, now, ...more });
const signer = (more) => ensureAuthority({ name: "CA", current: ca, spec, now, ...more });

describe("ensureLeaf", () => {
  it("issues once, then keeps", async () => {
    const first = await leaf();
    expect(first).to.deep.include({ issued: true, credentials: [], keyChanges: ["Issue the leaf"] });
    expect(await leaf({ current: first.pair })).to.deep.include({ pair: first.pair, issued: false, keyChanges: [] });
  });

  it("reports the live certificate, not its successor", async () => {
    const renewed = await leaf({ current: (await leaf()).pair, now: days(90) });
    expect(renewed.keyChanges).to.eql(["Renew the leaf, because it expires on 2030-04-11T00:00:00Z"]);
    expect(renewed.credentials[0].notAfter).to.eql(days(100));
  });

  it("replaces a damaged leaf, and a sound one on request", async () => {
    expect((await leaf({ current: { crt: "a", key: "b" } })).keyChanges).to.eql([
      "Replace the leaf, because it cannot be read",
    ]);
    expect((await leaf({ current: (await leaf()).pair, force: "I said so" })).keyChanges).to.eql([
      "Replace the leaf, because I said so",
    ]);
  });
});

describe("ensureAuthority", () => {
  it("issues a CA only where there is none or it has expired", async () => {
    const results = await Promise.all([{ current: {} }, { now: days(1001) }, {}, { now: days(900) }].map(signer));
    expect(results.map(({ issued }) => issued)).to.eql([true, true, false, false]);
    expect(results.map(({ rotationDue }) => rotationDue)).to.eql([
      undefined,
      undefined,
      undefined,
      "it is past 80% of its life",
    ]);
  });

  it("refuses to replace a CA that has lost its key", async () => {
    const error = await signer({ current: { crt: ca.crt } }).catch((thrown) => thrown);
    expect(error.name).to.equal("Refusal");
  });
});

describe("issueOptions", () => {
  it("reads a block's validity and algorithm", () => {
    expect(issueOptions({ validity: "1h30m", keyAlgorithm: "RSA" }, 1)).to.eql({
      validityMs: 5_400_000,
      keyAlgorithm: "RSA-2048",
    });
    expect(issueOptions(undefined, 1)).to.eql({ validityMs: 1, keyAlgorithm: undefined });
  });
});
