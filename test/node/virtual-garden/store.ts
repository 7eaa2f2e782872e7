// Looking into a backup store, and slips around it.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runtime } from "../../bed/index.ts";
import { inTime } from "../scenario.ts";
import { claimOf } from "./landscape.ts";

const STATE = "garden/groundwork-gardener";

/** Each file's hash by its name. */
export function contentsOfStore({ files }) {
  const hashOf = (name) =>
    createHash("sha256")
      .update(readFileSync(join(files, name)))
      .digest("hex");
  return Object.fromEntries(readdirSync(files).map((name) => [name, hashOf(name)]));
}

/** Starts the CronJob's Job, as `kubectl create job --from` does, and says how it has ended. */
export async function runScheduledBackup() {
  const { jobTemplate } = (await runtime.get("CronJob", "garden/virtual-garden-etcd-backup")).spec;
  const { metadata } = await runtime.create({
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { generateName: "virtual-garden-etcd-backup-", namespace: "garden" },
    spec: jobTemplate.spec,
  });
  return inTime(async () => {
    const { status } = await runtime.get("Job", `garden/${metadata.name}`);
    return ["succeeded", "failed"].find((ending) => status[ending]);
  });
}

/** As if an older state and older objects were put back: only etcd's data still names the restores. */
export async function forgetRestores() {
  const { data } = await runtime.get("Secret", STATE);
  const state = JSON.parse(Buffer.from(data["state.json"], "base64"));
  Object.assign(state.virtualGarden.etcd, { restores: [], checked: undefined });
  await runtime.patch("Secret", STATE, {
    data: { "state.json": Buffer.from(JSON.stringify(state)).toString("base64") },
  });
  const unmarked = { metadata: { annotations: { "groundwork/etcd-restores": null } } };
  await runtime.patch("PersistentVolumeClaim", claimOf(0), unmarked);
  await runtime.patch("ConfigMap", "garden/virtual-garden-etcd-main-bootstrap", unmarked);
}
