import { allOrErrors } from "../../kube/errors.ts";
import { installationOf } from "../../kube/marks.ts";
import { describeRef, type Live } from "../../kube/objects.ts";
import type { DeleteOptions, Trace } from "../model/component.ts";
import type { Deletion } from "../model/plan.ts";
import { Refusal } from "../model/refusal.ts";
import type { RunState } from "../state/run-state.ts";
import type { Session } from "../session/session.ts";
import { excluding } from "../state/inventory.ts";

type Found = Trace & { live: Live };

async function findUnlisted({ cache, store }: RunState, traces: readonly Trace[]): Promise<Found[]> {
  const found = excluding(traces, store.inventory).map(async (trace) => {
    const live = await cache.get(trace);
    return live && !live.metadata.deletionTimestamp ? [{ ...trace, live }] : [];
  });
  return (await allOrErrors(found)).flat();
}

/** `delete` removes only what the inventory lists. If an installation would stay behind, this refuses or warns. */
function checkUnlisted(session: Session, { store, context }: RunState, found: Found[], force: boolean): void {
  const nameOf = ({ cluster, ref }: Trace): string => `${describeRef(ref)} in the ${session.label(cluster)}`;
  const blocking = found.find(({ blocks }) => blocks && (blocks.evenIfForced || !force));
  if (blocking?.blocks) {
    throw new Refusal(
      `${describeRef(blocking.ref)} exists, but Groundwork has no inventory for it and would leave it running. ` +
        blocking.blocks.remedy,
    );
  }
  const orphan = found.find(({ live }) => installationOf(live) !== undefined);
  if (orphan && store.inventory.length === 0 && !force) {
    throw new Refusal(
      `${nameOf(orphan)} belongs to the installation ${installationOf(orphan.live)}, but these imports lead to no ` +
        "inventory, so it would stay. Correct their namespace or, if the state was lost, run reconcile first. " +
        "--force skips this check.",
    );
  }
  for (const trace of found.filter(({ blocks }) => !blocks)) {
    context.findings.warn([], `${nameOf(trace)} stays, because this installation did not make it`);
  }
}

/** Runs every check of the component's `deletion`, and gives what it plans. It writes nothing. */
export async function guardedDeletion(session: Session, run: RunState, options: DeleteOptions): Promise<Deletion> {
  const { deletion } = session.component;
  const { settings } = session.input;
  const unlisted = await findUnlisted(run, await deletion.traces(settings, run.context));
  checkUnlisted(session, run, unlisted, options.force);
  if (!options.force) await deletion.guard?.(settings, run.context, options.leaving);
  return (await deletion.plan?.(settings, run.context, { ...options, unlisted })) ?? {};
}
