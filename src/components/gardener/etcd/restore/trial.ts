// All that a restore checks and prepares before it stops anything.
import { randomBytes } from "node:crypto";
import type { Examined } from "../../../../backup-agent/index.ts";
import { allOrErrors, ignoring, type Live } from "../../../../kube/index.ts";
import type { TaskContext } from "../../../../operation/index.ts";
import { describeStore } from "../backup/store.ts";
import { readEtcdObjects } from "../members/view.ts";
import { claimRef, memberName, PREPARING_MARK } from "../names.ts";
import type { Restoring } from "../state.ts";
import { annotate, newFirstClaim, takesPart } from "./claims.ts";
import type { Restore } from "./context.ts";
import { canRaiseRevision, prepareData, testData, type Prepared, type Source } from "./prepare.ts";
import { confirmTakeover, listSource } from "./store.ts";
import { cleanVolume, inspectVolumes, lossOf, volumesOf, type InspectedVolumes } from "./volumes.ts";

/** Notes what the data is. A named snapshot is pinned, for the case that the data must be prepared again. */
function withData(task: TaskContext<unknown>, restoring: Restoring, { snapshot, warnings }: Examined): Restoring {
  for (const warning of warnings) task.warn(warning);
  return { ...restoring, snapshot: restoring.target.kind === "snapshot" ? snapshot : undefined };
}

function withFirstMember(
  task: TaskContext<unknown>,
  { jobs }: Restore,
  restoring: Restoring,
  { ordinal, examined }: Prepared,
): Restoring {
  const outcome = {
    id: restoring.id,
    at: task.read("runtime").clock.now().toISOString(),
    reached: examined.reached,
    counts: examined.counts,
    snapshot: examined.snapshot?.name,
    survivor: examined.snapshot ? undefined : memberName(ordinal),
    revisionRaised: canRaiseRevision(jobs.version),
  };
  return { ...withData(task, restoring, examined), first: { ordinal, outcome } };
}

/** For a restore without a usable volume. The first member's former claim must be gone. */
export async function prepareOnNewVolume(
  task: TaskContext<unknown>,
  restore: Restore,
  restoring: Restoring,
): Promise<Restoring> {
  const source = { ...restoring, store: restore.request.from ?? restore.jobs.etcd.given.backup };
  const claim = await newFirstClaim(task, restore.jobs.etcd, restoring.token);
  return withFirstMember(
    task,
    restore,
    restoring,
    await prepareData(task, restore, source, [{ ordinal: 0, claim, hasData: false }]),
  );
}

/** Leaves the volumes as they were before a trial that has failed. */
async function undo(
  task: TaskContext<unknown>,
  { jobs, live }: Restore,
  dead: InspectedVolumes["dead"],
): Promise<void> {
  const volumes = volumesOf(await readEtcdObjects(task.read("runtime"))).filter(({ claim }) => takesPart(claim));
  const isNew = ({ metadata }: Live<object>) =>
    metadata.name === claimRef(0).name && !live.claims[0] && !live.statefulSet;
  await allOrErrors(
    volumes.map(async (volume) => {
      if (isNew(volume.claim)) await task.write("runtime").delete(volume.claim).catch(ignoring(409));
      else if (dead.some(({ ordinal }) => ordinal === volume.ordinal))
        await annotate(task, volume.claim, { [PREPARING_MARK]: null });
      else await cleanVolume(task, jobs, volume);
    }),
  );
}

function newRecord({ request, state, isResumed, wantsSurvivor }: Restore): Restoring {
  const { id, target, from } = request;
  return {
    id,
    target,
    from: from && describeStore(from),
    wantsSurvivor,
    token: randomBytes(8).toString("hex"),
    // A run that takes over from a half-done restore need not ask for the same confirmation again.
    givenUp: state.restoring?.givenUp ?? [],
    ...(isResumed && { snapshot: state.restoring?.snapshot, safetySnapshot: state.restoring?.safetySnapshot }),
  };
}

/** Gives the restore's record. It lacks `first` if the data has passed, but gets a volume only once etcd has stopped. */
export async function runTrial(task: TaskContext<unknown>, restore: Restore): Promise<Restoring> {
  const { jobs, live } = restore;
  const listing = await listSource(task, restore);
  const begun = newRecord(restore);
  const objects = await readEtcdObjects(task.read("runtime"));
  const claims = objects.claims.map((claim) => (begun.givenUp.includes(claim?.metadata.uid ?? "") ? undefined : claim));
  const { usable, dead } = await inspectVolumes(task, jobs, { ...objects, claims, view: live.view }, begun.token);

  async function prepare(): Promise<Restoring> {
    const restoring = { ...begun, givenUp: [...begun.givenUp, ...dead.map(({ claim }) => claim.metadata.uid)] };
    const source: Source = { ...restoring, store: listing?.store };
    // An etcd of one member has only the ordinal 0.
    const volumes = usable.filter(({ ordinal }) => ordinal < jobs.etcd.given.replicas);
    if (volumes.length > 0)
      return withFirstMember(task, restore, restoring, await prepareData(task, restore, source, volumes));
    if (!objects.claims[0] && !objects.statefulSet?.spec?.replicas) return prepareOnNewVolume(task, restore, restoring);
    return withData(task, restoring, await testData(task, restore, source));
  }

  try {
    task.confirm(dead.map(lossOf));
    const restoring = await prepare();
    await confirmTakeover(task, restore, listing);
    return restoring;
  } catch (error) {
    if (!task.signal.aborted) await undo(task, restore, dead);
    throw error;
  }
}
