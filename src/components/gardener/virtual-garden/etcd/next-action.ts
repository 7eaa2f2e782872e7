// What to do next about etcd. Every action is safe by itself, so a run may die after any.
import { describeRef } from "../../../../kube/index.ts";
import { NAMESPACE } from "../../names.ts";
import { claimRef, memberName } from "../names.ts";
import { hasQuorum, isHealthy, recordedMembers, type EtcdView, type Member } from "./view.ts";

export type Action =
  | { do: "nothing" | "tidy" }
  | { do: "wait" | "fail"; reason: string }
  | { do: "scale"; replicas: number }
  /** Write the members into the ConfigMap, and with that end the one time that it says `new`. */
  | { do: "record"; members: number[] }
  | { do: "mark"; ordinal: number; mark: "member" | "discard" }
  | { do: "restart" | "add" | "promote" | "remove" | "wipe"; ordinal: number };

export interface Aim {
  replicas: number;
  quotaBytes: number;
  /** This run has compacted and defragmented already. */
  tidied?: boolean;
  /** Learners whose pod this run has restarted already. */
  retried?: readonly number[];
}

const BLOATED = { ofQuota: 0.8, inUse: 0.5 };

export function whyUnhealthy({ ordinal, pod, answer, silence }: Member): string {
  const name = `the member ${memberName(ordinal)}`;
  if (!pod?.running) return `${name} ${pod ? "does not run" : "has no pod"}`;
  if (silence) return silence.reason;
  return `${name} ${answer?.serves ? "is not ready" : "has no quorum"}`;
}

export function howToReplace(ordinal: number): string {
  const objects = `pvc/${claimRef(ordinal).name} pod/${memberName(ordinal)}`;
  return `To give up its data and replace it, run kubectl -n ${NAMESPACE} delete ${objects}, and run again.`;
}

/** It stops no member that answers: a survivor can still give a snapshot, but not after a restart. */
function withoutQuorum(view: EtcdView): Action {
  const recorded = recordedMembers(view);
  const replicas = Math.max(...recorded) + 1;
  if ((view.replicas ?? 0) < replicas) return { do: "scale", replicas };
  const unwell = view.members.filter(({ ordinal }) => recorded.includes(ordinal));
  return { do: "wait", reason: unwell.map(whyUnhealthy).join("; ") };
}

/** Makes the ConfigMap, the StatefulSet and the claims say what etcd says. */
function bookkeeping(view: EtcdView): Action | undefined {
  const members = view.members.filter(({ listed }) => listed).map(({ ordinal }) => ordinal);
  const { bootstrap } = view;
  if (members.length === 0)
    return { do: "fail", reason: "its members have other peer URLs than ours; restore a snapshot" };
  if (bootstrap.state !== "existing" || bootstrap.members.join() !== members.join()) return { do: "record", members };
  const replicas = Math.max(...members) + 1;
  if (view.replicas !== replicas) return { do: "scale", replicas };
  const unmarked = view.members.find(({ answer, claim }) => answer?.serves && claim && claim.mark !== "member");
  return unmarked && { do: "mark", ordinal: unmarked.ordinal, mark: "member" };
}

/** A voter that crashes on a volume which has never held its data is replaced. The others have all the data. */
function replacing({ members }: EtcdView): Action | undefined {
  const discarded = members.find(({ claim }) => claim?.mark === "discard");
  // A claim that is being deleted waits for its pod.
  const holding = members.find(({ pod, claim, answer }) => pod?.crashing && !claim && !answer);
  if (holding) return { do: "restart", ordinal: holding.ordinal };
  if (discarded) return { do: discarded.listed ? "remove" : "wipe", ordinal: discarded.ordinal };
  const lost = members.find(
    ({ listed, pod, claim, isEmpty }) =>
      listed && !listed.isLearner && pod?.crashing && claim && (claim.mark === undefined || isEmpty),
  );
  return lost && { do: "mark", ordinal: lost.ordinal, mark: "discard" };
}

function healing(view: EtcdView, { retried = [] }: Aim): Action | undefined {
  const unwell = view.members.filter((member) => member.listed && !isHealthy(view, member));
  // Only one that is known to be out of the quorum may go.
  const stale = unwell.find(({ pod, answer }) => pod?.outdated && !pod.ready && !answer?.serves);
  if (stale) return { do: "restart", ordinal: stale.ordinal };
  const learner = unwell.find(({ listed }) => listed?.isLearner);
  if (learner?.answer) return { do: "promote", ordinal: learner.ordinal };
  // It may have started before it was a member, and would now wait out its back-off.
  if (learner?.pod?.crashing && !retried.includes(learner.ordinal)) return { do: "restart", ordinal: learner.ordinal };
  return unwell[0] && { do: "wait", reason: unwell.map(whyUnhealthy).join("; ") };
}

function growing({ members, alarms }: EtcdView, { replicas }: Aim): Action | undefined {
  const vacant = members.find(({ ordinal, listed }) => ordinal < replicas && !listed);
  if (!vacant || alarms.length > 0) return undefined;
  if (vacant.claim?.mark !== "member") return { do: "add", ordinal: vacant.ordinal };
  const fault = `${describeRef(claimRef(vacant.ordinal))} holds the data of a member that etcd no longer has`;
  return { do: "fail", reason: `${fault}. ${howToReplace(vacant.ordinal)}` };
}

/** Followers go first, so that the leader changes once. */
function rolling({ members }: EtcdView): Action | undefined {
  const outdated = members.filter(({ listed, pod }) => listed && pod?.outdated);
  const next = outdated.find(({ answer }) => !answer?.leads) ?? outdated[0];
  return next && { do: "restart", ordinal: next.ordinal };
}

function tidying({ members, alarms }: EtcdView, { quotaBytes, tidied }: Aim): Action | undefined {
  const other = alarms.find(({ alarm }) => alarm !== "NOSPACE");
  if (other) return { do: "fail", reason: `it has the alarm ${other.alarm}; restore a snapshot` };
  const answers = members.flatMap(({ answer }) => answer ?? []);
  const isFull = alarms.length > 0 || answers.some(({ size }) => size >= quotaBytes);
  const isBloated = answers.some(
    ({ size, sizeInUse }) => size > quotaBytes * BLOATED.ofQuota && sizeInUse < size * BLOATED.inUse,
  );
  if (!tidied) return isFull || isBloated ? { do: "tidy" } : undefined;
  return isFull
    ? { do: "fail", reason: "its data fills its quota, so it takes no writes; raise virtualGarden.etcd.quota" }
    : undefined;
}

export function nextAction(view: EtcdView, aim: Aim): Action {
  if (view.replicas === undefined) return { do: "wait", reason: "the change has not been observed yet" };
  // Such a pod serves nobody, and the new template may be what it lacks.
  const useless = view.members.find(
    ({ pod, silence }) => pod?.outdated && (!pod.running || (silence?.tls && !hasQuorum(view))),
  );
  if (useless) return { do: "restart", ordinal: useless.ordinal };
  if (!hasQuorum(view)) return withoutQuorum(view);
  const steps = [bookkeeping, replacing, healing, growing, rolling, tidying];
  return steps.reduce<Action | undefined>((found, step) => found ?? step(view, aim), undefined) ?? { do: "nothing" };
}

/** For plans and the log. Undefined for what writes nothing. */
export function describeAction(action: Action): string | undefined {
  const member = "ordinal" in action ? `the etcd member ${memberName(action.ordinal)}` : "";
  const words: Partial<Record<Action["do"], string>> = {
    tidy: "Compact and defragment etcd, and clear its alarm",
    scale: "Give each etcd member a pod",
    record: "Record etcd's members",
    mark: `Mark the volume of ${member}`,
    restart: `Restart ${member}`,
    add: `Add ${member}`,
    promote: `Let ${member} vote`,
    remove: `Remove ${member}, whose data is lost`,
    wipe: `Give ${member} a new volume`,
  };
  return words[action.do];
}
