import { sleep } from "../../kube/abort.ts";
import { applyObject, checkReplacement } from "../../kube/apply/index.ts";
import { CONFLICT_ATTEMPTS, hasStatus } from "../../kube/errors.ts";
import { canonicalJson } from "../../kube/json.ts";
import type { Live } from "../../kube/objects.ts";
import { rejectionOf } from "../../kube/rejection.ts";
import { resolvedBy } from "./dependencies.ts";
import { actionFor, applyOptions, mergePatchOf, type Action } from "./action.ts";
import { clusterRefOf } from "../model/changes.ts";
import { asShared } from "../ownership/shared-namespace.ts";
import type { Change, Desired } from "../model/plan.ts";
import { reportAdmissionChanges, withAdvice } from "./platform-notes.ts";
import { deleteAndWait } from "./removal.ts";
import type { Session } from "../session/session.ts";
import type { LiveCache } from "../session/live-cache.ts";
import { rebasedStatus } from "./status-merge.ts";

/** How long admission may take to see what the run has just written. */
const CATCH_UP_MS = 10_000;
const CATCH_UP_PAUSE_MS = 200;

export interface WriteOptions {
  /** The live object from which the desired one was worked out. */
  basis: Live | undefined;
  /** An earlier run had applied the object, and someone has deleted it. */
  vanished?: boolean;
  /** What the run writes before this object, or at the same time. */
  earlier: readonly Change[];
}

/**
 * Each write names the version that was read. It fails with 409 or 404 if the object has changed or gone since then.
 */
async function perform(session: Session, desired: Desired, live: Live | undefined, { outcome }: Action): Promise<Live> {
  const { object, ownership } = desired;
  const place = clusterRefOf(desired);
  const cluster = session.cluster(place.cluster);
  if (ownership === "status" || ownership === "borrowed") {
    const patch = mergePatchOf(desired) as { metadata?: object };
    const metadata = { ...patch.metadata, resourceVersion: live?.metadata.resourceVersion };
    return cluster.patch(place.ref, { ...patch, metadata }, ownership === "status" ? "status" : undefined);
  }
  if (ownership === "created") return cluster.create(object);
  const options = applyOptions(desired, session.identity);
  if (outcome !== "replaced" || !live) return applyObject(cluster, object, live, options);

  await checkReplacement(cluster, object);
  await deleteAndWait(session, place, live, true);
  return applyObject(cluster, object, undefined, options);
}

/** The object's content for a comparison, without its status, labels, annotations and bookkeeping. */
function contentOf(live: Live | undefined): string {
  if (!live) return "absent";
  const { metadata, status: _status, ...content } = live;
  return canonicalJson([content, metadata.uid, metadata.ownerReferences]);
}

/** What is left to do with the object as it is now. Throws if the object may no longer be written. */
function nextAction(session: Session, desired: Desired, live: Live | undefined, basis: Live | undefined): Action {
  const action = actionFor(desired, live, session.identity);
  const overtaken =
    desired.ownership === "borrowed" && action.outcome !== "unchanged" && contentOf(live) !== contentOf(basis);
  const obstacle = overtaken
    ? "was changed by someone else during this run, so Groundwork has not written it. Run again."
    : action.obstacle;
  if (obstacle) throw new Error(`${session.describe(clusterRefOf(desired))} ${obstacle}`);
  return action;
}

/** Whether the server may have refused the write only because its caches lack an earlier write of this run. */
function mayLagBehind(desired: Desired, error: unknown, earlier: readonly Change[]): boolean {
  const rejection = rejectionOf(error);
  const write = { ...clusterRefOf(desired), desired };
  return rejection?.reasons.every((reason) => resolvedBy(write, rejection.by, reason, earlier)) ?? false;
}

/** Brings one object to its desired state, and records what that took. After a conflict it decides anew. */
export async function writeObject(
  session: Session,
  cache: LiveCache,
  wanted: Desired,
  { basis, vanished = false, earlier }: WriteOptions,
): Promise<void> {
  const place = clusterRefOf(wanted);
  session.redactor.addObject(wanted.object, wanted.sensitive);
  let live = await cache.get(place);
  // If the answer to our write was lost, the repeated write conflicts with it. The first action must still be recorded.
  let first: Action | undefined;
  const started = performance.now();
  for (let attempt = 1; ; attempt++) {
    const desired = wanted.ownership === "status" ? rebasedStatus(wanted, basis, live) : wanted;
    const action = nextAction(session, desired, live, basis);
    first ??= action;
    try {
      if (action.outcome === "unchanged") break;
      const written = await perform(session, asShared(desired, live, session.identity), live, action);
      cache.set(place, written);
      reportAdmissionChanges(session, place, actionFor(desired, written, session.identity).platform);
      break;
    } catch (error) {
      const outdated = hasStatus(error, 409) || (hasStatus(error, 404) && live !== undefined);
      if (performance.now() - started < CATCH_UP_MS && mayLagBehind(desired, error, earlier)) {
        await sleep(attempt * CATCH_UP_PAUSE_MS, session.signal);
      } else if (!outdated || attempt >= CONFLICT_ATTEMPTS) {
        throw withAdvice(session, place, error);
      }
      live = await cache.refresh(place);
    }
  }
  const drifted = first.drifted || (vanished && first.outcome === "created");
  session.record({ ...place, outcome: first.outcome, ...(drifted && { drifted }) });
}
