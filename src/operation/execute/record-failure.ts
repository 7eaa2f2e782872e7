import { messageOf } from "../../kube/errors.ts";
import { holderOf, LeaseLost, type Lease } from "../../kube/lease.ts";
import { actionFor } from "../apply/action.ts";
import { clusterRefOf } from "../model/changes.ts";
import { LeaseHeld, type Failure } from "../model/failure.ts";
import { underLease } from "./lock.ts";
import { checkClusters, identify } from "../ownership/identify.ts";
import type { Desired } from "../model/plan.ts";
import { homeNamespace } from "../prepare/preview.ts";
import { readRunState } from "../state/run-state.ts";
import { UnreadableState, WrongCluster } from "../model/refusal.ts";
import { withSession, type RunInput, type RunOptions, type Session } from "../session/session.ts";
import type { LiveCache } from "../session/live-cache.ts";
import { writeObject } from "../apply/write.ts";

const TIMEOUT_MS = 10_000;

interface Statuses {
  cache: LiveCache;
  objects: Desired[];
}

/** The statuses that still need to be written. A cluster that is not known to be ours gets no status. */
async function statusesFor(session: Session, failure: Failure): Promise<Statuses> {
  const run = await readRunState(session);
  const { cache, store, context } = run;
  const described = (await session.component.status?.describeFailure?.(session.input.settings, context, failure)) ?? [];
  const foreign =
    described.some(({ cluster }) => cluster !== session.stateCluster) && (await checkClusters(session, run));
  await Promise.all(described.map((desired) => cache.get(clusterRefOf(desired))));
  session.identifyAs(identify(session, cache, store, { places: [], state: context.state }), []);
  const differs = (desired: Desired): boolean =>
    actionFor(desired, cache.peek(clusterRefOf(desired)), session.identity).outcome !== "unchanged";
  return { cache, objects: foreign ? [] : described.filter(differs) };
}

async function write(session: Session, { cache, objects }: Statuses): Promise<true> {
  const bases = objects.map((desired) => cache.peek(clusterRefOf(desired)));
  for (const [index, desired] of objects.entries())
    await writeObject(session, cache, desired, { basis: bases[index], earlier: [] });
  return true;
}

/**
 * Writes the component's status for a failed run. It uses the Lease if that is still `held`, and otherwise takes it
 * again. It has its own connections and deadline, because the failed run may have used up its time. If it fails, it
 * only warns.
 */
export async function recordFailure(
  input: RunInput,
  options: RunOptions,
  failure: Failure,
  held?: Lease,
): Promise<void> {
  if (!input.format.status?.describeFailure || options.signal?.aborted) return;
  // In these cases another run writes the status, or the objects are not known to be ours.
  if ([LeaseHeld, LeaseLost, WrongCluster, UnreadableState].some((kind) => failure.cause instanceof kind)) return;
  const record = async (session: Session): Promise<unknown> => {
    if (held) {
      session.beforeWrite = () => held.confirm(session.signal);
      return write(session, await statusesFor(session, failure));
    }
    // Until the namespace exists, nobody can hold the Lease. A failed run must not create the namespace just to take
    // it.
    if (!(await session.cluster(session.stateCluster).get(homeNamespace(session).ref))) {
      return write(session, await statusesFor(session, failure));
    }
    return underLease(session, {
      prepare: () => statusesFor(session, failure),
      shortcut: ({ objects }, lease) => (objects.length === 0 || holderOf(lease) ? true : undefined),
      execute: (statuses) => write(session, statuses),
    });
  };
  await withSession(
    { ...input, warnings: [] },
    { ...options, timeoutMs: TIMEOUT_MS, startedAt: undefined },
    record,
  ).catch((error: unknown) =>
    options.reporter.warn(`The failure could not be recorded as status: ${messageOf(error)}`),
  );
}
