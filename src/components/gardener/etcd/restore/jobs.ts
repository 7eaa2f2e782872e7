import type { V1Job } from "@kubernetes/client-node";
import satisfies from "semver/functions/satisfies.js";
import { Findings } from "../../../../imports/index.ts";
import type { Manifest } from "../../../../kube/index.ts";
import { when, type Container, type Mount } from "../../../../manifests/index.ts";
import { gardenField } from "../../common/names.ts";
import {
  claimMount,
  jobOf,
  pathIn,
  rcloneStep,
  SCRATCH,
  SNAPSHOT,
  snapshotStep,
  type JobContext,
} from "../jobs/steps.ts";
import { claimRef, DATA_FOLDER, DATA_MOUNT, memberHost, memberName, peerUrl } from "../names.ts";
import type { Store } from "../settings.ts";

export interface Source {
  store: Store;
  file: string;
  /** A Job fails unless the file has this hash. */
  sha256?: string;
  /** Added to the snapshot's revision. */
  bump: number;
}

export const STEPS = { hash: "hash", verify: "verify", copy: "keep-a-copy" };

const SUM_ANNOTATION = "groundwork/snapshot-sha256";
const SUM: Mount = {
  path: "/checked",
  volume: {
    name: "checked",
    downwardAPI: { items: [{ path: "sum", fieldRef: { fieldPath: `metadata.annotations['${SUM_ANNOTATION}']` } }] },
  },
};

function canBumpRevision(version: string): boolean {
  return satisfies(version, "~3.4.27 || >=3.5.10");
}

function fetchSteps(context: JobContext, { store, file, sha256 }: Source): Container[] {
  const compare = ["checksum", "--copy-links", "sha256", `${SUM.path}/sum`, SCRATCH.path, "--one-way"];
  return [
    rcloneStep(context, "fetch", ["copyto", "--retries=1", pathIn(store, file), SNAPSHOT], store),
    ...when(sha256 !== undefined, rcloneStep(context, STEPS.verify, compare, {}, [SUM])),
  ];
}

function restoreStep(context: JobContext, { bump }: Source, folder: string, mounts?: Mount[]): Container {
  const member = [`--name=${memberName(0)}`, `--initial-advertise-peer-urls=${peerUrl(0)}`];
  const cluster = [`--initial-cluster=${memberName(0)}=${peerUrl(0)}`, "--initial-cluster-token=$(POD_NAME)"];
  // Without a higher revision, a watch from before the restore would get neither events nor an error.
  const revision = when(canBumpRevision(context.version), `--bump-revision=${bump}`, "--mark-compacted");
  const args = ["restore", SNAPSHOT, `--data-dir=${folder}`, ...member, ...cluster, ...revision];
  return snapshotStep(context, "restore", args, mounts);
}

function restoreJob(context: JobContext, { sha256 }: Source, name: string, steps: Container[]): Manifest<V1Job> {
  return jobOf(context, "etcd-restore", `virtual-garden-etcd-restore-${name}`, steps, {
    // etcd 3.4 looks the member's name up while it restores, and that member is stopped.
    hostAliases: [{ ip: "127.0.0.1", hostnames: [memberHost(memberName(0))] }],
    annotations: sha256 === undefined ? {} : { [SUM_ANNOTATION]: `${sha256}  snapshot.db\n` },
  });
}

/**
 * Restores the snapshot into a scratch folder, and reports the file's hash. The Job then uploads the checked file as
 * `copy`.
 */
export function trialJob(context: JobContext, source: Source, copy?: string): Manifest<V1Job> {
  const { store } = source;
  const keep = (name: string) =>
    rcloneStep(context, STEPS.copy, ["copyto", "--ignore-times", SNAPSHOT, pathIn(store, name)], store);
  return restoreJob(context, source, "trial", [
    ...fetchSteps(context, source),
    restoreStep(context, source, `${SCRATCH.path}/trial`),
    rcloneStep(context, STEPS.hash, ["hashsum", "sha256", "--output-file=/dev/termination-log", SNAPSHOT], {}),
    ...(copy === undefined ? [] : [keep(copy)]),
  ]);
}

/** Moves a member's data aside. The first member gets the snapshot in its place. */
export function memberJob(context: JobContext, source: Source, ordinal: number): Manifest<V1Job> {
  const data = [claimMount("data", claimRef(ordinal).name, DATA_MOUNT)];
  const move = (name: string, ...args: string[]): Container => rcloneStep(context, name, args, {}, data);
  const restored = `${DATA_MOUNT}/restored-$(POD_NAME)`;
  return restoreJob(context, source, String(ordinal), [
    ...when(ordinal === 0, ...fetchSteps(context, source), restoreStep(context, source, restored, data)),
    move("ensure", "mkdir", DATA_FOLDER),
    move("set-aside", "moveto", DATA_FOLDER, `${DATA_MOUNT}/former-$(POD_NAME)`),
    ...when(ordinal === 0, move("install", "moveto", restored, DATA_FOLDER)),
  ]);
}

export function warnIfRevisionCannotBeRaised(version: string, findings: Findings): void {
  if (canBumpRevision(version)) return;
  findings.warn(
    gardenField("etcd", "restore"),
    `cannot raise the revision with etcd ${version}; restart every gardenlet afterwards`,
  );
}
