// What a restore asks of the stores, apart from its data.
import type { Catalog } from "../../../../backup-agent/index.ts";
import { messageOf } from "../../../../kube/index.ts";
import { Refusal, type Effect, type TaskContext } from "../../../../operation/index.ts";
import { writeRules } from "../backup/rules.ts";
import { describeStore, isSameStore, restoreMark } from "../backup/store.ts";
import { agentEffects, ETCD_ENDPOINT, runAgent } from "../jobs/agent.ts";
import { hasQuorum } from "../members/view.ts";
import type { Store } from "../settings.ts";
import type { Restore } from "./context.ts";
import { presentDataOf } from "./given-up.ts";
import type { RestoreRequest } from "./request.ts";
import { restoreJob } from "./volumes.ts";

/** A garden writes every ten seconds at least, for its leases, and its shipper stores that within five more. */
const WATCHED_MS = 25_000;
/** A store that has been quiet for this long is not watched. It leaves room for the clocks of two clusters. */
const QUIET_MS = 5 * 60_000;

export interface Listing {
  store: Store;
  catalog: Catalog;
  /** By `performance.now()`. */
  at: number;
}

export function storeEffects({ jobs, live, isPrepared }: Restore): Effect[] {
  const takesSnapshot = jobs.etcd.given.backup && hasQuorum(live.view);
  return [
    ...(isPrepared ? [] : agentEffects("list", "list the store", restoreJob("list"))),
    ...(takesSnapshot ? agentEffects("backup", "take a snapshot of the present data", restoreJob("backup")) : []),
  ];
}

/** Only the store can know that another cluster has finished the restore. `marks` are names of files in the store. */
export function refuseRepeatedRestore({ id }: RestoreRequest, store: Store, marks: readonly string[]): void {
  if (!marks.includes(restoreMark(id))) return;
  throw new Refusal(
    `virtualGarden.etcd.restore.id: this garden has had the restore ${id} already, and has taken backups ` +
      `to ${describeStore(store)} since. To restore again, check the point that you ask for, and give a new id.`,
  );
}

async function list(task: TaskContext<unknown>, { jobs }: Restore, store: Store): Promise<Listing> {
  const { catalog } = await runAgent(task, jobs, { task: "list", store }, restoreJob("list"));
  return { store, catalog, at: performance.now() };
}

/** Lists the store that the data comes from. A survivor does without, so then the store may be absent or silent. */
export async function listSource(task: TaskContext<unknown>, restore: Restore): Promise<Listing | undefined> {
  const { request, jobs, wantsSurvivor, isResumed } = restore;
  const store = request.from ?? jobs.etcd.given.backup;
  if (!store) return undefined;
  const listing = await list(task, restore, store).catch((cause: unknown) => {
    task.signal.throwIfAborted();
    const fault = `The backup store (${describeStore(store)}) cannot be listed`;
    if (!wantsSurvivor) throw new Error(`${fault}. ${messageOf(cause)}`, { cause });
    return void task.warn(`${fault}, so only the members' volumes count. ${messageOf(cause)}`);
  });
  if (listing && !isResumed) refuseRepeatedRestore(request, store, listing.catalog.marks);
  return listing;
}

/** When the newest data in the store was written, in milliseconds. */
function newestWrite({ snapshots, spans, cutOff }: Catalog): number {
  const points = [snapshots.at(-1), cutOff, ...spans.map(({ to }) => to)];
  return Math.max(0, ...points.flatMap((point) => (point ? Date.parse(point.time) : [])));
}

/**
 * In a cluster without data, asks for a confirmation if the garden's store still gets new data. That comes from the
 * original garden, and two gardens with the same keys both count as the store's owner.
 */
export async function confirmTakeover(
  task: TaskContext<unknown>,
  restore: Restore,
  source: Listing | undefined,
): Promise<void> {
  const { backup } = restore.jobs.etcd.given;
  if (!backup?.remote || restore.isResumed || presentDataOf(restore.live.view).kind !== "none") return;
  const before = source && isSameStore(source.store, backup) ? source : await list(task, restore, backup);
  refuseRepeatedRestore(restore.request, backup, before.catalog.marks);
  if (Date.parse(before.catalog.listedAt) - newestWrite(before.catalog) > QUIET_MS) return;

  const patience = { ms: before.at + WATCHED_MS - performance.now() };
  await task.waitUntil({ patience }, async () => "checking that no other garden still writes to the store");
  const after = await list(task, restore, backup);
  if (newestWrite(after.catalog) <= newestWrite(before.catalog)) return;
  const text =
    `Another garden with these keys still writes to ${describeStore(backup)}, last at ` +
    `${new Date(newestWrite(after.catalog)).toISOString()}. After this restore, both would write there, and delete each ` +
    "other's backups. Stop that garden first. For a drill, name this store in virtualGarden.etcd.restore.from, and " +
    "an empty one in virtualGarden.etcd.backup.";
  task.confirm([{ text, subject: `a second writer of ${describeStore(backup)}` }]);
}

/** Gives the snapshot's name. A damaged database fails here, and is a reason to restore, so a failure only warns. */
export async function takeSafetySnapshot(
  task: TaskContext<unknown>,
  { jobs, live }: Restore,
): Promise<string | undefined> {
  const { backup } = jobs.etcd.given;
  if (!backup || !hasQuorum(live.view)) return undefined;
  try {
    const call = { task: "backup", store: backup, rules: writeRules(jobs, backup), etcd: ETCD_ENDPOINT } as const;
    const { snapshot } = await runAgent(task, jobs, { ...call, beforeRestore: true }, restoreJob("backup"));
    task.note(`The data from before the restore is in the snapshot ${snapshot.name}.`);
    return snapshot.name;
  } catch (error) {
    task.signal.throwIfAborted();
    const kept = "The restore goes on, and keeps that data on the members' volumes";
    task.warn(`No snapshot of the present data could be taken. ${kept}. ${messageOf(error)}`);
    return undefined;
  }
}
