// Gets the data of a restore, reads all of it with the garden's keys, and leaves it on the first member's volume.
import satisfies from "semver/functions/satisfies.js";
import {
  DATA_FOLDER_NAME,
  preparedFolder,
  type Examined,
  type FailureCode,
  type RestoreTarget,
} from "../../../../backup-agent/index.ts";
import type { Findings } from "../../../../imports/index.ts";
import { hasNoNode, messageOf } from "../../../../kube/index.ts";
import type { Effect, TaskContext } from "../../../../operation/index.ts";
import { gardenField } from "../../common/names.ts";
import { describeStore } from "../backup/store.ts";
import { agentEffects, AgentFailure, runAgent } from "../jobs/agent.ts";
import { JobFailure } from "../jobs/run.ts";
import { CLAIM_MARK, DATA_MOUNT, memberHost, memberName, peerUrl } from "../names.ts";
import type { Store } from "../settings.ts";
import type { Restoring } from "../state.ts";
import type { Restore } from "./context.ts";
import { onVolume, restoreJob, type InspectedVolumes, type Volume } from "./volumes.ts";

/** Far more revisions than a landscape writes between two runs. */
const REVISION_MARGIN = 1_000_000_000;
/** With these, neither the survivor nor the store has given data. Another survivor may. */
const NO_DATA: FailureCode[] = ["damaged", "store", "target"];

/** `store` is undefined if there is none, or if it does not answer. */
export interface Source extends Pick<Restoring, "token" | "snapshot"> {
  store: Store | undefined;
}

export interface Prepared {
  ordinal: number;
  examined: Examined;
}

export const PREPARE_EFFECTS: Effect[] = [
  ...agentEffects("prepare", "restore the data beside the present data, and read every object", restoreJob("prepare")),
  ...agentEffects("verify", "test the data, if no volume can take it yet", restoreJob("verify")).map((effect) => ({
    ...effect,
    possible: true,
  })),
];

/** Without a higher revision, a watch from before the restore gets neither events nor an error. */
export function canRaiseRevision(version: string): boolean {
  return satisfies(version, "~3.4.27 || >=3.5.10");
}

export function warnIfRevisionCannotBeRaised(version: string, findings: Findings): void {
  if (canRaiseRevision(version)) return;
  findings.warn(
    gardenField("etcd", "restore"),
    `cannot raise the revision with etcd ${version}; restart every gardenlet afterwards`,
  );
}

/** Once a snapshot has passed, the restore accepts only that file. */
function targetOf({ request }: Restore, { snapshot }: Source): RestoreTarget {
  return snapshot ? { kind: "snapshot", name: snapshot.name } : request.target;
}

async function prepareOn(
  task: TaskContext<unknown>,
  restore: Restore,
  source: Source,
  volume: Volume,
  survivor?: string,
): Promise<Prepared> {
  const { jobs, request, state } = restore;
  const { store = {}, token, snapshot } = source;
  const { ordinal } = volume;
  const bump = canRaiseRevision(jobs.version) ? (state.revision ?? 0) + REVISION_MARGIN : undefined;
  const member = { name: memberName(ordinal), peerUrl: peerUrl(ordinal), token, bump };
  const into = preparedFolder(DATA_MOUNT, token);
  // etcd 3.4 looks the member's name up while it restores, and that member may have no pod.
  const hostAliases = [{ ip: "127.0.0.1", hostnames: [memberHost(member.name)] }];
  const examined = await runAgent(
    task,
    jobs,
    { task: "prepare", store, target: targetOf(restore, source), into, member, survivor },
    { ...restoreJob("prepare"), ...onVolume(volume), pod: { hostAliases } },
  );
  if (snapshot && examined.snapshot?.sha256 !== snapshot.sha256) {
    throw new Error(
      `The file has changed since the restore ${request.id} checked it. To restore it as it is now, give a new id.`,
    );
  }
  return { ordinal, examined };
}

/** One pod needs both claims, and they may be in different zones. */
function isOutOfReach(error: unknown, { store }: Source): boolean {
  return store?.persistentVolumeClaim !== undefined && error instanceof JobFailure && hasNoNode(error.pod);
}

async function prepareSurvivor(
  task: TaskContext<unknown>,
  restore: Restore,
  source: Source,
  volume: Volume,
): Promise<Prepared[]> {
  const name = memberName(volume.ordinal);
  try {
    return [await prepareOn(task, restore, source, volume, `${DATA_MOUNT}/${DATA_FOLDER_NAME}`)];
  } catch (error) {
    if (isOutOfReach(error, source)) {
      task.warn(`No node can mount both the backups and the volume of ${name}, so their data is not compared.`);
      return prepareSurvivor(task, restore, { ...source, store: undefined }, volume);
    }
    if (!(error instanceof AgentFailure) || !NO_DATA.includes(error.code)) throw error;
    task.warn(`The data of ${name} cannot be used. ${error.message}`);
    return [];
  }
}

async function prepareFromStore(
  task: TaskContext<unknown>,
  restore: Restore,
  source: Source,
  [volume, ...others]: readonly Volume[],
): Promise<Prepared> {
  const { store } = source;
  if (!store || !volume) throw new Error("No member's data can be read, and no backup store answers.");
  try {
    return await prepareOn(task, restore, source, volume);
  } catch (cause) {
    if (!isOutOfReach(cause, source)) throw cause;
    if (others.length > 0) return prepareFromStore(task, restore, source, others);
    throw new Error(
      `No node can mount both ${describeStore(store)} and a member's volume. They may be in different zones. ` +
        "Copy the snapshot to a remote, or to a claim in the member's zone, and name that store in " +
        `virtualGarden.etcd.restore.from. ${messageOf(cause)}`,
      { cause },
    );
  }
}

/** The survivor with the newest data becomes the first member. Without one, the first volume that can take the data does. */
export async function prepareData(
  task: TaskContext<unknown>,
  restore: Restore,
  source: Source,
  volumes: InspectedVolumes["usable"],
): Promise<Prepared> {
  const survivors = volumes.filter(
    ({ claim, hasData }) => restore.wantsSurvivor && hasData && claim.metadata.annotations?.[CLAIM_MARK] === "member",
  );
  const candidates: Prepared[] = [];
  for (const volume of survivors) candidates.push(...(await prepareSurvivor(task, restore, source, volume)));
  const [newest] = candidates.toSorted((one, other) => other.examined.reached.revision - one.examined.reached.revision);
  return newest ?? prepareFromStore(task, restore, source, volumes);
}

/** For a restore that gets its volume only once etcd has stopped. It does the same in a scratch folder. */
export function testData(task: TaskContext<unknown>, restore: Restore, source: Source): Promise<Examined> {
  const { store } = source;
  if (!store) throw new Error("No member's volume can be used, and no backup store answers.");
  return runAgent(
    task,
    restore.jobs,
    { task: "verify", store, target: targetOf(restore, source) },
    restoreJob("verify"),
  );
}
