import { applyObject, checkSuccessor } from "../kube/apply.ts";
import { ignoring } from "../kube/errors.ts";
import type { Live } from "../kube/objects.ts";
import { actionFor, mergePatchOf, type Action } from "./action.ts";
import { placeOf } from "./changes.ts";
import type { Desired } from "./plan.ts";
import { deleteAndWait } from "./removal.ts";
import type { Session } from "./session.ts";
import type { Snapshot } from "./snapshot.ts";

async function perform(
  session: Session,
  desired: Desired,
  live: Live | undefined,
  { outcome }: Action,
): Promise<Live | undefined> {
  const { object, ownership, leave } = desired;
  const place = placeOf(desired);
  const cluster = session.cluster(place.cluster);
  const options = { installation: session.installation, leave };
  if (ownership === "status") return cluster.patch(place.ref, mergePatchOf(desired), "status");
  if (ownership === "borrowed") return cluster.patch(place.ref, mergePatchOf(desired));
  if (ownership === "created") return (await cluster.create(object).catch(ignoring(409))) ?? cluster.get(place.ref);
  if (outcome !== "replaced" || !live) return applyObject(cluster, object, live, options);

  await checkSuccessor(cluster, object);
  await deleteAndWait(session, place, live, true);
  return applyObject(cluster, object, undefined, options);
}

/** Brings one object to its desired state, and records what that took. `vanished`: we had applied it before. */
export async function writeObject(
  session: Session,
  snapshot: Snapshot,
  desired: Desired,
  vanished = false,
): Promise<void> {
  const place = placeOf(desired);
  session.redactor.addObject(desired.object, desired.sensitive);
  const live = await snapshot.get(place);
  const action = actionFor(desired, live, session.installation);
  if (action.obstacle) throw new Error(`${session.describe(place)} ${action.obstacle}`);
  if (action.outcome !== "unchanged") snapshot.set(place, await perform(session, desired, live, action));
  const drifted = action.drifted || (vanished && action.outcome === "created");
  session.record({ ...place, outcome: action.outcome, ...(drifted && { drifted }) });
}
