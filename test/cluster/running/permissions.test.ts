import { expect } from "chai";
import { loadAll } from "js-yaml";
import { installChart } from "../../bed/gardener/chart.ts";
import { store, topologies } from "../../bed/gardener/index.ts";
import { apiServices, expectServing, runner } from "../../bed/gardener/installation.ts";
import { garden, reset, runtime } from "../../bed/index.ts";
import { accountTarget, applyExample, example } from "./examples.ts";

/** Grants the documented RBAC and nothing else, and gives the imports that use it. */
async function documentedAccess({ virtual, cluster }, edit) {
  await reset();
  await applyExample(runtime, "runtime-rbac.yaml", edit);
  await applyExample(cluster, "garden-rbac.yaml", edit);
  const virtualGarden = virtual && { virtualGarden: { kubeconfig: await accountTarget(garden) } };
  return { runtimeCluster: await accountTarget(runtime), ...virtualGarden };
}

for (const topology of topologies) {
  describe(`the documented RBAC in ${topology.name}`, () => {
    const { succeed } = runner(topology);
    let access, first;
    before(async () => (access = await documentedAccess(topology)));

    it("suffices to install, and to repeat", async () => {
      first = await succeed("reconcile", access);
      await expectServing(topology);
      expect((await succeed("reconcile", access)).exports).to.deep.equal(first.exports);
    });

    it("suffices to rotate the certificates and the encryption key", async () => {
      const apiVersion = "core.gardener.cloud/v1beta1";
      await store.put({ apiVersion, kind: "InternalSecret", metadata: { name: "kept", namespace: "garden" } });
      const [before] = await store.entries("internalsecrets");
      const rotation = { certificateRotation: { id: "1" }, encryptionKeyRotation: { id: "1" } };
      // A new encryption key is used only by the run after the one that exported it.
      await succeed("reconcile", { ...access, ...rotation });
      const { exports } = await succeed("reconcile", { ...access, ...rotation });
      expect(exports.pending).to.be.empty;
      expect(exports.gardenerAPIServerCA.crt).not.to.equal(first.exports.gardenerAPIServerCA.crt);
      expect((await store.entries("internalsecrets"))[0].key).not.to.deep.equal(before.key);
    });

    it("suffices to delete", async () => {
      await expectServing(topology);
      await succeed("delete", access);
      expect(await runtime.list("Deployment", { namespace: "garden" })).to.be.empty;
      expect(await apiServices(topology.cluster)).to.be.empty;
    });
  });
}

describe("the documented RBAC on an installation from the Helm chart", () => {
  const topology = topologies.find(({ virtual }) => virtual);
  const next = runner(topology, { version: "v1.142.0" });
  let access;

  it("suffices to adopt and upgrade it", async () => {
    access = await documentedAccess(topology);
    const { identity } = await installChart(topology);
    const { exports } = await runner(topology, { version: "v1.141.6" }).succeed("reconcile", access);
    expect(exports.gardenerIdentity).to.equal(identity);
    expect((await next.succeed("reconcile", access)).exports.gardenerVersion).to.equal("v1.142.0");
  });

  it("suffices to plan with get and list alone", async () => {
    const reading = (rule) => ({ ...rule, verbs: rule.verbs.filter((verb) => ["get", "list"].includes(verb)) });
    const edit = (object) => ({ ...object, rules: object.rules?.map(reading).filter(({ verbs }) => verbs.length > 0) });
    await applyExample(runtime, "runtime-rbac.yaml", edit);
    await applyExample(garden, "garden-rbac.yaml", edit);
    const { code, stderr } = await next.attempt("plan", { ...access, certificateRotation: { id: "1" } });
    expect(code, stderr).to.equal(3);
  });
});

describe("an account that lacks several permissions", () => {
  it("is told of them all, in both clusters, and nothing is written", async () => {
    const withheld = { deployments: "patch", priorityclasses: "get", apiservices: "create", clusterroles: "escalate" };
    const narrowed = (rule) => ({ ...rule, verbs: rule.verbs.filter((verb) => verb !== withheld[rule.resources[0]]) });
    const topology = topologies.find(({ virtual }) => virtual);
    const access = await documentedAccess(topology, (object) => ({ ...object, rules: object.rules?.map(narrowed) }));

    const { code, stderr } = await runner(topology).attempt("reconcile", access);
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("runtime cluster: patch deployments.apps in namespace garden");
    expect(stderr).to.include("runtime cluster: get priorityclasses.scheduling.k8s.io");
    expect(stderr).to.include("virtual garden: create apiservices.apiregistration.k8s.io");
    expect(stderr).to.include("virtual garden: escalate clusterroles.rbac.authorization.k8s.io");

    for (const cluster of [runtime, garden]) {
      for (const kind of ["Lease", "Secret", "Service", "ServiceAccount", "ClusterRole", "Namespace"]) {
        const written = (await cluster.list(kind)).filter(({ metadata }) =>
          metadata.managedFields?.some(({ manager }) => manager === "groundwork"),
        );
        expect(written, kind).to.be.empty;
      }
    }
  });
});

describe("the example Job and CronJob", () => {
  it("run the same pod, which a restricted namespace admits", async () => {
    await reset();
    await runtime.namespace("groundwork", { "pod-security.kubernetes.io/enforce": "restricted" });
    await runtime.apply({
      apiVersion: "v1",
      kind: "ServiceAccount",
      metadata: { name: "groundwork", namespace: "groundwork" },
    });
    const [[job], [cronJob]] = ["job.yaml", "cronjob.yaml"].map((file) => loadAll(example(file)));
    expect(job.spec).to.deep.include(cronJob.spec.jobTemplate.spec);

    const pod = { apiVersion: "v1", kind: "Pod", metadata: job.metadata, spec: job.spec.template.spec };
    for (const [path, object] of [
      ["/apis/batch/v1/namespaces/groundwork/jobs", job],
      ["/apis/batch/v1/namespaces/groundwork/cronjobs", cronJob],
      ["/api/v1/namespaces/groundwork/pods", pod],
      ["/api/v1/namespaces/groundwork/persistentvolumeclaims", loadAll(example("exports-claim.yaml"))[0]],
    ]) {
      const { status, body } = await runtime.raw("POST", `${path}?dryRun=All&fieldValidation=Strict`, object);
      expect(status, body.message).to.equal(201);
    }
  });
});
