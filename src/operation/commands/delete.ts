import { allOrErrors } from "../../kube/errors.ts";
import type { DeleteOptions } from "../model/component.ts";
import { excluding, type Entry } from "../state/inventory.ts";
import { underLease } from "../execute/lock.ts";
import { adoptedEarlier } from "../ownership/adoption.ts";
import { guardedDeletion } from "../ownership/deletion-guard.ts";
import { checkClusters, identify } from "../ownership/identify.ts";
import { checkPermissions, needsOf } from "../prepare/permissions.ts";
import type { Change, ClusterName, Deletion, Permission, ClusterRef } from "../model/plan.ts";
import { withFindings } from "../prepare/index.ts";
import { readLaterParts, readRunState, type RunState } from "../state/run-state.ts";
import type { PlannedChange } from "../prepare/preview.ts";
import { Refusal } from "../model/refusal.ts";
import { isRemovable, removeAll, removeInOrder } from "../apply/removal.ts";
import { deletionsOf, requireConfirmation, takenAlong, assessLosses } from "../losses/index.ts";
import type { DoneEffect } from "../model/effect.ts";
import { runTask } from "../tasks/run.ts";
import { withSession, type RunInput, type RunOptions, type Session } from "../session/session.ts";
import { permission } from "../session/live-cache.ts";

export interface Deleted {
  changes: readonly Change[];
  effects?: readonly DoneEffect[];
  warnings: readonly string[];
}

interface Prepared extends RunState {
  deletion: Deletion;
  entries: Entry[];
  present: ClusterRef[];
}

/**
 * This cluster has none of our objects. Deleting here would empty the inventory, and leave the objects in the real
 * cluster untracked.
 */
function checkUnknownCluster(session: Session, cluster: ClusterName, { force }: DeleteOptions): void {
  const fault = `The ${session.label(cluster)} has none of this installation's objects`;
  if (force)
    return session.warn(`${fault}, so nothing is deleted there. If the real one still exists, they stay in it.`);
  throw new Refusal(
    `${fault}, so its Target seems to lead to another cluster. Correct its kubeconfig or, if that cluster was ` +
      "replaced or emptied, use --force.",
  );
}

/** If a deployed cluster is down, the guard cannot check it, and its objects cannot be deleted. */
function checkDownClusters(session: Session, { store }: RunState, { force }: DeleteOptions): void {
  for (const [name, reason] of session.down) {
    if (!store.inventory.some(({ cluster }) => cluster === name) || store.mayBeUnmarked(name)) continue;
    if (!force) throw new Refusal(`${reason}. Run reconcile to repair it, or delete with --force.`);
    session.warn(`The ${session.label(name)} does not answer, so its objects stay in its data.`);
  }
}

async function prepareDeletion(
  session: Session,
  options: DeleteOptions,
  leaseNeeds: readonly Permission[],
): Promise<Prepared> {
  session.reporter.step("Read the clusters");
  const run = await readRunState(session);
  const { cache, store, context } = run;
  // A proxy that answers 404 to everything, as with a wrong path, would look like a cluster with nothing to delete.
  if (!store.current)
    await allOrErrors([session.stateCluster, ...session.otherClusters].map((name) => session.cluster(name).version()));
  const { deletion, unknown } = await withFindings(session, run, async () => {
    checkDownClusters(session, run, options);
    const unknown = await checkClusters(session, run);
    for (const cluster of unknown) checkUnknownCluster(session, cluster, options);
    return { deletion: await guardedDeletion(session, run, options), unknown };
  });
  const inRecorded = ({ cluster }: ClusterRef): boolean => !unknown.includes(cluster);
  const entries = excluding(store.inventory, deletion.spare ?? []).filter(inRecorded);
  const alsoRemove = deletion.alsoRemove?.filter(inRecorded) ?? [];
  const places = [...entries, ...alsoRemove];
  await allOrErrors(places.map((target) => cache.get(target)));
  const id = identify(session, cache, store, { places, state: context.state });
  session.identifyAs(id, adoptedEarlier(cache, store, places));

  const present = places.filter((target) => isRemovable(session, cache, target));
  const changes = present.map((target): PlannedChange => ({ ...target, outcome: "deleted", fields: [] }));
  const state = ["update", ...(deletion.stateAfter === undefined ? ["delete"] : [])].map((verb) =>
    permission(store.place, verb),
  );
  const needs =
    present.length > 0
      ? [...needsOf(changes, session.wait), ...leaseNeeds, ...state, ...(deletion.task?.needs ?? [])]
      : [];
  await checkPermissions(session, { forbidden: cache.forbidden, needs });
  const remaining = (await readLaterParts(session, run))?.map(({ name }) => name) ?? store.marks?.leftBehind;
  session.leftBehind = remaining?.length ? remaining : undefined;
  const along = await takenAlong(session, run, [...present, ...deletionsOf([deletion.task])]);
  requireConfirmation(session, assessLosses(session, run, [...(deletion.losses ?? []), ...along]));
  return { ...run, deletion: { ...deletion, alsoRemove }, entries, present };
}

async function execute(session: Session, prepared: Prepared): Promise<Deleted> {
  const { cache, store, deletion, entries } = prepared;
  const { stateWhileDeleting, stateAfter, alsoRemove = [] } = deletion;
  session.reporter.step("Delete");
  session.removesAll = true;
  if (session.leftBehind) {
    session.warn(`These parts stay installed, with all their objects and rights: ${session.leftBehind.join(", ")}.`);
  }
  const state = stateWhileDeleting ?? (session.confirmed && store.current?.state);
  if (state !== undefined) await store.save({ state, inventory: store.inventory });
  await runTask(session, prepared, deletion.task);
  await removeInOrder(session, { cache, store }, entries);
  await removeAll(session, cache, alsoRemove);
  session.confirmed = undefined;
  if (stateAfter === undefined) await removeAll(session, cache, [{ ...store.place, unmarked: true }]);
  else await store.save({ state: stateAfter, inventory: [] });
  return { changes: session.changes.all, effects: session.effects.all, warnings: [...session.warnings] };
}

/** Makes every check of `deleteInstallation`, and writes nothing. Throws a `Failure`. */
export async function checkDeletion(input: RunInput, options: RunOptions & Partial<DeleteOptions>): Promise<void> {
  const { force = false, purge = false, leaving } = options;
  await withSession(input, options, (session) => prepareDeletion(session, { force, purge, leaving }, []));
}

/** Removes what the inventory holds, and waits until it is gone. It can be repeated and resumed. Throws a `Failure`. */
export function deleteInstallation(input: RunInput, options: RunOptions & Partial<DeleteOptions>): Promise<Deleted> {
  const { force = false, purge = false, leaving } = options;
  return withSession(input, options, (session) =>
    underLease<Prepared, Deleted>(session, {
      prepare: (leaseNeeds) => prepareDeletion(session, { force, purge, leaving }, leaseNeeds),
      // Where nothing was ever installed, not even a namespace is created for the Lease.
      shortcut: ({ store, present }, lease) =>
        lease || store.current || present.length > 0 ? undefined : { changes: [], warnings: [...session.warnings] },
      execute: (prepared) => execute(session, prepared),
      notes: () => ({ operation: "delete" }),
      removesLease: ({ deletion }) => deletion.stateAfter === undefined,
    }),
  );
}
