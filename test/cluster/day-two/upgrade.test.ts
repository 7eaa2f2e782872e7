import { expect } from "chai";
import { store, topologies } from "../../bed/gardener/index.ts";
import { expectServing, impatient, podNames, runner } from "../../bed/gardener/installation.ts";
import { withTraffic } from "../../bed/gardener/traffic.ts";
import { eventually, garden, pods, recordWrites, reset, runtime } from "../../bed/index.ts";
import { expectRefusal } from "./views.ts";

const [, virtual] = topologies;
const at = (version) => runner(virtual, { version });
const tagOf = async (role) =>
  (await runtime.get("Deployment", `garden/gardener-${role}`)).spec.template.spec.containers[0].image.split(":").at(-1);
const announced = async () =>
  (await garden.get("ConfigMap", "gardener-system-public/gardener-info")).data.gardenerAPIServer;
const seed = (version) => ({
  apiVersion: "core.gardener.cloud/v1beta1",
  kind: "Seed",
  metadata: { name: "eu-1" },
  status: { gardener: { version } },
});

describe("an upgrade", () => {
  before(async () => {
    await reset();
    await at("v1.141.6").succeed("reconcile");
  });
  afterEach(() => store.wipe());

  it("may not skip a minor version", () =>
    expectRefusal(() => at("v1.143.0").attempt("reconcile"), /cannot skip a minor.*Deploy v1\.142 first/));

  it("may not go back", () =>
    expectRefusal(() => at("v1.141.5").attempt("reconcile"), /cannot be downgraded to v1\.141\.5/));

  it("may not leave a gardenlet more than two minors behind", async () => {
    await store.put(seed("v1.139.4"));
    await expectRefusal(() => at("v1.142.0").attempt("reconcile"), /v1\.140 or newer.*eu-1 \(v1\.139\.4\)/);
  });

  it("may not take away the API of presets that exist", async () => {
    await store.put({
      apiVersion: "settings.gardener.cloud/v1alpha1",
      kind: "ClusterOpenIDConnectPreset",
      metadata: { name: "sso" },
    });
    await expectRefusal(() => at("v1.142.0").attempt("reconcile"), /ClusterOpenIDConnectPreset\/sso/);
  });

  it("stops at an API server that fails, with the old pods serving, and leaves the way back open (D3, D27)", async () => {
    const before = await podNames();
    const crashing = { tags: { apiserver: "crash" }, env: impatient };
    const { code, stderr, exports } = await at("v1.142.0").attempt("reconcile", {}, crashing);
    expect(code, stderr).to.equal(1);
    expect(exports).to.equal(undefined);
    expect(await podNames()).to.include.members(before);
    expect(await tagOf("controller-manager")).to.equal("v1.141.6");
    expect(await announced()).to.include("v1.141.6");
    await at("v1.141.6").succeed("reconcile");
    await expectServing(virtual);
  });

  it("moves the API server first, also under --no-wait, and the rest with no failed call", async () => {
    await store.put(seed("v1.140.0"));
    await pods.set("gardener-apiserver", "unready");
    const { failures } = await withTraffic(virtual, async () => {
      const { exports } = await at("v1.142.0").succeed(["reconcile", "--no-wait"]);
      expect(exports.pending.join()).to.include("the API server has not rolled out yet");
      expect([await tagOf("apiserver"), await tagOf("scheduler")]).to.deep.equal(["v1.142.0", "v1.141.6"]);
      await pods.release("gardener-apiserver");
      await at("v1.142.0").succeed("reconcile");
    });
    expect(failures).to.deep.equal([]);
    expect(await tagOf("scheduler")).to.equal("v1.142.0");
    expect(await announced()).to.include("v1.142.0");
    expect(await garden.get("APIService", "v1alpha1.settings.gardener.cloud")).to.equal(undefined);
    expect(JSON.stringify(await garden.get("ClusterRole", "gardener.cloud:viewer"))).not.to.include(
      "settings.gardener.cloud",
    );
  });
});

describe("the last two upgrades", () => {
  const monitoring = () =>
    garden.list("Secret", { namespace: "garden", labelSelector: "gardener.cloud/role=global-monitoring" });
  const grants = async (role, resource) =>
    (await garden.get("ClusterRole", `gardener.cloud:system:${role}`)).rules.some(({ resources }) =>
      resources.includes(resource),
    );

  it("keep the monitoring Secret that the controller manager made, and grant rights before the pods need them", async () => {
    await reset();
    await at("v1.147.0").succeed("reconcile");
    expect(await monitoring()).to.deep.equal([]);
    expect(await grants("read-global-resources", "controllerregistrations")).to.equal(false);
    const labels = { "gardener.cloud/role": "global-monitoring" };
    await garden.putSecret("garden/theirs", { username: "a", password: "b" }, { labels });

    await at("v1.148.0").succeed("reconcile");
    expect((await monitoring()).map(({ metadata }) => metadata.name)).to.deep.equal(["theirs"]);
    expect(await grants("read-global-resources", "controllerregistrations")).to.equal(true);

    await garden.delete("Secret", "garden/theirs");
    const writes = await recordWrites();
    await at("v1.149.0").succeed("reconcile");
    const names = (await writes()).map(({ resource, name }) => `${resource}/${name}`);
    const role = names.indexOf("clusterroles/gardener.cloud:system:admission-controller");
    expect(role).to.be.within(0, names.indexOf("deployments/gardener-admission-controller"));
    await eventually(async () => expect(await monitoring()).to.have.length(1));
  });
});
