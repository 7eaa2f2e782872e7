import { allOrErrors } from "../../kube/errors.ts";
import { ensureNamespace, underLease } from "../execute/lock.ts";
import type { Action, ActionTask } from "../model/action.ts";
import type { Permission } from "../model/plan.ts";
import { WrongCluster } from "../model/refusal.ts";
import { identify } from "../ownership/identify.ts";
import {
  givenIdentity,
  identityConflict,
  refuseDroppedIdentity,
  storedIdentity,
} from "../ownership/identity-import.ts";
import { withFindings } from "../prepare/index.ts";
import { checkPermissions, postPermission } from "../prepare/permissions.ts";
import { homeNamespace } from "../prepare/preview.ts";
import { withSession, type RunInput, type RunOptions, type Session } from "../session/session.ts";
import { readRunState, type RunState } from "../state/run-state.ts";
import { runActionTask } from "../tasks/run.ts";

export interface Acted<Result> {
  value: Result;
  warnings: string[];
}

type Prepared<Result> = RunState & { task: ActionTask<Result> };

/** Refuses a cluster that holds another installation than the imports describe. */
async function checkStateCluster(session: Session, { cache, store, context }: RunState): Promise<void> {
  refuseDroppedIdentity(session, store);
  const conflict = identityConflict([
    { identity: storedIdentity(session, store), source: `the state in the ${session.label(session.stateCluster)}` },
    { identity: givenIdentity(session), source: "the import identity" },
  ]);
  if (conflict) throw new WrongCluster(conflict);
  const places = store.inventory.filter(({ cluster }) => cluster === session.stateCluster);
  await allOrErrors(places.map((place) => cache.get(place)));
  identify(session, cache, store, { places, state: context.state });
}

async function prepareAction<Result>(
  session: Session,
  action: Action<unknown, unknown, Result>,
  leaseNeeds: readonly Permission[],
): Promise<Prepared<Result>> {
  session.reporter.step(`Read the ${session.label(session.stateCluster)}`);
  const run = await readRunState(session, [session.stateCluster]);
  const task = await withFindings(session, run, async () => {
    await checkStateCluster(session, run);
    return action.plan(session.input.settings, run.context);
  });
  const home = homeNamespace(session);
  const homeNeeds = (await run.cache.get(home)) ? [] : [postPermission(home)];
  const needs = [...(task.needs ?? []), ...leaseNeeds, ...homeNeeds];
  await checkPermissions(session, { forbidden: run.cache.forbidden, needs });
  return { ...run, task };
}

/** Runs an action of the input's component, after the checks that every run makes. Throws a `Failure`. */
export function runAction<Result>(
  input: RunInput,
  options: RunOptions,
  action: Action<unknown, unknown, Result>,
): Promise<Acted<Result>> {
  return withSession(input, options, async (session) => {
    const prepare = (leaseNeeds: readonly Permission[]) => prepareAction(session, action, leaseNeeds);
    const execute = async (prepared: Prepared<Result>): Promise<Acted<Result>> => {
      session.reporter.step(prepared.task.title);
      const value = await runActionTask(session, prepared, prepared.task);
      return { value, warnings: [...session.warnings] };
    };
    const { exclusiveAs: operation } = action;
    if (operation) return underLease(session, { prepare, execute, notes: () => ({ operation }) });

    const prepared = await prepare([]);
    // Writing begins, and there is no Lease to confirm.
    session.beforeWrite = async () => {};
    await ensureNamespace(session);
    return execute(prepared);
  });
}
