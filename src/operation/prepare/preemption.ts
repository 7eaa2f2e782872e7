// Plans which PriorityClasses a run replaces, so that its roll-outs evict no pod. See apply/preemption.ts.
import type { V1Deployment } from "@kubernetes/client-node";
import { refOf } from "../../kube/objects.ts";
import { isSuspended, startsExtraPods, usesClass } from "../apply/preemption.ts";
import { podsToReplace } from "../apply/waiting-pods.ts";
import { clusterRefOf, keyOf } from "../model/changes.ts";
import type { ClusterRef, Desired } from "../model/plan.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Session } from "../session/session.ts";
import type { PlannedChange, PlannedWrite, Preview } from "./preview.ts";

const SUSPENSION = { path: ["preemptionPolicy"], before: "PreemptLowerPriority", after: "Never, during each roll-out" };

export function isNewObject(change: PlannedChange | undefined): boolean {
  return change?.outcome === "created" && !change.drifted;
}

/** The only pod of a StatefulSet stops first. Its successor may evict, because nothing serves until it runs. */
function warnOfLargerPod(session: Session, cache: LiveCache, change: PlannedChange): void {
  const isAlone = change.ref.kind === "StatefulSet" && cache.peek<V1Deployment>(change)?.spec?.replicas === 1;
  if (!isAlone || !change.fields.some(({ path }) => path.includes("template") && path.includes("requests"))) return;
  session.warn(
    `${session.describe(change)} has one pod, which restarts with other requests. If no node has room for it, it evicts other pods.`,
  );
}

/** The workloads whose pods have one of these classes. */
export function usersOf(changes: readonly PlannedChange[], classes: readonly Desired[]): PlannedChange[] {
  return changes.filter(({ desired }) => desired && classes.some((one) => usesClass(desired, one)));
}

export interface Suspensions {
  /** The PriorityClasses that must not evict during a roll-out. */
  suspendable: Desired[];
  /** The workloads that are down, because an earlier run's suspension keeps their pods from evicting. */
  heldDown: ClusterRef[];
}

async function planReplacements(
  session: Session,
  cache: LiveCache,
  changes: readonly PlannedChange[],
): Promise<{ place: ClusterRef; pod: ClusterRef }[]> {
  const classes = changes.flatMap(({ desired }) => (desired?.outranksTenants ? desired : []));
  const found = usersOf(changes, classes).map(async (place) => {
    const pods = await podsToReplace(session, place.cluster, cache.peek(place));
    return pods.map((pod) => ({ place, pod: { cluster: place.cluster, ref: refOf(pod) } }));
  });
  return (await Promise.all(found)).flat();
}

/** Lists those classes as replaced, and gives them. */
export async function planSuspensions(
  session: Session,
  cache: LiveCache,
  { stages, changes, writes }: Preview,
): Promise<Pick<Preview, "changes" | "writes"> & Suspensions> {
  const waves = stages.flatMap(({ stage, objects }) => stage.waves.map((wave, at) => ({ wave, objects: objects[at] })));
  const growing = waves.flatMap(({ wave, objects = [] }) => (wave.addsPods ? objects : []));
  const suspendable: Desired[] = [];

  async function planned(change: PlannedChange): Promise<PlannedChange> {
    const { desired: priorityClass } = change;
    if (!priorityClass?.outranksTenants) return change;
    const users = usersOf(changes, [priorityClass]);
    const isGrowing = (user: PlannedChange) => growing.some((one) => keyOf(clusterRefOf(one)) === keyOf(user));
    const rolls = users.some(
      (user) =>
        isGrowing(user) ||
        (user.desired &&
          startsExtraPods({ ...user, desired: user.desired, live: cache.peek(user), isNew: isNewObject(user) })),
    );
    const isWritten = users.some(({ outcome }) => outcome !== "unchanged");
    const hasTenants = (rolls || isWritten) && (await priorityClass.outranksTenants(cache.reader(change.cluster)));
    if (hasTenants) for (const user of users) warnOfLargerPod(session, cache, user);
    const suspends = rolls && hasTenants;
    if (!suspends && !isSuspended(cache.peek(change))) return change;
    suspendable.push(priorityClass);
    const outcome = change.outcome === "created" ? "created" : "replaced";
    return { ...change, outcome, reapplied: true, fields: suspends ? [...change.fields, SUSPENSION] : change.fields };
  }

  // The dry run must not try to change the immutable field of a class that a killed run has left.
  const isLeft = (write: PlannedWrite): boolean => write.outcome === "changed" && isSuspended(cache.peek(write));
  const replacements = await planReplacements(session, cache, changes);
  const pods = replacements.map(({ pod }): PlannedChange => ({ ...pod, outcome: "deleted", fields: [] }));
  return {
    changes: [...(await Promise.all(changes.map(planned))), ...pods],
    heldDown: replacements.map(({ place }) => place),
    writes: writes.map((write) => (isLeft(write) ? { ...write, outcome: "replaced" } : write)),
    suspendable,
  };
}
