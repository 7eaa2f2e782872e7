// What Gardener's adapter adds to the key planner, and the workload-identity key, on clusters that are held in memory.
import { generateKeyPairSync } from "node:crypto";
import { expect } from "chai";
import fc from "fast-check";
import { parseRules } from "../../../src/operation/keys/encryption.ts";
import {
  decideWorkloadIdentity,
  workloadIdentityRecord,
} from "../../../src/components/gardener/control-plane/decide/credentials/workload-identity.ts";
import { publicKeyOf } from "../../../src/credentials/index.ts";
import { shortFingerprint } from "../../../src/credentials/encryption/keys.ts";
import { Findings } from "../../../src/imports/findings.ts";
import { run } from "./fields/landscape.ts";
import { apiServer, read } from "./inputs.ts";

const key = (name, letter) => ({ name, secret: Buffer.alloc(32, letter).toString("base64") });
const retired = (...args) => ({ provider: "aescbc", ...key(...args) });
const configuration = (...keys) =>
  JSON.stringify({ resources: [{ resources: ["*.*"], providers: [{ aescbc: { keys } }, { identity: {} }] }] });
const own = (...keys) => apiServer({ encryption: configuration(...keys) });

async function reconcile(more, landscape = { secrets: [] }) {
  const { settings, errors } = await read({ identity: "one", ...more });
  expect(errors).to.deep.equal([]);
  const { plan, after } = await run(settings, landscape);
  return { plan, after, exports: plan.stages.at(-1).exports() };
}
const refusal = (...args) => reconcile(...args).then(() => "accepted", String);

describe("Gardener's encryption keys", () => {
  const exportsWith = (text, retiredEncryptionKeys = []) => ({
    restoreFrom: { gardenerIdentity: "one", gardenerAPIServerEncryptionConfiguration: text, retiredEncryptionKeys },
  });
  const withSecret = (text) => {
    const isIt = ({ object }) => object.metadata.name === "gardener-apiserver-encryption-config";
    const secret = installed.desired.find(isIt);
    const edited = { ...secret, object: { ...secret.object, data: { "encryption-config.yaml": btoa(text) } } };
    return { ...installed, desired: [...installed.desired, edited] };
  };
  const a = key("a", "a");
  let installed;
  before(async () => ({ after: installed } = await reconcile(own(a))));

  it("refuses exports whose key has the name of one in use, and says how to choose", async () =>
    expect(await refusal(exportsWith(configuration(key("a", "x"))), installed)).to.match(
      /restoreFrom has a key a whose secret differs.*delete --force --purge.*leave out --restore-from or restoreFrom/,
    ));

  it("keeps retired keys of one name side by side, and reads the one that is named by its id", async () => {
    const twins = [retired("b", "x"), retired("b", "y")];
    const { after, exports } = await reconcile(exportsWith(configuration(a), twins), installed);
    expect(exports.retiredEncryptionKeys).to.deep.equal(twins);

    const naming = (name) => ({ encryptionKeyRotation: { readRetiredKeys: [name] } });
    const [, id] = /readRetiredKeys\[0\]: names several keys; write one of \S+, (\S+)/.exec(
      await refusal(naming("b"), after),
    );
    const { exports: reading } = await reconcile(naming(id), after);
    expect(reading.gardenerAPIServerEncryptionConfiguration).to.include(twins[1].secret);
    expect(reading.retiredEncryptionKeys).to.deep.equal([twins[0]]);
  });

  for (const [title, more, path] of [
    [
      "a retired key that is too short",
      { retiredEncryptionKeys: [{ ...retired("b", "b"), secret: "c2hvcnQ=" }] },
      "retiredEncryptionKeys[0]",
    ],
    ["retired keys that are no list", { retiredEncryptionKeys: "b" }, "retiredEncryptionKeys"],
    [
      "a former signing key that is none",
      { formerWorkloadIdentityKeys: [{ key: "b" }] },
      "formerWorkloadIdentityKeys[0]",
    ],
  ]) {
    it(`refuses exports with ${title}`, async () => {
      const restoreFrom = { ...exportsWith(configuration(a)).restoreFrom, ...more };
      expect(await refusal({ restoreFrom }, installed)).to.include(
        `restoreFrom.${path}: is not as Groundwork exported it`,
      );
    });
  }

  it("gives a key that is read again to the usual resources only, where nothing is encrypted", async () => {
    const plain = JSON.stringify({ resources: [{ resources: ["*.*"], providers: [{ identity: {} }] }] });
    const imports = { ...exportsWith(plain, [retired("b", "b")]), encryptionKeyRotation: { readRetiredKeys: ["b"] } };
    const rules = parseRules((await reconcile(imports)).exports.gardenerAPIServerEncryptionConfiguration, "a test");
    expect(rules.get("shootstates.core.gardener.cloud")).to.deep.equal(["identity", retired("b", "b")]);
    expect(rules.get("*.*")).to.deep.equal(["identity"]);
  });

  it("repairs a damaged Secret, unless it holds a key that the state lacks", async () => {
    const damaged = (...keys) => withSecret(configuration(...keys).replace("identity", "typo"));
    const { exports } = await reconcile({}, damaged(a));
    expect(exports.gardenerAPIServerEncryptionConfiguration).to.equal(installed.state.encryption.active);
    const b = key("b", "b");
    expect(await refusal({}, damaged(b, a)))
      .to.include("holds a key that the state lacks")
      .and.not.include(b.secret);
  });

  it("obeys an order that a state of format 1 has noted as an export of ours", async () => {
    const b = key("b", "b");
    const { after } = await reconcile(own(b, a), installed);
    const { after: adopted } = await reconcile({}, { ...after, state: undefined });
    const { own: _newer, ...encryption } = after.state.encryption;
    const state = { ...after.state, encryption, known: adopted.state.known };
    const { plan } = await reconcile(own(a, b), { ...after, state });
    expect(plan.stages.map((stage) => stage.state.encryption.change)).to.deep.equal([undefined]);
  });
});

describe("the workload-identity key", () => {
  const keys = Array.from({ length: 4 }, () =>
    generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" }),
  );
  const [a, b, c] = keys;
  const ids = new Map(keys.map((pem) => [pem, shortFingerprint(publicKeyOf(pem))]));
  const idOf = (pem) => ids.get(pem);

  async function decide({ stored, live, restored, imported, record }) {
    const findings = new Findings();
    const { state } = await decideWorkloadIdentity({
      settings: { workloadIdentityKey: imported, imports: apiServer({ workloadIdentity: {} }) },
      observed: {
        state: stored && { workloadIdentity: stored },
        liveKeys: { workloadIdentityKey: live },
        deployments: {},
        record,
      },
      restored: restored && { workloadIdentityKey: restored.key, formerWorkloadIdentityKeys: restored.former },
      findings,
    });
    return { ...state, warnings: findings.warnings.map(({ message }) => message).join() };
  }

  for (const [title, sources, signs, former] of [
    [
      "a Secret that was edited is repaired",
      { stored: { key: a }, live: b, record: { workloadIdentityKey: idOf(a) } },
      a,
      [b],
    ],
    [
      "an older state follows the record",
      { stored: { key: a }, live: b, record: { workloadIdentityKey: idOf(b) } },
      b,
      [a],
    ],
    [
      "an older record is not followed",
      { stored: { key: b, former: [a] }, live: a, record: { workloadIdentityKey: idOf(a) } },
      b,
      [a],
    ],
    ["the imports replace any", { stored: { key: a }, live: b, imported: c }, c, [a, b]],
    ["a Secret that holds no key is repaired", { stored: { key: a }, live: "typo" }, a, undefined],
  ]) {
    it(title, async () => {
      const decided = await decide(sources);
      expect([decided.key, decided.former]).to.deep.equal([signs, former]);
    });
  }

  it("keeps every key of every source, names each that only the record knows, and is then at rest", async () => {
    const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
    const one = fc.constantFrom(...keys);
    const held = maybe(
      fc.shuffledSubarray(keys, { minLength: 1, maxLength: 2 }).map(([key, ...former]) => ({ key, former })),
    );
    const sources = fc.record({ stored: held, restored: held, recorded: held, live: maybe(one), imported: maybe(one) });
    const all = (source) => (source ? [source.key, ...(source.former ?? [])] : []);
    const property = fc.asyncProperty(sources, async ({ recorded, ...given }) => {
      const ring = [...all(given.stored), ...all(given.restored), given.live, given.imported].filter(Boolean);
      fc.pre(ring.length > 0);
      const record = recorded && workloadIdentityRecord(recorded, true, undefined);
      const { warnings, ...state } = await decide({ ...given, record });
      expect(all(state)).to.have.members([...new Set(ring)]);
      for (const lost of all(recorded).filter((pem) => !ring.includes(pem)))
        expect(warnings).to.include(`${idOf(lost)} is lost`);

      const next = workloadIdentityRecord(state, true, record);
      expect([next.workloadIdentityKey, ...(next.formerWorkloadIdentityKeys ?? [])]).to.include.members(
        [...ring, ...all(recorded)].map(idOf),
      );
      const again = await decide({ ...given, stored: state, live: state.key, record: next });
      expect(again).to.deep.include(state);
      expect(again.warnings).not.to.include("holds another");
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });
});
