import { expect } from "chai";
import { eventually, runtime, writesDuring } from "../bed/index.ts";
import { reconcile } from "../node/scenario.ts";
import { defaultBackup, describeGarden, landscape } from "../node/virtual-garden/landscape.ts";
import { runScheduledVerification } from "../node/virtual-garden/store.ts";

const CLAIM = "garden/garden-backups";

describeGarden("the claim of the backups", () => {
  it("is a new garden's store by default, whose snapshots are verified and whose room is watched", async () => {
    await landscape.succeed(reconcile, defaultBackup);
    expect(await runScheduledVerification()).to.equal("succeeded");
    expect((await landscape.succeed("status", defaultBackup)).stdout)
      .to.match(/\d+ MiB of \d+ MiB were free after the last backup/)
      .and.match(/the last good verification is .* and read \d+ objects/);
  });

  it("is trouble once someone deletes it, and no run lets its snapshots go unasked", async () => {
    await runtime.delete("PersistentVolumeClaim", CLAIM);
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
      labelSelector: "component in (etcd-backup, etcd-verify)",
    }))
      await runtime.delete("Pod", `garden/${metadata.name}`);
    await eventually(async () => !(await runtime.get("PersistentVolumeClaim", CLAIM)));
    expect((await landscape.succeed(reconcile, defaultBackup)).stderr).to.include("Snapshot");
    await landscape.succeed("status", defaultBackup);
  });
});
