import { generateKeyPairSync } from "node:crypto";
import { expect } from "chai";
import { store, topologies } from "../../bed/gardener/index.ts";
import { expectServing, runner } from "../../bed/gardener/installation.ts";
import { beyondLease, eventually, garden, passes, recordWrites, reset, runtime } from "../../bed/index.ts";
import { backUp, loseRuntimeCluster, putBack } from "./backups.ts";
import { api, differingIn, expectClustersMatch, expectReadable, expectRefusal, keysIn, shootStates } from "./views.ts";

const [single, virtual] = topologies;

describe("a lost runtime cluster", () => {
  const { succeed, attempt } = runner(virtual);
  const imports = api({ workloadIdentity: { issuer: "https://issuer.example.test" } });
  const retired = { provider: "aescbc", name: "key1", secret: Buffer.alloc(32, 1).toString("base64") };
  let last;
  before(async () => {
    await reset();
    ({ exports: last } = await succeed("reconcile", imports));
    await store.put(shootStates(5));
    await loseRuntimeCluster();
  });

  it("is not rebuilt without the encryption key", () =>
    expectRefusal(() => attempt("reconcile", imports), /installation exists.*encryption key is missing.*restoreFrom/));

  it("is not rebuilt with another key", () => {
    const encryption = last.gardenerAPIServerEncryptionConfiguration.replace(keysIn(last)[0].secret, retired.secret);
    return expectRefusal(
      () => attempt("reconcile", api({ encryption })),
      /needs the encryption key key\d+, which is missing/,
    );
  });

  it("is not rebuilt without the workload-identity key", () =>
    expectRefusal(
      () => attempt("reconcile", api({ encryption: last.gardenerAPIServerEncryptionConfiguration })),
      /workload-identity key, which is missing/,
    ));

  it("is not rebuilt from the exports of another landscape", () =>
    expectRefusal(
      () => attempt("reconcile", { restoreFrom: { ...last, gardenerIdentity: "other" } }),
      /another landscape/,
    ));

  it("is rebuilt from the imports and the last exports, with every key", async () => {
    const restoreFrom = { ...last, retiredEncryptionKeys: [retired] };
    const { exports } = await succeed("reconcile", { ...imports, restoreFrom });
    expect(exports).to.deep.equal(restoreFrom);
    expect(differingIn(last, exports)).to.deep.equal([]);
    await expectServing(virtual);
    await expectClustersMatch(virtual, exports);
    await expectReadable(virtual, 5);
  });

  it("keeps its keys through delete (D29), and loses them only with --purge", async () => {
    await succeed("delete", imports);
    expect(await runtime.get("Secret", "garden/gardener-apiserver-encryption-config")).not.to.equal(undefined);
    await store.wipe();
    await succeed(["delete", "--purge"], imports);
    expect((await runtime.list("Secret", { namespace: "garden" })).map(({ metadata }) => metadata.name)).to.deep.equal(
      [],
    );
    expect(await garden.get("ConfigMap", "kube-system/cluster-identity")).to.equal(undefined);

    const { exports } = await succeed(["reconcile", "--no-wait"], imports);
    expect(exports.gardenerIdentity).not.to.equal(last.gardenerIdentity);
    expect(keysIn(exports)[0].secret).not.to.equal(keysIn(last)[0].secret);
  });
});

describe("a state that is older than the data, or lost", () => {
  const { succeed } = runner(single);
  const signingKey = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
    type: "pkcs8",
    format: "pem",
  });
  const rotation = (id) => ({ encryptionKeyRotation: { id } });
  const retiredIn = (exports) => exports.retiredEncryptionKeys.map(({ name, secret }) => ({ name, secret }));
  let first, last, older, oldKey, newKey;
  before(async () => {
    await reset();
    ({ exports: first } = await succeed("reconcile"));
    await store.put(shootStates(3));
    older = await backUp(single);
    await succeed("reconcile", { ...rotation("one"), ...api({ workloadIdentity: { signingKey } }) });
    ({ exports: last } = await succeed("reconcile", rotation("one")));
    [[oldKey], [newKey]] = [keysIn(first), keysIn(last)];
  });

  it("names the retired keys that went with the state, in every run", async () => {
    await putBack(single, { state: undefined });
    for (let run = 0; run < 2; run++) {
      const { stderr, exports } = await succeed(["reconcile", "--no-wait"], rotation("one"));
      expect(stderr).to.match(
        new RegExp(`retired encryption key ${oldKey.name} .* is lost.*exports of an earlier run`),
      );
      expect(stderr).to.match(/workload-identity key \w+ is lost/);
      expect(keysIn(exports)).to.deep.equal([newKey, "identity"]);
    }
  });

  it("takes them in from restoreFrom, and keeps them without it", async () => {
    for (const restoreFrom of [last, undefined]) {
      const { stderr, exports } = await succeed(["reconcile", "--no-wait"], { ...rotation("one"), restoreFrom });
      expect(stderr).not.to.include("is lost");
      expect(retiredIn(exports)).to.deep.equal([oldKey]);
      expect(keysIn(exports)).to.deep.equal([newKey, "identity"]);
      expect(exports.formerWorkloadIdentityKeys).to.deep.equal([first.workloadIdentityKey]);
    }
  });

  it("reads and exports both keys when state, Secret and record are from before the rotation", async () => {
    const { etcd: _stays, ...objects } = older;
    await putBack(single, objects);
    const { stderr, exports } = await succeed("reconcile", { restoreFrom: last });
    expect(stderr).to.include(`lacked the key ${newKey.name}`).and.not.include(newKey.secret);
    expect(keysIn(exports)).to.deep.equal([oldKey, newKey, "identity"]);
    expect(exports.workloadIdentityKey).to.deep.equal(first.workloadIdentityKey);
    expect(exports.formerWorkloadIdentityKeys).to.deep.equal([last.workloadIdentityKey]);
    await eventually(passes(() => expectReadable(single, 3)));
  });

  it("is quiet after the next rotation, although that restoreFrom stays", async () => {
    const imports = { ...rotation("two"), restoreFrom: last };
    await succeed("reconcile", imports);
    await succeed("reconcile", imports);
    const writes = await recordWrites();
    const { stderr, exports } = await succeed("reconcile", imports);
    expect(beyondLease(await writes())).to.deep.equal([]);
    expect(stderr).not.to.include("restoreFrom");
    expect(retiredIn(exports)).to.deep.equal([oldKey, newKey]);
  });
});
