import { messageOf } from "../kube/errors.ts";
import { holderOf, LeaseLost, type Lease } from "../kube/lease.ts";
import { actionFor } from "./action.ts";
import { placeOf } from "./changes.ts";
import { LeaseHeld, type Failure } from "./failure.ts";
import { underLease } from "./lock.ts";
import { checkClusters, identify } from "./ownership/identify.ts";
import type { Desired } from "./plan.ts";
import { look } from "./prepare.ts";
import { UnreadableState, WrongCluster } from "./refusal.ts";
import { withSession, type RunInput, type RunOptions, type Session } from "./session.ts";
import type { Snapshot } from "./snapshot.ts";
import { writeObject } from "./write.ts";

const TIMEOUT_MS = 10_000;

interface Statuses {
  snapshot: Snapshot;
  objects: Desired[];
}

/** Those that are not recorded already. A cluster that is not known to be ours gets none. */
async function statusesFor(session: Session, failure: Failure): Promise<Statuses> {
  const seen = await look(session);
  const { snapshot, store, observation } = seen;
  const described = (await session.component.describeFailure?.(session.input.settings, observation, failure)) ?? [];
  const foreign = described.some(({ cluster }) => cluster !== "runtime") && (await checkClusters(session, seen));
  await Promise.all(described.map((desired) => snapshot.get(placeOf(desired))));
  session.identifyAs(identify(session, snapshot, store, { places: [], state: observation.state }), []);
  const differs = (desired: Desired): boolean =>
    actionFor(desired, snapshot.peek(placeOf(desired)), session.identity).outcome !== "unchanged";
  return { snapshot, objects: foreign ? [] : described.filter(differs) };
}

async function write(session: Session, { snapshot, objects }: Statuses): Promise<true> {
  const bases = objects.map((desired) => snapshot.peek(placeOf(desired)));
  for (const [index, desired] of objects.entries())
    await writeObject(session, snapshot, desired, { basis: bases[index] });
  return true;
}

/**
 * Writes the component's status for a failed run, under the Lease: the one still `held`, or else a new term of it.
 * It has connections and a deadline of its own, since the failed run's may be spent. Its own failure is only a warning.
 */
export async function recordFailure(
  input: RunInput,
  options: RunOptions,
  failure: Failure,
  held?: Lease,
): Promise<void> {
  if (!input.format.describeFailure || options.signal?.aborted) return;
  // The status is then another run's to write, or not known to be ours.
  if ([LeaseHeld, LeaseLost, WrongCluster, UnreadableState].some((kind) => failure.cause instanceof kind)) return;
  const record = async (session: Session): Promise<unknown> => {
    if (held) {
      session.beforeWrite = () => held.confirm(session.signal);
      return write(session, await statusesFor(session, failure));
    }
    return underLease(session, {
      prepare: () => statusesFor(session, failure),
      shortcut: ({ objects }, lease) => (objects.length === 0 || holderOf(lease) ? true : undefined),
      execute: (statuses) => write(session, statuses),
    });
  };
  await withSession({ ...input, warnings: [] }, { ...options, timeoutMs: TIMEOUT_MS }, record).catch((error: unknown) =>
    options.reporter.warn(`The failure could not be recorded as status: ${messageOf(error)}`),
  );
}
