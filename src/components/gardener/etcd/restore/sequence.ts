// A restore of etcd, step by step:
//
// 1. Request  The imports or the command name an id that this garden has not restored yet. See progress.ts.
// 2. Trial    While the garden serves: check the nodes, the images, the store and the volumes. Prepare the data on the
//             first member's volume, beside its present data, and read every object (trial.ts). Back up the present data.
// 3. Begin    Store the restore in the state. From here on, any run finishes it, with or without the request.
// 4. Stop     Delete the CronJobs and etcd's clients, and then the shipper, so that the store has the last write.
// 5. Swap     Stop etcd. Each volume moves its data aside, and the first member's volume puts the prepared data in its
//             place. A mark on that claim uses the id up.
// 6. Start    Start the first member alone. The ordinary waves then start the API servers and Gardener.
// 7. Finish   Add the other members. Record the id in etcd's own data and, with the next snapshot, in the store.
//
// The garden is down from step 4 to step 6, and no data is copied in that time. A run may die after any write. Before
// step 3, the next run begins anew or cleans up. Up to the mark, it goes on at step 3. After it, it is an ordinary run.
import type { V1StatefulSet } from "@kubernetes/client-node";
import { describePoint } from "../../../../backup-agent/index.ts";
import { allOrErrors, messageOf, type ObjectRef } from "../../../../kube/index.ts";
import { inRuntime, Refusal, type Effect, type TaskContext } from "../../../../operation/index.ts";
import { namespacePermissions, runtimeRef } from "../../common/names.ts";
import type { NamedWave } from "../../common/waves.ts";
import { AGENT_PERMISSIONS } from "../jobs/agent.ts";
import { restoredView } from "../members/forecast.ts";
import { startAloneTask } from "../members/converge.ts";
import { bootstrapConfigMap, bootstrapData, type EtcdMaterial } from "../members/objects.ts";
import { readEtcdObjects, recordedMembers } from "../members/view.ts";
import { goalOf, grownClaims, memberWave } from "../members/wave.ts";
import {
  BACKUP,
  BOOTSTRAP,
  CLAIM_MARK,
  DEFRAG,
  PREPARING_MARK,
  RESTORES_MARK,
  SHIPPER,
  STATEFUL_SET,
  VERIFY,
} from "../names.ts";
import type { EtcdState, Restoring } from "../state.ts";
import { annotate, claimEffects, removeUnusableClaims, takesPart } from "./claims.ts";
import type { Restore } from "./context.ts";
import { imageEffects, pullNewImages } from "./images.ts";
import { refuseIfQuorumIsBack, stoppablePods, waitUntilStopped } from "./pods.ts";
import { PREPARE_EFFECTS } from "./prepare.ts";
import { annotateBootstrap, storeProgress } from "./record.ts";
import { describeTarget } from "./request.ts";
import { storeEffects, takeSafetySnapshot } from "./store.ts";
import { prepareOnNewVolume, runTrial } from "./trial.ts";
import { swapFolders, volumeEffects, volumesOf } from "./volumes.ts";

export type RestoreWaveName = "restore-trial" | "restore-stop" | "restore-replace";
type RestoreWave = NamedWave<RestoreWaveName, EtcdState>;
type Context = TaskContext<EtcdState>;

const NEEDS = [
  ...AGENT_PERMISSIONS,
  ...namespacePermissions("", "pods", "list"),
  ...namespacePermissions("", "persistentvolumeclaims", "create", "patch", "delete"),
  ...namespacePermissions("", "configmaps", "patch"),
];
const NOTE_PROGRESS: Effect = { ...runtimeRef(BOOTSTRAP), action: "change", detail: "note the restore's progress" };

/** The Deployments that use etcd, and the images that they will start with. */
interface Clients {
  clients: readonly ObjectRef[];
  clientImages: readonly string[];
}

/** Steps 2 to 5. */
export function restoreWaves(restore: Restore, inputs: Clients): RestoreWave[] {
  return [trialWave(restore, inputs), stopWave(inputs.clients), replaceWave(restore)];
}

/** Steps 2 and 3. */
function trialWave(restore: Restore, { clients, clientImages }: Clients): RestoreWave {
  const { request, jobs, live, isPrepared } = restore;

  async function check(task: Context): Promise<Restoring> {
    const pods = await stoppablePods(task, [...clients, SHIPPER, STATEFUL_SET]);
    if (!restore.isResumed) await pullNewImages(task, jobs.etcd, clientImages, pods);
    const restoring = isPrepared && restore.state.restoring ? restore.state.restoring : await runTrial(task, restore);
    await refuseIfQuorumIsBack(task, restore);
    return restoring;
  }

  async function run(task: Context): Promise<void> {
    const restoring = await check(task).catch((cause: unknown) => {
      task.signal.throwIfAborted();
      throw trialFailure(restore, cause);
    });
    // The garden may have served on since an earlier run, so each run takes the snapshot anew.
    const safetySnapshot = (await takeSafetySnapshot(task, restore)) ?? restoring.safetySnapshot;
    await storeProgress(task, restore, { ...restoring, safetySnapshot });
  }

  const preparing = [
    ...volumeEffects("inspect", "check the member's volume", live),
    ...PREPARE_EFFECTS,
    ...claimEffects(),
  ];
  return {
    name: "restore-trial",
    title: "Prepare the restore",
    objects: [
      inRuntime(bootstrapConfigMap(recordedMembers(live.view), "existing"), { ownership: "created" }),
      ...grownClaims(jobs.etcd, live),
    ],
    task: {
      title: `Prepare ${describeTarget(request.target)}`,
      effects: [...imageEffects(jobs.etcd), ...storeEffects(restore), ...(isPrepared ? [] : preparing), NOTE_PROGRESS],
      needs: NEEDS,
      run,
    },
  };
}

function trialFailure({ request, state }: Restore, cause: unknown): Error {
  const garden = state.restoring ? `the restore ${state.restoring.id} stays half done` : "nothing was stopped";
  const message = `Cannot restore ${describeTarget(request.target)}, and ${garden}. ${messageOf(cause)}`;
  return cause instanceof Refusal ? new Refusal(message, { cause }) : new Error(message, { cause });
}

/** Step 4. An API server that kept running would serve objects from its cache that the restored data does not have. */
function stopWave(clients: readonly ObjectRef[]): RestoreWave {
  return {
    name: "restore-stop",
    title: "Stop etcd's clients",
    remove: [BACKUP, VERIFY, DEFRAG, ...clients].map(runtimeRef),
    task: { title: "Stop etcd's clients", run: (task) => waitUntilStopped(task, clients) },
  };
}

async function stopEtcd(task: Context, restore: Restore): Promise<void> {
  await waitUntilStopped(task, [SHIPPER]);
  await refuseIfQuorumIsBack(task, restore);
  const workload = await task.read("runtime").get<V1StatefulSet>(STATEFUL_SET);
  if (workload?.spec?.replicas) await task.write("runtime").patch(workload, { spec: { replicas: 0 } });
  await waitUntilStopped(task, [STATEFUL_SET]);
  await task.refresh(runtimeRef(STATEFUL_SET));
}

/** Step 5. The members' data is not deleted: it stays on their volumes, in a folder `former-…`. */
function replaceWave(restore: Restore): RestoreWave {
  const { request, jobs, live } = restore;

  async function run(task: Context): Promise<void> {
    await stopEtcd(task, restore);
    let restoring = restore.state.restoring as Restoring;
    await removeUnusableClaims(task, restoring.givenUp);
    if (!restoring.first)
      restoring = await storeProgress(task, restore, await prepareOnNewVolume(task, restore, restoring));

    const { token, first } = restoring;
    const { claims } = await readEtcdObjects(task.read("runtime"));
    // The nodes of the stopped pods have the volumes attached and the agent's image pulled.
    const volumes = volumesOf({ claims, pods: live.pods }).filter(({ claim }) => takesPart(claim, token));
    const swaps = volumes.map((volume) =>
      swapFolders(task, jobs, volume, { token, installs: volume.ordinal === first?.ordinal }),
    );
    const areSwapped = (await allOrErrors(swaps)).every(Boolean);
    const firstVolume = volumes.find(({ ordinal }) => ordinal === first?.ordinal);
    if (!first || !firstVolume || !areSwapped) {
      await storeProgress(task, restore, { ...restoring, first: undefined });
      throw new Error(
        "A member's volume has changed since the data was prepared. Run reconcile, which prepares it again.",
      );
    }

    for (const { claim } of volumes.filter((volume) => volume !== firstVolume))
      await annotate(task, claim, { [CLAIM_MARK]: "spare", [PREPARING_MARK]: null });
    const bootstrap = await task.read("runtime").get(BOOTSTRAP);
    if (bootstrap) await task.write("runtime").patch(bootstrap, { data: bootstrapData([first.ordinal], "existing") });

    // With this write, the id is used up.
    const finished = [...restore.state.restores, request.id];
    await annotate(task, firstVolume.claim, {
      [CLAIM_MARK]: "member",
      [PREPARING_MARK]: null,
      [RESTORES_MARK]: JSON.stringify(finished),
    });
    await annotateBootstrap(task, { [RESTORES_MARK]: JSON.stringify(finished) });

    const { reached, snapshot, survivor } = first.outcome;
    task.note(`Restored etcd to ${describePoint(reached)}, from ${snapshot ?? `the volume of ${survivor}`}.`);
  }

  return {
    name: "restore-replace",
    title: "Restore etcd",
    remove: [runtimeRef(SHIPPER)],
    task: {
      title: `Replace etcd's data with ${describeTarget(request.target)}`,
      effects: [
        { ...runtimeRef(STATEFUL_SET), action: "change", detail: "stop etcd", possible: !live.statefulSet },
        ...volumeEffects("swap", "move the member's data aside", live),
        ...[...PREPARE_EFFECTS, ...claimEffects()].map((effect) => ({ ...effect, possible: true })),
        NOTE_PROGRESS,
      ],
      needs: NEEDS,
      run,
    },
  };
}

/** Step 6. It is the members' ordinary wave, but the API servers do not wait for further members to copy the data. */
export function startWave({ jobs: { etcd }, live }: Restore, material: EtcdMaterial): NamedWave<"etcd"> {
  const stopped = { ...live, claims: [], view: restoredView() };
  return { ...memberWave(etcd, material, stopped), task: startAloneTask(goalOf(etcd)) };
}
