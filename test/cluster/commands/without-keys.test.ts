import { expect } from "chai";
import { load } from "js-yaml";
import { gardenerDescriptor, gardenerImports, topologies } from "../../bed/gardener/index.ts";
import { reset, writesDuring } from "../../bed/index.ts";
import { workplace } from "../../bed/workplace.ts";
import { keysIn, liveEncryption } from "../day-two/views.ts";

const [single] = topologies;
const place = (more) => workplace({ imports: gardenerImports(single, more), descriptor: gardenerDescriptor() });
const WITH_KEYS = "reconcile --exports out.yaml";
const WITHOUT_KEYS = `${WITH_KEYS} --exports-without-keys`;

async function exportsOf({ run, read }, line) {
  const { code, stderr } = await run(line);
  expect(code, stderr).to.equal(0);
  return load(read("out.yaml"));
}

async function expectBadInput({ run }, line, message) {
  const writes = await writesDuring(async () => {
    const { code, stderr } = await run(line);
    expect(stderr).to.include(message);
    expect(code).to.equal(2);
  });
  expect(writes).to.deep.equal([]);
}

describe("exports without keys", () => {
  const own = { openVPNDiffieHellmanKey: "hunter2" };
  let bare, whole, kept;
  before(async () => {
    await reset();
    bare = await exportsOf(place(own), WITHOUT_KEYS);
    whole = await exportsOf((kept = place(own)), WITH_KEYS);
  });

  it("hold the certificates and the identity, and no key", () => {
    for (const text of ["PRIVATE KEY", "hunter2", keysIn(whole)[0].secret]) {
      expect(JSON.stringify(whole)).to.include(text);
      expect(JSON.stringify(bare)).not.to.include(text);
    }
    expect(bare).to.deep.include({ withoutKeys: true, gardenerIdentity: whole.gardenerIdentity, pending: [] });
    expect(bare.gardenerAPIServerCA).to.deep.equal({ crt: whole.gardenerAPIServerCA.crt, rotated: false });
    expect(bare.workloadIdentityKey).to.deep.equal({ publicKey: whole.workloadIdentityKey.publicKey });
  });

  it("never replace exports with keys", async () => {
    await expectBadInput(kept, WITHOUT_KEYS, "out.yaml holds exports with keys");
    expect(load(kept.read("out.yaml"))).to.deep.equal(whole);
  });

  it("hold a key rotation back, and say how it goes on", async () => {
    const rotation = { encryptionKeyRotation: { id: "one" } };
    const here = place(rotation);
    await exportsOf(here, WITHOUT_KEYS);
    const { pending } = await exportsOf(here, WITHOUT_KEYS);
    expect(pending.at(-1)).to.match(/these exports hold no keys\. Run once without --exports-without-keys/);
    expect(keysIn(await liveEncryption())[0]).to.deep.equal(keysIn(whole)[0]);

    const [old, fresh] = keysIn(await exportsOf(place(rotation), WITH_KEYS));
    const last = await exportsOf(here, WITHOUT_KEYS);
    expect(keysIn(await liveEncryption())[0]).to.deep.equal(fresh);
    expect(last).to.deep.include({ pending: [], retiredEncryptionKeys: [{ provider: "aescbc", name: old.name }] });
  });

  it("start nothing anew under restoreFrom, with or without their mark", async () => {
    await reset();
    await expectBadInput(place({ restoreFrom: bare }), WITH_KEYS, "restoreFrom: holds no keys");
    for (const gardenerAPIServerEncryptionConfiguration of [undefined, ""]) {
      const restoreFrom = { ...bare, withoutKeys: undefined, gardenerAPIServerEncryptionConfiguration };
      await expectBadInput(place({ restoreFrom }), WITH_KEYS, "gardenerAPIServerEncryptionConfiguration: is required");
    }
  });
});
