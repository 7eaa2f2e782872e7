// Looking into a backup store, and slips around it.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { runtime } from "../../bed/index.ts";
import { inTime } from "../scenario.ts";
import { claimOf } from "./landscape.ts";

const STATE = "garden/groundwork-gardener";

/** The paths of all files, with those of the changes. */
export function filesIn({ files }) {
  const entries = readdirSync(files, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map(({ parentPath, name }) => relative(files, join(parentPath, name)));
}

/** Each file's hash by its name, without the changes, to which a shipper may be adding. */
export function contentsOfStore(store) {
  const hashOf = (name) =>
    createHash("sha256")
      .update(readFileSync(join(store.files, name)))
      .digest("hex");
  const names = filesIn(store).filter((name) => !name.startsWith("chains/"));
  return Object.fromEntries(names.map((name) => [name, hashOf(name)]));
}

/** Starts the Job of the CronJob for `backup` or `verify`, as `kubectl create job --from` does, and gives its name. */
export async function startScheduled(purpose) {
  const { apiVersion, kind, metadata, spec } = await runtime.get("CronJob", `garden/virtual-garden-etcd-${purpose}`);
  const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }];
  const job = await runtime.create({
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { ...spec.jobTemplate.metadata, generateName: `${metadata.name}-`, namespace: "garden", ownerReferences },
    spec: spec.jobTemplate.spec,
  });
  return job.metadata.name;
}

/** Waits for the Job, and for its CronJob to note a success. Gives "succeeded" or "failed". */
export function endOfJob(name) {
  return inTime(async () => {
    const { metadata, status } = await runtime.get("Job", `garden/${name}`);
    if (status.conditions?.some(({ type }) => type === "Failed")) return "failed";
    const schedule = await runtime.get("CronJob", `garden/${metadata.ownerReferences[0].name}`);
    return status.completionTime && schedule.status.lastSuccessfulTime >= status.completionTime && "succeeded";
  });
}

export const runScheduledBackup = async () => endOfJob(await startScheduled("backup"));
export const runScheduledVerification = async () => endOfJob(await startScheduled("verify"));

/** The objects of Jobs that served one command, and that should be gone after it. */
export async function leftovers() {
  const lists = ["Job", "Secret", "NetworkPolicy"].map((kind) => runtime.list(kind, { namespace: "garden" }));
  const isLeft = ({ labels = {}, ownerReferences = [] }) =>
    "groundwork/one-off" in labels || ownerReferences.some(({ kind }) => kind === "Job");
  return (await Promise.all(lists)).flat().flatMap(({ metadata }) => (isLeft(metadata) ? metadata.name : []));
}

/** As if an older state and older objects were put back: only etcd's data still names the restores. */
export async function forgetRestores() {
  const { data } = await runtime.get("Secret", STATE);
  const state = JSON.parse(Buffer.from(data["state.json"], "base64"));
  Object.assign(state.virtualGarden.etcd, { restores: [], lastRestore: undefined });
  await runtime.patch("Secret", STATE, {
    data: { "state.json": Buffer.from(JSON.stringify(state)).toString("base64") },
  });
  const unmarked = { metadata: { annotations: { "groundwork/etcd-restores": null } } };
  await runtime.patch("PersistentVolumeClaim", claimOf(0), unmarked);
  await runtime.patch("ConfigMap", "garden/virtual-garden-etcd-main-bootstrap", unmarked);
}
