import { expect } from "chai";
import { load } from "js-yaml";
import { shoot } from "../../bed/gardener/landscape.ts";
import { controlPlane, parts, seedEntry, withSpec } from "../../bed/gardenlet/index.ts";
import { garden, runtime, writesDuring } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { crdObject } from "../../../src/manifests/crds.ts";
import { gardenletPods, withGardenAndStandIn } from "./gardenlet.ts";

const { gardenlet } = parts;
const STOP = "shoot.gardener.cloud/emergency-stop-reconciliations";
const MARKER = "garden/groundwork-seed-first";
const SHOOT = `garden-dev/${shoot.metadata.name}`;
const LEASES = "gardener-system-seed-lease";

const released = { componentConfiguration: { seedConfig: { metadata: { annotations: { [STOP]: "false" } } } } };
const withBackup = merged(released, withSpec({ backup: { provider: "test" } }), {
  seedBackupStringCredentials: { key: "a-key" },
  waitFor: "gardenlet",
});
const confirming = ({ stderr }) => `--confirm=${/loss-[0-9a-f]+/.exec(stderr)[0]}`;

async function refused(...args) {
  let run;
  expect(await writesDuring(async () => (run = await gardenlet.attempt(...args))), run?.stderr).to.deep.equal([]);
  expect(run.code, run.stderr).to.be.oneOf([1, 2]);
  return run;
}

function beat(ageMs) {
  const renewTime = new Date(Date.now() - ageMs).toISOString().replace("Z", "000Z");
  const metadata = { namespace: LEASES, name: "first" };
  return garden.apply({ apiVersion: "coordination.k8s.io/v1", kind: "Lease", metadata, spec: { renewTime } });
}

/** The Seed's annotation, and whether the newest pod's ShootState controller is on. */
async function holdOnShoots() {
  const { volumes } = (await runtime.get("Deployment", "garden/gardenlet")).spec.template.spec;
  const file = volumes.find(({ name }) => name === "gardenlet-config").configMap.name;
  const { controllers } = load((await runtime.get("ConfigMap", `garden/${file}`)).data["config.yaml"]);
  const { annotations } = (await garden.get("Seed", "first")).metadata;
  return { stop: annotations?.[STOP], writesShootStates: controllers.shootState.concurrentSyncs > 0 };
}

describe(`a Seed whose cluster is lost, with a stand-in gardenlet and ${controlPlane}`, function () {
  withGardenAndStandIn(this);

  before(async () => {
    const { apiVersion } = shoot;
    await garden.create({ apiVersion, kind: "Seed", ...seedEntry().componentConfiguration.seedConfig });
    await garden.status("Seed", "first", { clusterIdentity: "the-lost-one" });
    await garden.create(merged(shoot, { spec: { seedName: "first" } }));
    await garden.status("Shoot", SHOOT, { seedName: "first", technicalID: "shoot--dev--first-shoot" });
    await garden.namespace(LEASES);
  });

  it("does not move while its gardenlet works", async () => {
    await beat(0);
    const { stderr } = await refused("reconcile");
    expect(stderr).to.include("belongs to the cluster the-lost-one").and.include("still at work");
    expect(stderr).to.not.include("--confirm");
  });

  it("is not deleted from another cluster, and does not move to one with other networks", async () => {
    await beat(600_000);
    expect((await refused(["delete", "--force"])).stderr).to.include("first run reconcile to move the Seed here");
    expect((await refused("reconcile", withSpec({ networks: { pods: "10.77.0.0/16" } }))).stderr).to.include(
      "a cluster that replaces its lost one needs the same",
    );
  });

  it("moves on a confirmation, and holds the Shoots that have lost their control planes", async () => {
    const asked = await refused("reconcile");
    expect(asked.stderr).to.match(/Seed first belongs to the cluster the-lost-one.*silent since .*\(10 min\)/);
    const { stderr, exports } = await gardenlet.succeed(["reconcile", confirming(asked)]);
    expect(exports.pending.join()).to.include("The Seed first holds all its Shoots");
    expect(stderr).to.include(`these Shoots have lost their control planes: ${SHOOT}`);
    expect(await holdOnShoots()).to.deep.equal({ stop: "true", writesShootStates: false });
  });

  it("then needs no confirmation and no write, and is not healthy", async () => {
    expect(await writesDuring(() => gardenlet.succeed("reconcile"))).to.deep.equal([]);
    const { code, stdout } = await gardenlet.attempt("status");
    expect(stdout).to.include("it reconciles no Shoot");
    expect(code).to.equal(3);
  });

  it("stays here and stays held when the garden goes back to before the move", async () => {
    const before = await gardenletPods();
    await garden.patch("ConfigMap", MARKER, { data: { movedTo: null, rollout: "earlier" } });
    await garden.patch("Seed", "first", { metadata: { annotations: { [STOP]: null } } });
    expect((await gardenlet.succeed("reconcile")).stderr).to.include("the garden does not have its current Seed");
    expect(await gardenletPods()).to.not.have.members(before);
    expect(await holdOnShoots()).to.deep.equal({ stop: "true", writesShootStates: false });
  });

  it("stays held when its state is lost", async () => {
    await runtime.delete("Secret", "garden/groundwork-gardenlet");
    await gardenlet.succeed("reconcile");
    expect(await holdOnShoots()).to.deep.equal({ stop: "true", writesShootStates: false });
  });

  it("releases those Shoots only on a confirmation that names them", async () => {
    const asked = await refused("reconcile", released);
    expect(asked.stderr).to.include(`Shoot/${SHOOT}`);
    await gardenlet.succeed(["reconcile", confirming(asked)], released);
    expect(await holdOnShoots()).to.deep.equal({ stop: "false", writesShootStates: true });
    await gardenlet.succeed("status", released);
  });

  it("is registered again, with no confirmation, when the garden goes back to before it was added", async () => {
    const metadata = { finalizers: null, annotations: { "confirmation.gardener.cloud/deletion": "true" } };
    await garden.patch("Shoot", SHOOT, { metadata });
    await garden.delete("Shoot", SHOOT);
    await garden.delete("Seed", "first");
    await garden.delete("ConfigMap", MARKER);
    await runtime.namespace("extension-test-abcde", { "gardener.cloud/role": "extension" });
    const { stderr } = await gardenlet.succeed("reconcile", withBackup);
    expect(stderr).to.include("no ControllerInstallation in the garden: test-abcde");
    expect((await garden.get("Seed", "first")).spec.backup.provider).to.equal("test");
  });

  it("is deleted only on a confirmation that names its bucket and others' objects of its kinds", async () => {
    const facts = { group: "fluentbit.fluent.io", version: "v1alpha2", scope: "Cluster" };
    await runtime.installCrd(crdObject({ ...facts, kind: "ClusterOutput", plural: "clusteroutputs" }));
    const output = (name, manager, owner) => {
      const ownerReferences = owner && [
        { apiVersion: owner.apiVersion, kind: owner.kind, name: owner.metadata.name, uid: owner.metadata.uid },
      ];
      const metadata = { name, labels: { by: manager }, ownerReferences };
      return runtime.apply(
        { apiVersion: "fluentbit.fluent.io/v1alpha2", kind: "ClusterOutput", metadata },
        { manager },
      );
    };
    await output("seeds-child", "an-operator", await output("seeds-own", "gardenlet"));
    await output("their-child", "an-operator", await output("theirs", "kubectl"));

    const asked = await refused("delete", withBackup);
    const { uid } = (await garden.get("Seed", "first")).metadata;
    expect(asked.stderr).to.include(`would delete its BackupBucket ${uid}`);
    expect(asked.stderr.match(/ClusterOutput\/\S+/g)).to.deep.equal([
      "ClusterOutput/their-child",
      "ClusterOutput/theirs",
    ]);
    await gardenlet.succeed(["delete", confirming(asked)], withBackup);
    expect(await garden.get("Seed", "first")).to.equal(undefined);
  });
});
