import { allOrErrors } from "../kube/errors.ts";
import type { DeleteOptions } from "./component.ts";
import { excluding, type Entry } from "./inventory.ts";
import { underLease } from "./lock.ts";
import { adoptedEarlier } from "./ownership/adoption.ts";
import { checkClusters, identify } from "./ownership/identify.ts";
import { checkPermissions, needsOf } from "./permissions.ts";
import type { Change, ClusterId, Deletion, Permission, Placed } from "./plan.ts";
import { concluding, look, type Look } from "./prepare.ts";
import type { PlannedChange } from "./preview.ts";
import { Refusal } from "./refusal.ts";
import { isRemovable, removeAll, removeInOrder } from "./removal.ts";
import { withSession, type RunInput, type RunOptions, type Session } from "./session.ts";
import { permission } from "./snapshot.ts";

export interface Deleted {
  changes: readonly Change[];
  warnings: readonly string[];
}

interface Prepared extends Look {
  deletion: Deletion;
  entries: Entry[];
  present: Placed[];
}

/** Deleting by the inventory would forget the objects in the real cluster, and leave them in force. */
function checkUnknownCluster(session: Session, cluster: ClusterId, { force }: DeleteOptions): void {
  const fault = `The ${session.label(cluster)} has none of this installation's objects`;
  if (force)
    return session.warn(`${fault}, so nothing is deleted there. If the real one still exists, they stay in it.`);
  throw new Refusal(
    `${fault}, so its Target seems to lead to another cluster. Correct its kubeconfig or, if that cluster was ` +
      "replaced or emptied, use --force.",
  );
}

async function prepareDeletion(
  session: Session,
  options: DeleteOptions,
  leaseNeeds: readonly Permission[],
): Promise<Prepared> {
  session.reporter.step("Read the clusters");
  const seen = await look(session);
  const { snapshot, store, observation } = seen;
  const { deletion, unknown } = await concluding(session, seen, async () => {
    const unknown = await checkClusters(session, seen);
    for (const cluster of unknown) checkUnknownCluster(session, cluster, options);
    const deletion = (await session.component.planDeletion?.(session.input.settings, observation, options)) ?? {};
    return { deletion, unknown };
  });
  const inRecorded = ({ cluster }: Placed): boolean => !unknown.includes(cluster);
  const entries = excluding(store.inventory, deletion.spare ?? []).filter(inRecorded);
  const alsoRemove = deletion.alsoRemove?.filter(inRecorded) ?? [];
  const places = [...entries, ...alsoRemove];
  await allOrErrors(places.map((target) => snapshot.get(target)));
  const id = identify(session, snapshot, store, { places, state: observation.state });
  session.identifyAs(id, adoptedEarlier(snapshot, store, places));

  const present = places.filter((target) => isRemovable(session, snapshot, target));
  const changes = present.map((target): PlannedChange => ({ ...target, outcome: "deleted", fields: [] }));
  const state = ["update", ...(deletion.stateAfter === undefined ? ["delete"] : [])].map((verb) =>
    permission(store.place, verb),
  );
  const needs = present.length > 0 ? [...needsOf(changes, session.wait), ...leaseNeeds, ...state] : [];
  await checkPermissions(session, { forbidden: snapshot.forbidden, needs });
  return { ...seen, deletion: { ...deletion, alsoRemove }, entries, present };
}

async function execute(session: Session, { snapshot, store, deletion, entries }: Prepared): Promise<Deleted> {
  const { stateWhileDeleting, stateAfter, alsoRemove = [] } = deletion;
  session.reporter.step("Delete");
  if (stateWhileDeleting !== undefined) await store.save({ state: stateWhileDeleting, inventory: store.inventory });
  await removeInOrder(session, { snapshot, store }, entries);
  await removeAll(session, snapshot, alsoRemove);
  if (stateAfter === undefined) await removeAll(session, snapshot, [{ ...store.place, unmarked: true }]);
  else await store.save({ state: stateAfter, inventory: [] });
  return { changes: session.changes.all, warnings: [...session.warnings] };
}

/** Removes what the inventory holds, and waits until it is gone. It can be repeated and resumed. Throws a `Failure`. */
export function deleteInstallation(input: RunInput, options: RunOptions & Partial<DeleteOptions>): Promise<Deleted> {
  const { force = false, purge = false } = options;
  return withSession(input, options, (session) =>
    underLease(session, {
      prepare: (leaseNeeds) => prepareDeletion(session, { force, purge }, leaseNeeds),
      // Where nothing was ever installed, not even a namespace is created for the Lease.
      shortcut: ({ store, present }, lease) =>
        lease || store.current || present.length > 0 ? undefined : { changes: [], warnings: [...session.warnings] },
      execute: (prepared) => execute(session, prepared),
      removesLease: ({ deletion }) => deletion.stateAfter === undefined,
    }),
  );
}
