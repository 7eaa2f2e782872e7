// What to do next about etcd. Every action is safe by itself, so a run may die after any.
import { describeRef } from "../../../../kube/index.ts";
import { claimRef, memberName } from "../names.ts";
import { corruptionOf, describeCorruption } from "./corruption.ts";
import { HOW_TO_RESTORE, howToReplace, volumeProblem } from "./remedies.ts";
import { hasQuorum, isHealthy, recordedMembers, strandedMember, type EtcdView, type Member } from "./view.ts";

export type Action =
  | { do: "nothing" | "tidy" | "disarm" }
  | { do: "wait"; reason: string }
  /** `endangersData`: only a restart would help, and that would lose data. */
  | { do: "fail"; reason: string; endangersData?: boolean }
  | { do: "scale"; replicas: number }
  /** Write the members into the bootstrap ConfigMap, and set its cluster state to `existing` for good. */
  | { do: "record"; members: number[] }
  | { do: "mark"; ordinal: number; mark: "member" | "discard" }
  | { do: "restart" | "add" | "promote" | "remove" | "wipe"; ordinal: number };

export interface Goal {
  /** Members are added up to this number, and never removed for it. */
  replicas: number;
  quotaBytes: number;
  /** This run has compacted and defragmented already. */
  tidied?: boolean;
  /** Learners whose pod this run has restarted already. */
  retried?: readonly number[];
  /** The member that was stranded when the run began. If no other member must change, it is not waited for. */
  stranded?: number;
  /** The members that no node would take after a restart. */
  withoutNode?: readonly number[];
}

const BLOATED = { ofQuota: 0.8, inUse: 0.5 };

export function unhealthyReason({ ordinal, pod, answer, silence }: Member): string {
  const name = `the member ${memberName(ordinal)}`;
  if (!pod?.running) return `${name} ${pod ? "does not run" : "has no pod"}`;
  if (silence) return silence.reason;
  return `${name} ${answer?.serves ? "is not ready" : "has no quorum"}`;
}

/**
 * Every restart is decided here. If a pod's volume would not outlast the pod, the pod stops only if other members serve
 * the data.
 */
function restart(view: EtcdView, member: Member): Action {
  const isSpare = hasQuorum(view) && !(member.listed && member.answer?.serves);
  const trouble = isSpare ? undefined : volumeProblem(view, member);
  if (!trouble) return { do: "restart", ordinal: member.ordinal };
  return { do: "fail", reason: `a member must restart, but ${trouble.fault}. ${trouble.remedy}`, endangersData: true };
}

/**
 * Without a quorum, no member that answers is stopped. A surviving member can still give a snapshot, but not after a
 * restart.
 */
function withoutQuorum(view: EtcdView): Action {
  const recorded = recordedMembers(view);
  const replicas = Math.max(...recorded) + 1;
  if ((view.replicas ?? 0) < replicas) return { do: "scale", replicas };
  const unhealthy = view.members.filter(({ ordinal }) => recorded.includes(ordinal));
  return { do: "wait", reason: unhealthy.map(unhealthyReason).join("; ") };
}

/** Makes the ConfigMap, the StatefulSet and the claims say what etcd says. */
function bookkeeping(view: EtcdView): Action | undefined {
  const members = view.members.filter(({ listed }) => listed).map(({ ordinal }) => ordinal);
  const { bootstrap } = view;
  if (members.length === 0)
    return { do: "fail", reason: `its members have other peer URLs than ours; ${HOW_TO_RESTORE}` };
  if (bootstrap.state !== "existing" || bootstrap.members.join() !== members.join()) return { do: "record", members };
  const replicas = Math.max(...members) + 1;
  if (view.replicas !== replicas) return { do: "scale", replicas };
  const unmarked = view.members.find(({ answer, claim }) => answer?.serves && claim && claim.mark !== "member");
  return unmarked && { do: "mark", ordinal: unmarked.ordinal, mark: "member" };
}

function hasUselessVolume({ listed, pod, claim, isEmpty, isRemoved }: Member): boolean {
  if (!claim) return false;
  // The mark `member` protects the data of a member that someone else has removed.
  if (isRemoved) return claim.mark !== "member";
  const isCrashingVoter = listed !== undefined && !listed.isLearner && pod?.crashing === true;
  return isCrashingVoter && (claim.mark === undefined || isEmpty === true);
}

/**
 * Replaces a voting member that crashes on a volume which has never held its data, and a volume that holds a removed
 * id. The other members have all the data.
 */
function replacing(view: EtcdView): Action | undefined {
  const { members } = view;
  const discarded = members.find(({ claim }) => claim?.mark === "discard");
  // A claim that is being deleted waits for its pod.
  const holding = members.find(({ pod, claim, answer }) => pod?.crashing && !claim && !answer);
  if (holding) return restart(view, holding);
  if (discarded) return { do: discarded.listed ? "remove" : "wipe", ordinal: discarded.ordinal };
  const lost = members.find(hasUselessVolume);
  return lost && { do: "mark", ordinal: lost.ordinal, mark: "discard" };
}

/**
 * Clears the alarm CORRUPT once no member that may be damaged runs. Only a person may decide to give up a member's
 * data.
 */
function disarming(view: EtcdView): Action | undefined {
  const corruption = corruptionOf(view);
  if (!corruption) return undefined;
  const { sound, damaged } = corruption;
  if (damaged?.volumeFault) return { do: "remove", ordinal: damaged.ordinal };
  if (damaged || sound.length === 0) {
    const { fault, remedy } = describeCorruption(corruption);
    return { do: "fail", reason: `${fault}. ${remedy}` };
  }
  const unchecked = view.members.find((member) => member.listed && member.pod?.running && !sound.includes(member));
  if (!unchecked) return { do: "disarm" };
  return { do: "wait", reason: `the data of ${memberName(unchecked.ordinal)} could not be compared with the others'` };
}

/**
 * Moves a member off a volume that is being deleted or is lost. The member first leaves etcd, and only while two others
 * are healthy.
 */
function evacuating(view: EtcdView): Action | undefined {
  const endangered = view.members.filter(({ volumeFault }) => volumeFault);
  const left = endangered.find(({ listed }) => !listed);
  if (left) return left.claim ? { do: "wipe", ordinal: left.ordinal } : restart(view, left);
  const spare = endangered.filter(
    (member) =>
      member.listed?.isLearner ||
      view.members.every((other) => other === member || (other.listed && isHealthy(view, other))),
  );
  const next = spare.find(({ answer }) => !answer?.leads) ?? spare[0];
  return next && { do: "remove", ordinal: next.ordinal };
}

/** Whether a stranded member is all that keeps etcd from the goal. */
function lacksOnlyStranded(view: EtcdView, { stranded, replicas }: Goal): boolean {
  const away = strandedMember(view);
  if (!away || away.ordinal !== stranded || view.alarms.length > 0) return false;
  return view.members
    .filter((member) => member !== away && (member.listed !== undefined || member.ordinal < replicas))
    .every((member) => member.listed && isHealthy(view, member) && !member.pod?.outdated);
}

function healing(view: EtcdView, goal: Goal): Action | undefined {
  const { retried = [] } = goal;
  const unhealthy = view.members.filter((member) => member.listed && !isHealthy(view, member));
  // A member may restart here only if it is known not to be part of the quorum.
  const stale = unhealthy.find(({ pod, answer }) => pod?.outdated && !pod.ready && !answer?.serves);
  if (stale) return restart(view, stale);
  const learner = unhealthy.find(({ listed }) => listed?.isLearner);
  if (learner?.answer) return { do: "promote", ordinal: learner.ordinal };
  // The pod may have started before the member was added. A restart saves waiting for its crash back-off.
  if (learner?.pod?.crashing && !retried.includes(learner.ordinal)) return restart(view, learner);
  if (lacksOnlyStranded(view, goal)) return { do: "nothing" };
  return unhealthy[0] && { do: "wait", reason: unhealthy.map(unhealthyReason).join("; ") };
}

function growing({ members, alarms }: EtcdView, { replicas }: Goal): Action | undefined {
  const vacant = members.find(({ ordinal, listed }) => ordinal < replicas && !listed);
  if (!vacant || alarms.length > 0) return undefined;
  if (vacant.claim?.mark !== "member") return { do: "add", ordinal: vacant.ordinal };
  const fault = `${describeRef(claimRef(vacant.ordinal))} holds the data of a member that etcd no longer has`;
  return { do: "fail", reason: `${fault}. ${howToReplace(vacant.ordinal)}` };
}

/** Followers go first, so that the leader changes once. */
function rolling(view: EtcdView): Action | undefined {
  const outdated = view.members.filter(({ listed, pod }) => listed && pod?.outdated);
  const next = outdated.find(({ answer }) => !answer?.leads) ?? outdated[0];
  return next && restart(view, next);
}

function tidying({ members, alarms }: EtcdView, { quotaBytes, tidied }: Goal): Action | undefined {
  const other = alarms.find(({ alarm }) => alarm !== "NOSPACE");
  if (other) return { do: "fail", reason: `it has the alarm ${other.alarm}; ${HOW_TO_RESTORE}` };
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

export function nextAction(view: EtcdView, goal: Goal): Action {
  if (view.replicas === undefined) return { do: "wait", reason: "the change has not been observed yet" };
  // Such a pod serves nobody, and the new template may be what it lacks.
  const useless = view.members.find(
    ({ pod, silence }) => pod?.outdated && (!pod.running || (silence?.tls && !hasQuorum(view))),
  );
  if (useless) return restart(view, useless);
  if (!hasQuorum(view)) return withoutQuorum(view);
  const steps = [bookkeeping, replacing, disarming, evacuating, healing, growing, rolling, tidying];
  return steps.reduce<Action | undefined>((found, step) => found ?? step(view, goal), undefined) ?? { do: "nothing" };
}

/** The same goal with the members that etcd has. */
export function withoutGrowth(goal: Goal): Goal {
  return { ...goal, replicas: 0 };
}

/** What the run remembers of an action that it has taken. */
export function goalAfter(goal: Goal, action: Action): Goal {
  if (action.do === "tidy") return { ...goal, tidied: true };
  if (action.do === "add") return { ...goal, retried: [] };
  return action.do === "restart" ? { ...goal, retried: [...(goal.retried ?? []), action.ordinal] } : goal;
}
