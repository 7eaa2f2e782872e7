import { allOrErrors } from "../kube/errors.ts";
import type { DeleteOptions } from "./component.ts";
import { excluding, type Entry } from "./inventory.ts";
import { underLease } from "./lock.ts";
import { checkPermissions, needsOf } from "./permissions.ts";
import type { Change, Deletion, Permission, Placed } from "./plan.ts";
import { concluding, look, type Look } from "./prepare.ts";
import type { PlannedChange } from "./preview.ts";
import { removeAll, removeInOrder } from "./removal.ts";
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

async function prepareDeletion(
  session: Session,
  options: DeleteOptions,
  leaseNeeds: readonly Permission[],
): Promise<Prepared> {
  session.reporter.step("Read the clusters");
  const seen = await look(session);
  const { snapshot, store, observation } = seen;
  const deletion = await concluding(
    session,
    seen,
    async () => (await session.component.planDeletion?.(session.input.settings, observation, options)) ?? {},
  );
  const entries = excluding(store.inventory, deletion.spare ?? []);
  const targets = [...entries, ...(deletion.alsoRemove ?? [])];
  await allOrErrors(targets.map((target) => snapshot.get(target)));

  const present = targets.filter((target) => snapshot.peek(target));
  const changes = present.map((target): PlannedChange => ({ ...target, outcome: "deleted", fields: [] }));
  const state = permission(store.place, deletion.stateAfter === undefined ? "delete" : "update");
  const needs = present.length > 0 ? [...needsOf(changes, session.wait), ...leaseNeeds, state] : [];
  await checkPermissions(session, { forbidden: snapshot.forbidden, needs });
  return { ...seen, deletion, entries, present };
}

async function execute(session: Session, { snapshot, store, deletion, entries }: Prepared): Promise<Deleted> {
  const { stateWhileDeleting, stateAfter, alsoRemove = [] } = deletion;
  session.reporter.step("Delete");
  if (stateWhileDeleting !== undefined) await store.save({ state: stateWhileDeleting, inventory: store.inventory });
  await removeInOrder(session, snapshot, entries);
  await removeAll(session, snapshot, alsoRemove);
  if (stateAfter === undefined) await removeAll(session, snapshot, [store.place]);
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
