// Situations that have hurt the users of other deployers. One installation lives through them all.
import { expect } from "chai";
import { crdObject } from "../../../src/manifests/crds.ts";
import { gardenerDescriptor, gardenerImports, topologies } from "../../bed/gardener/index.ts";
import { expectServing, expectWebhooksAnswer, podNames, runner } from "../../bed/gardener/installation.ts";
import { eventually, pods, reset, runtime, sharedPath, startGroundwork, writesDuring } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { withProxies } from "../faults/proxies.ts";
import { expectRefusal } from "./views.ts";

const [single] = topologies;
const { succeed, attempt, start } = runner(single);
const deployment = (role) => runtime.get("Deployment", `garden/gardener-${role}`);
const vpaStandIn = {
  group: "autoscaling.k8s.io",
  version: "v1",
  scope: "Namespaced",
  kind: "VerticalPodAutoscaler",
  plural: "verticalpodautoscalers",
};

async function takeDown(role) {
  await runtime.patch("Deployment", `garden/gardener-${role}`, { spec: { replicas: 0 } }, { manager: "kubectl-edit" });
  await eventually(async () => (await runtime.list("Pod", { labelSelector: `role=${role}` })).length === 0);
}

describe("an installation in a single cluster, with seed restriction on", () => {
  let imports = {
    gardenerAPIServer: { deploymentConfiguration: { hvpa: { enabled: true } } },
    gardenerScheduler: { deploymentConfiguration: { vpa: true } },
    gardenerAdmissionController: { seedRestriction: { enabled: true }, deploymentConfiguration: { replicaCount: 1 } },
  };
  const change = (more) => (imports = merged(imports, more));

  before(async () => {
    await reset();
    const standIn = crdObject(vpaStandIn);
    standIn.metadata.annotations = { "api-approved.kubernetes.io": "unapproved, a stand-in" };
    await runtime.installCrd(sharedPath("reference/crds/verticalpodautoscalers.yaml") ?? standIn);
    await runtime.namespace("garden", { "gardener.cloud/role": "project" });
    await succeed("reconcile", imports);
  });

  it("has its admission controller repaired, and a new domain Secret waits for that (D5)", async () => {
    await takeDown("admission-controller");
    await runtime.delete("ConfigMap", "garden/gardener-admission-controller-configmap");
    await runtime.delete("Lease", "garden/groundwork-gardener");
    change({
      internalDomain: { domain: "internal.example.test", provider: "test", stringCredentials: { token: "dns-token" } },
    });
    const order = await writesDuring(() => succeed("reconcile", imports));
    const repair = order.indexOf("patch deployments/gardener-admission-controller");
    expect(repair).to.be.within(0, order.indexOf("patch secrets/internal-domain-internal-example-test"));
    await expectWebhooksAnswer(single);
  });

  it("has its API server repaired while that and a stranger's APIService are unavailable", async () => {
    const service = { namespace: "default", name: "nobody" };
    const spec = {
      group: "away.example.test",
      version: "v1",
      groupPriorityMinimum: 1,
      versionPriority: 1,
      service,
      insecureSkipTLSVerify: true,
    };
    await runtime.create({
      apiVersion: "apiregistration.k8s.io/v1",
      kind: "APIService",
      metadata: { name: "v1.away.example.test" },
      spec,
    });
    await runtime.delete("Deployment", "garden/gardener-apiserver");
    await eventually(
      async () =>
        (await runtime.get("APIService", "v1beta1.core.gardener.cloud")).status.conditions[0].status === "False",
    );
    const mark = await runtime.mark();
    await succeed("reconcile", imports);
    await expectServing(single);

    const requests = await runtime.requests(mark);
    expect(
      requests.filter(({ uri }) => /^\/(apis?|openapi.*)(\?|$)/.test(uri)),
      "full discovery",
    ).to.deep.equal([]);
    expect(
      requests.filter(({ verb, uri }) => verb === "list" && !/Selector=|limit=1\b/.test(uri)),
      "unfiltered lists",
    ).to.deep.equal([]);
  });

  it("keeps the replicas that an autoscaler chose, and has a custom resource patched", async () => {
    const scale = `${await runtime.pathOf("Deployment", "garden/gardener-apiserver")}/scale?fieldManager=autoscaler`;
    await runtime.request(
      "PATCH",
      scale,
      { spec: { replicas: 2 } },
      { "content-type": "application/merge-patch+json" },
    );
    const vpa = ["VerticalPodAutoscaler", "garden/gardener-scheduler-vpa"];
    await runtime.patch(...vpa, { spec: { updatePolicy: { updateMode: "Off" } } }, { manager: "kubectl-edit" });
    await succeed("reconcile", change({ gardenerAPIServer: { componentConfiguration: { logLevel: "debug" } } }));
    expect((await deployment("apiserver")).spec.replicas).to.equal(2);
    expect((await runtime.get(...vpa)).spec.updatePolicy.updateMode).to.equal("Recreate");
  });

  it("has a binding with another roleRef replaced, and says so", async () => {
    const name = "gardener.cloud:system:user-auth";
    const { roleRef, subjects, apiVersion, kind } = await runtime.get("ClusterRoleBinding", name);
    await runtime.delete(kind, name);
    await runtime.create({ apiVersion, kind, metadata: { name }, subjects, roleRef: { ...roleRef, name: "view" } });
    expect((await succeed("reconcile", imports)).stderr).to.include(`ClusterRoleBinding/${name} replaced`);
    expect((await runtime.get(kind, name)).roleRef).to.deep.equal(roleRef);
  });

  it("waits through a watch that goes silent and a webhook that fails for a while", async () => {
    let watches = 0;
    let webhookFailures = 0;
    const decide = ({ path, isWrite }) => {
      if (/deployments.*watch=true/.test(path) && ++watches === 1) return "silent stream";
      return isWrite && path.includes("internal-domain") && ++webhookFailures < 4 ? "webhook" : undefined;
    };
    change({
      gardenerScheduler: { deploymentConfiguration: { podLabels: { round: "2" } } },
      internalDomain: { zone: "Z2" },
    });
    await pods.set("gardener-scheduler", "unready");
    await withProxies(decide, async (proxied) => {
      const input = { imports: gardenerImports(single, imports), descriptor: gardenerDescriptor() };
      const run = startGroundwork(
        "reconcile",
        proxied({ ...input, env: { GROUNDWORK_REQUEST_TIMEOUT_SECONDS: "0.3" } }),
      );
      await eventually(() => watches > 0);
      await pods.release("gardener-scheduler");
      const { code, stderr } = await run.done;
      expect(code, stderr).to.equal(0);
    });
    expect([watches > 1, webhookFailures > 3]).to.deep.equal([true, true]);
  });

  it("starts pods that evict nothing beside a Shoot, and lets lost pods evict again, also after a kill", async () => {
    const policy = async () => (await runtime.get("PriorityClass", "gardener-controlplane")).preemptionPolicy;
    const newPods = (round) => runtime.list("Pod", { labelSelector: `role=scheduler,run=${round}` });
    const roll = (round) => change({ gardenerScheduler: { deploymentConfiguration: { podLabels: { run: round } } } });
    await runtime.namespace("shoot--dev--one", { "gardener.cloud/role": "shoot" });
    await pods.set("gardener-scheduler", "unschedulable", { message: "0/1 nodes are available: 1 Insufficient cpu." });
    expect((await attempt("plan", roll("stopped"))).stdout).to.match(/PriorityClass\/gardener-controlplane[^]*Never/);

    for (const [round, signal, left] of [
      ["stopped", "SIGTERM", "PreemptLowerPriority"],
      ["killed", "SIGKILL", "Never"],
    ]) {
      const run = start("reconcile", roll(round));
      const { spec } = await eventually(async () => (await newPods(round))[0]);
      run.signal(signal);
      await run.done;
      expect([spec.preemptionPolicy, await policy()]).to.deep.equal(["Never", left]);
    }

    await pods.release();
    await runtime.patch("Namespace", "shoot--dev--one", { metadata: { labels: { "gardener.cloud/role": null } } });
    await runtime.delete("Lease", "garden/groundwork-gardener");
    await succeed("reconcile", imports);
    expect(await policy()).to.equal("PreemptLowerPriority");
  });

  it("is refused, with object, field and remedy, where a selector would have to change", async () => {
    const { apiVersion, kind, metadata, spec } = await deployment("scheduler");
    await runtime.delete(kind, "garden/gardener-scheduler");
    spec.selector.matchLabels.round = "2";
    await runtime.create({ apiVersion, kind, metadata: { namespace: "garden", name: metadata.name }, spec });
    await expectRefusal(
      () => attempt("reconcile", imports),
      /Deployment\/garden\/gardener-scheduler .*immutable field spec\.selector.*delete it/,
    );
  });

  it("is refused where an object belongs to another installation", async () => {
    const before = await podNames("apiserver");
    await runtime.patch("PriorityClass", "gardener-controlplane", {
      metadata: { annotations: { "groundwork/installation": "other/one" } },
    });
    await expectRefusal(
      () => attempt("reconcile", imports),
      /PriorityClass\/gardener-controlplane belongs to another installation \(other\/one\)/,
    );
    expect(await podNames("apiserver")).to.deep.equal(before);
  });
});
