import { expect } from "chai";
import { installChart } from "../../bed/gardener/chart.ts";
import { store, topologies } from "../../bed/gardener/index.ts";
import { runner } from "../../bed/gardener/installation.ts";
import { eventually, reset, runtime, writesDuring } from "../../bed/index.ts";
import { grant } from "../../bed/rbac.ts";
import { accountTarget, applyExample } from "../running/examples.ts";

const [single] = topologies;
const { succeed, attempt, start } = runner(single, { version: "v1.141.6" });
const SEEDS = "gardener.cloud:system:seeds";
const BOOTSTRAPPER = "gardener.cloud:system:seed-bootstrapper";
const apiGroup = "rbac.authorization.k8s.io";
const bindingOf = (name) => runtime.get("ClusterRoleBinding", name);

describe("the seed authorizer, with the documented RBAC", () => {
  const gardenlet = "gardener.cloud:system:seed:eu-1";
  const env = { GROUNDWORK_LEASE_SECONDS: "4" };
  let access;
  const turned = (enabled) => ({ ...access, rbac: { seedAuthorizer: { enabled } } });
  const mayRenew = async () => {
    const resourceAttributes = { verb: "patch", group: "coordination.k8s.io", resource: "leases" };
    const spec = { user: gardenlet, groups: [SEEDS], resourceAttributes };
    return (await runtime.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec })).status
      .allowed;
  };

  before(async () => {
    await reset();
    await installChart(single);
    // With the authorizer, the chart binds the bootstrapper role and no other.
    await runtime.apply({
      apiVersion: `${apiGroup}/v1`,
      kind: "ClusterRoleBinding",
      metadata: { name: BOOTSTRAPPER },
      roleRef: { apiGroup, kind: "ClusterRole", name: BOOTSTRAPPER },
      subjects: [{ apiGroup, kind: "Group", name: "system:bootstrappers" }],
    });
    await store.put({ apiVersion: "core.gardener.cloud/v1beta1", kind: "Seed", metadata: { name: "eu-1" } });
    for (const file of ["runtime-rbac.yaml", "garden-rbac.yaml"]) await applyExample(runtime, file);
    access = { runtimeCluster: await accountTarget(runtime) };
  });

  it("stays on through an adoption whose imports do not mention it, and on the next run", async () => {
    const { stderr } = await succeed("reconcile", access);
    expect(stderr).to.include("rbac.seedAuthorizer.enabled: is not set, and stays on");
    expect((await succeed("reconcile", access)).stderr).to.include("stays on");
    expect(await bindingOf(SEEDS)).to.equal(undefined);
    const { webhooks } = await runtime.get("ValidatingWebhookConfiguration", "gardener-admission-controller");
    expect(webhooks.map(({ name }) => name)).to.include("seed-restriction.gardener.cloud");
  });

  it("is turned off by saying so", async () => {
    await succeed("reconcile", turned(false));
    await eventually(mayRenew);
  });

  it("is not turned on if gardenlets would lose their rights, even by a run that is killed half-way", async () => {
    const killed = start("reconcile", turned(true), { env });
    await eventually(async () => !(await bindingOf(SEEDS)));
    killed.signal("SIGKILL");
    await killed.done;

    const { code, stderr } = await attempt("reconcile", turned(true));
    expect(stderr).to.include("the gardenlet of the Seed eu-1 may not renew its Lease, so the role is back in place");
    expect(code).to.equal(1);
    await eventually(mayRenew);
    expect(await bindingOf("groundwork-access-review")).to.equal(undefined);
  });

  it("is turned on once something else lets them renew their Leases", async () => {
    // A role for this one gardenlet stands in for the authorizer's webhook.
    await grant(runtime, gardenlet, [{ apiGroups: ["coordination.k8s.io"], resources: ["leases"], verbs: ["patch"] }]);
    await succeed("reconcile", turned(true));
    const left = [
      await bindingOf(SEEDS),
      await runtime.get("ClusterRole", SEEDS),
      await bindingOf("groundwork-access-review"),
    ];
    expect(left).to.deep.equal([undefined, undefined, undefined]);
    expect(await writesDuring(() => succeed("reconcile", { rbac: turned(true).rbac }))).to.deep.equal([]);
  });
});
