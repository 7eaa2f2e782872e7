import { expect } from "chai";
import { store, topologies } from "../../bed/gardener/index.ts";
import { expectServing, runner } from "../../bed/gardener/installation.ts";
import { eventually, garden, reset, runtime } from "../../bed/index.ts";
import { api, differingIn, expectClustersMatch, expectReadable, expectRefusal, keysIn, shootStates } from "./views.ts";

const [, virtual] = topologies;

async function loseRuntimeCluster() {
  for (const kind of ["Deployment", "Service", "Secret", "ConfigMap", "Lease", "PodDisruptionBudget"]) {
    const objects = await runtime.list(kind, { namespace: "garden" });
    await Promise.all(objects.map(({ metadata }) => runtime.delete(kind, `garden/${metadata.name}`)));
  }
  await eventually(async () => (await runtime.list("Pod", { namespace: "garden" })).length === 0);
}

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
