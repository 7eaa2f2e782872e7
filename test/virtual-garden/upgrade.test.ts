import { expect } from "chai";
import { recordWrites, writesDuring } from "../bed/index.ts";
import { reconcile } from "../node/scenario.ts";
import { API_SERVER, describeGarden, gardenOf, landscape, underLoad } from "../node/virtual-garden/landscape.ts";
import { kubernetesVersion, loadKubernetes } from "../node/virtual-garden/programs.ts";

const backedUp = { virtualGarden: { etcd: { backup: { persistentVolumeClaim: "garden-backups" } } } };

describeGarden("an upgrade of Kubernetes", () => {
  let former, garden;

  async function expectRefused(imports, versions, message) {
    let run;
    expect(
      await writesDuring(async () => (run = await landscape.attempt(reconcile, imports, { versions }))),
    ).to.deep.equal([]);
    expect(run.code, run.stderr).to.equal(1);
    expect(run.stderr).to.include(message);
  }

  before(async () => {
    former = await loadKubernetes(process.env.BED_FORMER_KUBERNETES);
    const { exports } = await landscape.succeed(reconcile, {}, { versions: { kubernetes: former } });
    garden = await gardenOf(exports);
  });

  it("refuses to skip a minor version", () => expectRefused(backedUp, { kubernetes: "v1.35.0" }, "Deploy v1.34 first"));

  it("refuses a minor version without a backup", () => expectRefused({}, {}, "upgradeWithoutBackup"));

  it("takes a snapshot, then the kube-apiserver, then the controller manager", async () => {
    const writes = await recordWrites();
    await underLoad(garden, () => landscape.succeed(reconcile, backedUp));
    const order = (await writes())
      .filter(({ resource }) => ["jobs", "deployments"].includes(resource))
      .map(({ name }) => name);
    expect(order.slice(0, 3)).to.deep.equal([
      "virtual-garden-etcd-backup-now",
      API_SERVER,
      "virtual-garden-kube-controller-manager",
    ]);
    expect((await garden.request("GET", "/version")).gitVersion).to.include(kubernetesVersion);
  });

  it("refuses the way back", () => expectRefused(backedUp, { kubernetes: former }, "cannot be downgraded"));
});
