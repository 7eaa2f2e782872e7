import { expect } from "chai";
import { eventually, runtime, writesDuring } from "../bed/index.ts";
import { reconcile } from "../node/scenario.ts";
import { defaultBackup, describeGarden, landscape } from "../node/virtual-garden/landscape.ts";

const CLAIM = "garden/garden-backups";

describeGarden("a backup claim that someone deletes", () => {
  before(async () => {
    await landscape.succeed(reconcile, defaultBackup);
    await runtime.delete("PersistentVolumeClaim", CLAIM);
  });

  it("is trouble, and no run lets its snapshots go unasked", async () => {
    const writes = await writesDuring(async () => {
      const diagnosis = await landscape.attempt("diagnose", defaultBackup);
      expect([diagnosis.code, diagnosis.stdout.includes(CLAIM)], diagnosis.stdout).to.deep.equal([3, true]);
      expect((await landscape.attempt(reconcile, defaultBackup)).stderr).to.include("all its data will go with it");
      expect((await landscape.attempt("delete", defaultBackup)).stderr)
        .to.include("needs a confirmation")
        .and.include("garden-backups");
    });
    expect(writes).to.deep.equal([]);
  });

  it("is made anew, with a first snapshot, once the finished pods are deleted, as the refusal advises", async () => {
    for (const { metadata } of await runtime.list("Pod", {
      namespace: "garden",
      labelSelector: "component=etcd-backup",
    }))
      await runtime.delete("Pod", `garden/${metadata.name}`);
    await eventually(async () => !(await runtime.get("PersistentVolumeClaim", CLAIM)));
    expect((await landscape.succeed(reconcile, defaultBackup)).stderr).to.include("Snapshot");
    await landscape.succeed("status", defaultBackup);
  });
});
