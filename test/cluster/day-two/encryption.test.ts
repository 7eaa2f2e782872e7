import { randomBytes } from "node:crypto";
import { expect } from "chai";
import { dump } from "js-yaml";
import { store, topologies } from "../../bed/gardener/index.ts";
import { runner } from "../../bed/gardener/installation.ts";
import { beyondLease, eventually, passes, pods, recordWrites, reset, runtime } from "../../bed/index.ts";
import { api, expectReadable, expectRefusal, keyNamesOf, keysIn, liveEncryption, shootStates } from "./views.ts";

const [single, virtual] = topologies;
const newKey = (name) => ({ name, secret: randomBytes(32).toString("base64") });
const resources = ["controllerdeployments", "controllerregistrations", "internalsecrets", "shootstates"];
const configurationOf = (...keys) => ({
  apiVersion: "apiserver.config.k8s.io/v1",
  kind: "EncryptionConfiguration",
  resources: [
    {
      resources: resources.map((name) => `${name}.core.gardener.cloud`),
      providers: [{ aescbc: { keys } }, { identity: {} }],
    },
  ],
});

describe("rotating the encryption key", () => {
  const { succeed, attempt, start } = runner(virtual);
  const rotation = { encryptionKeyRotation: { id: "one" } };
  const COUNT = 300;
  let first, oldKey, fresh;
  before(async () => {
    await reset();
    ({ exports: first } = await succeed("reconcile"));
    [oldKey] = keysIn(first);
    await store.put(shootStates(COUNT));
  });

  it("encrypts nothing with the new key while no run has exported it", async () => {
    for (let run = 0; run < 2; run++) await succeed("reconcile", rotation, { env: { EXPORTS_PATH: "" } });
    expect(keysIn(await liveEncryption())).to.have.length(3);
    expect(keysIn(await liveEncryption())[0]).to.deep.equal(oldKey);
  });

  it("exports the new key as one to read with, and says what is left", async () => {
    const { exports } = await succeed("reconcile", rotation);
    fresh = keysIn(exports).find((key) => key.name && key.name !== oldKey.name);
    expect(keysIn(exports)[0]).to.deep.equal(oldKey);
    expect(exports.pending).to.have.length(1);
    expect(exports.pending[0]).to.include(fresh.name);
    expect(await keyNamesOf()).to.deep.equal([oldKey.name]);
  });

  it("rewrites nothing while a pod that encrypts with the old key is still shutting down", async () => {
    await pods.set("gardener-apiserver", "lingering", { existing: true });
    const run = start("reconcile", rotation);
    await run.logged("old pods are shutting down");
    expect(await keyNamesOf()).to.deep.equal([oldKey.name]);
    await pods.release("gardener-apiserver");

    const { code, stderr, exports } = await run.done;
    expect(code, stderr).to.equal(0);
    expect(stderr).to.include(`${COUNT} objects rewritten`);
    expect(keysIn(exports)).to.deep.equal([fresh, "identity"]);
    expect(exports.retiredEncryptionKeys).to.deep.equal([{ provider: "aescbc", ...oldKey }]);
    expect(exports.pending).to.deep.equal([]);
    expect(await keyNamesOf()).to.deep.equal([fresh.name]);
    await expectReadable(virtual, COUNT);
  });

  it("is over for that id, even if the exports from before it are fed back", async () => {
    const writes = await recordWrites();
    const { exports } = await succeed("reconcile", {
      ...rotation,
      ...api({ encryption: first.gardenerAPIServerEncryptionConfiguration }),
    });
    expect(beyondLease(await writes())).to.deep.equal([]);
    expect(exports.retiredEncryptionKeys).to.have.length(1);
  });

  it("refuses imports that would drop the key in use", () =>
    expectRefusal(
      () => attempt("reconcile", { ...rotation, ...api({ encryption: configurationOf(newKey("mine")) }) }),
      new RegExp(`encryption drops the key ${fresh.name}`),
    ));

  it("encrypts a further resource in the same two runs", async () => {
    await store.put({
      apiVersion: "core.gardener.cloud/v1beta1",
      kind: "Shoot",
      metadata: { namespace: "garden", name: "a" },
    });
    const imports = { ...rotation, ...api({ encryptedResources: ["shoots.core.gardener.cloud"] }) };
    expect(keysIn((await succeed("reconcile", imports)).exports, "shoots")).to.deep.equal(["identity", fresh]);
    expect(await keyNamesOf("shoots")).to.deep.equal(["identity"]);
    expect(keysIn((await succeed("reconcile", imports)).exports, "shoots")).to.deep.equal([fresh, "identity"]);
    expect(await keyNamesOf("shoots")).to.deep.equal([fresh.name]);
  });
});

describe("an encryption Secret that was edited by hand", () => {
  it("is repaired, and what was written under the added key stays readable", async () => {
    const { succeed } = runner(single);
    await reset();
    const [ours] = keysIn((await succeed("reconcile")).exports);
    const theirs = newKey("by-hand");
    await runtime.putSecret("garden/gardener-apiserver-encryption-config", {
      "encryption-config.yaml": dump(configurationOf(theirs, ours)),
    });
    await store.put(shootStates(2), { key: theirs });

    const { stderr } = await succeed("reconcile");
    expect(stderr).to.include("edited by hand").and.not.include(theirs.secret);
    expect(keysIn(await liveEncryption())).to.deep.equal([ours, theirs, "identity"]);
    // The pod from before the edit may still be shutting down.
    await eventually(passes(() => expectReadable(single, 2)));
  });
});

describe("keys of the user's own", () => {
  const { succeed } = runner(single);
  const [k1, k2] = ["k1", "k2"].map(newKey);
  const own = (...keys) => api({ encryption: configurationOf(...keys) });
  before(async () => {
    await reset();
    await succeed("reconcile", own(k1));
    await store.put(shootStates(2));
  });

  it("go back to the former order, although a run has exported the same", async () => {
    expect(keysIn((await succeed("reconcile", own(k2, k1))).exports)).to.deep.equal([k1, k2, "identity"]);
    const { exports } = await succeed("reconcile", own(k1, k2));
    expect(keysIn(exports)).to.deep.equal([k1, k2, "identity"]);
    expect(exports.pending).to.deep.equal([]);
    expect(await keyNamesOf()).to.deep.equal(["k1"]);
  });

  it("get no generated key beside them from a rotation, which rewrites under the first", async () => {
    await store.put(shootStates(2), { key: k2 });
    const { exports } = await succeed("reconcile", { ...own(k1, k2), encryptionKeyRotation: { id: "one" } });
    expect(keysIn(exports)).to.deep.equal([k1, k2, "identity"]);
    expect([exports.retiredEncryptionKeys, exports.pending]).to.deep.equal([[], []]);
    expect(await keyNamesOf()).to.deep.equal(["k1"]);
  });
});
