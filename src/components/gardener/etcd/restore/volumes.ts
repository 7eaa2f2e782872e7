// The Jobs of a restore that work on the members' volumes.
import type { V1Affinity } from "@kubernetes/client-node";
import type { AgentTasks } from "../../../../backup-agent/index.ts";
import { allOrErrors, hasNoNode, messageOf } from "../../../../kube/index.ts";
import type { Effect, Loss, TaskContext } from "../../../../operation/index.ts";
import { gardenObjectName, NAMESPACE } from "../../common/names.ts";
import { agentEffects, AgentFailure, runAgent, type AgentContext, type AgentOptions } from "../jobs/agent.ts";
import { JobFailure, stepsOf } from "../jobs/run.ts";
import { claimMount } from "../jobs/store-access.ts";
import { ORDINALS, type EtcdObjects, type EtcdView } from "../members/view.ts";
import { claimRef, DATA_MOUNT, memberName, PREPARING_MARK } from "../names.ts";
import { annotate, isUsable, type Claim } from "./claims.ts";

/** A dead disk never reports that it is dead. Its pod just does not start. */
const SILENT_MEMBER_MS = 2 * 60_000;
export const POD_START_MS = 5 * 60_000;

export interface Volume {
  ordinal: number;
  claim: Claim;
  /** The node of the member's pod. Most volumes can be attached to only one node at a time. */
  node?: string;
}

export interface InspectedVolumes {
  usable: (Volume & AgentTasks["inspect"]["result"])[];
  dead: (Volume & { cause: string })[];
}

export function restoreJob(step: string): AgentOptions {
  return { name: gardenObjectName(`etcd-restore-${step}`), component: "etcd-restore", startsWithinMs: POD_START_MS };
}

function onNode(name: string): V1Affinity {
  const nodeSelectorTerms = [{ matchFields: [{ key: "metadata.name", operator: "In", values: [name] }] }];
  return { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
}

export function onVolume({ ordinal, node }: Volume): AgentOptions {
  return {
    mounts: [claimMount("data", claimRef(ordinal).name, DATA_MOUNT)],
    affinity: node ? onNode(node) : undefined,
  };
}

/** These tasks need neither rclone nor etcd's programs, so their pod has one container. */
function smallJob(step: string, volume: Volume): AgentOptions {
  return { ...restoreJob(`${step}-${volume.ordinal}`), ...onVolume(volume), pod: { initContainers: [] } };
}

export function volumeEffects(
  step: "inspect" | "swap",
  detail: string,
  { claims }: Pick<EtcdObjects, "claims">,
): Effect[] {
  return ORDINALS.flatMap((ordinal) => {
    const effects = agentEffects(step, detail, restoreJob(`${step}-${ordinal}`));
    return effects.map((effect) => ({ ...effect, possible: effect.possible ?? !isUsable(claims[ordinal]) }));
  });
}

export function volumesOf({ claims, pods }: Pick<EtcdObjects, "claims" | "pods">): Volume[] {
  return claims.flatMap((claim, ordinal) =>
    isUsable(claim) ? { ordinal, claim, node: pods[ordinal]?.spec?.nodeName } : [],
  );
}

function commonFields({ etcd }: AgentContext) {
  return { store: {}, volume: DATA_MOUNT, keptBytes: etcd.quotaBytes };
}

/** A missing image, a full node or a full volume can be mended, and must never cost a volume. */
function blamesVolume(error: unknown): boolean {
  if (error instanceof AgentFailure) return error.code !== "room";
  if (!(error instanceof JobFailure)) return false;
  return hasNoNode(error.pod) || stepsOf(error.pod).some(({ state }) => state?.waiting?.reason === "ContainerCreating");
}

/** Mounts and writes each volume, and so lets it take part in the restore with this token. */
export async function inspectVolumes(
  task: TaskContext<unknown>,
  jobs: AgentContext,
  seen: EtcdObjects & { view: EtcdView },
  token: string,
): Promise<InspectedVolumes> {
  const inspect = async (volume: Volume) => {
    const answers = seen.view.members[volume.ordinal]?.answer !== undefined;
    const options = { ...smallJob("inspect", volume), startsWithinMs: answers ? POD_START_MS : SILENT_MEMBER_MS };
    await annotate(task, volume.claim, { [PREPARING_MARK]: token });
    if (!answers) task.progress(`${memberName(volume.ordinal)} does not answer. Its volume has two minutes to mount`);
    try {
      return { ...volume, ...(await runAgent(task, jobs, { task: "inspect", ...commonFields(jobs), token }, options)) };
    } catch (cause) {
      task.signal.throwIfAborted();
      if (!answers && blamesVolume(cause)) return { ...volume, cause: messageOf(cause) };
      throw new Error(`The volume of ${memberName(volume.ordinal)} cannot be checked. ${messageOf(cause)}`, { cause });
    }
  };
  const volumes = await allOrErrors(volumesOf(seen).map(inspect));
  return {
    usable: volumes.filter((volume) => "hasData" in volume),
    dead: volumes.filter((volume) => "cause" in volume),
  };
}

export function lossOf({ ordinal, claim, cause }: InspectedVolumes["dead"][number]): Loss {
  const text =
    `The volume of ${memberName(ordinal)} cannot be used: ${cause}\nIf its disk or its node can come back, wait for ` +
    "that. Otherwise the restore deletes this claim, with all its data, and the member gets a new volume:";
  return { text, objects: [claim] };
}

/** Removes what an unfinished restore has left on the volume. The next restore does that too, so this may fail. */
export async function cleanVolume(task: TaskContext<unknown>, jobs: AgentContext, volume: Volume): Promise<void> {
  await runAgent(task, jobs, { task: "inspect", ...commonFields(jobs) }, smallJob("inspect", volume)).catch(
    (error: unknown) => {
      task.signal.throwIfAborted();
      task.warn(`The volume of ${memberName(volume.ordinal)} may still hold a folder pending-…. ${messageOf(error)}`);
    },
  );
  await annotate(task, volume.claim, { [PREPARING_MARK]: null });
}

/** False if the volume does not hold what the restore has put there. */
export async function swapFolders(
  task: TaskContext<unknown>,
  jobs: AgentContext,
  volume: Volume,
  { token, installs }: { token: string; installs: boolean },
): Promise<boolean> {
  try {
    const call = { task: "swap", ...commonFields(jobs), token, installs } as const;
    return (await runAgent(task, jobs, call, smallJob("swap", volume))).swapped;
  } catch (cause) {
    task.signal.throwIfAborted();
    const command = `kubectl -n ${NAMESPACE} delete pvc/${volume.claim.metadata.name}`;
    throw new Error(
      `The garden is down, and the restore cannot use the volume of ${memberName(volume.ordinal)}. ${messageOf(cause)}\n` +
        `Mend the cause, and run reconcile. If that disk is dead, first give up its data with ${command}.`,
      { cause },
    );
  }
}
