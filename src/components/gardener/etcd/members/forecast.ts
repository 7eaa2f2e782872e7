// What a run will do to etcd's members. It plays `nextAction` forward on a model of etcd and of Kubernetes.
import { when } from "../../../../manifests/index.ts";
import { peerUrl } from "../names.ts";
import type { ListedMember, MemberStatus } from "./gateway.ts";
import { goalAfter, nextAction, type Action, type Goal } from "./next-action.ts";
import { hasQuorum, ORDINALS, recordedMembers, type EtcdView, type Member, type PodState } from "./view.ts";

/** Far more than replacing and restarting all three members takes. */
const MAX_ACTIONS = 100;

const RUNNING: PodState = { ready: true, running: true, crashing: false, outdated: false };
const CRASHING: PodState = { ready: false, running: false, crashing: true, outdated: false };
const SERVING: MemberStatus = {
  version: "",
  id: "",
  clusterId: "",
  leads: false,
  serves: true,
  revision: 0,
  size: 0,
  sizeInUse: 0,
  members: [],
  alarms: [],
};

function listing(ordinal: number, isLearner = false): ListedMember {
  return { ID: SERVING.id, peerURLs: [peerUrl(ordinal)], isLearner };
}

function withMemberAt(view: EtcdView, ordinal: number, change: (member: Member) => Member): EtcdView {
  return { ...view, members: view.members.map((member) => (member.ordinal === ordinal ? change(member) : member)) };
}

/** A claim that is being deleted disappears when the pod does. */
function withoutPod({ ordinal, claim, listed, isEmpty, volumeFault }: Member): Member {
  return { ordinal, claim, listed, isEmpty, volumeFault: volumeFault === "lost" ? volumeFault : undefined };
}

/** The member once Kubernetes has given it a claim and a pod, and that pod has shown whether it can run. */
function started(member: Member, isFounding: boolean): Member {
  const { listed, answer, volumeFault, isEmpty } = member;
  if (answer?.serves) return { ...member, pod: { ...RUNNING, outdated: member.pod?.outdated ?? false } };
  if (volumeFault === "lost" && !member.pod?.running) return member;
  const claim = member.claim ?? (volumeFault ? undefined : { mark: undefined });
  const outdated = member.pod?.outdated ?? false;
  const hasData = volumeFault !== undefined || isFounding || (claim?.mark === "member" && !isEmpty);
  if (!listed || !(hasData || listed.isLearner))
    return { ...member, claim, pod: { ...CRASHING, outdated }, answer: undefined };
  const serves = !listed.isLearner;
  return { ...member, claim, pod: { ...RUNNING, outdated }, silence: undefined, answer: { ...SERVING, serves } };
}

/** The view after Kubernetes and etcd have done their part, while the run waits. */
function settled(view: EtcdView): EtcdView {
  const recorded = recordedMembers(view);
  const replicas = view.replicas ?? Math.max(...recorded) + 1;
  const isFounding = view.bootstrap.state !== "existing" && view.members.every(({ claim }) => !claim?.mark);
  const members = view.members.map((member) => {
    const { ordinal } = member;
    // Without a quorum, etcd has not said who its members are.
    const listed = member.listed ?? (!hasQuorum(view) && recorded.includes(ordinal) ? listing(ordinal) : undefined);
    return ordinal < replicas ? started({ ...member, listed }, isFounding) : withoutPod({ ...member, listed });
  });
  const voters = members.filter(({ listed }) => listed && !listed.isLearner);
  const hasMajority = 2 * voters.filter(({ answer }) => answer?.serves).length > voters.length;
  return hasMajority ? { ...view, replicas, members } : { ...view, replicas };
}

function after(view: EtcdView, action: Action): EtcdView {
  const change = (edit: (member: Member) => Member): EtcdView =>
    "ordinal" in action ? withMemberAt(view, action.ordinal, edit) : view;
  switch (action.do) {
    case "scale":
      return settled({ ...view, replicas: action.replicas });
    case "record":
      return { ...view, bootstrap: { state: "existing", members: action.members } };
    case "mark":
      return change((member) => ({ ...member, claim: { mark: action.mark } }));
    case "wipe":
      return change(({ ordinal, pod }) => ({ ordinal, pod, volumeFault: pod && "deleting" }));
    case "restart":
      return settled(change(withoutPod));
    case "add":
      return change((member) => ({ ...member, listed: listing(member.ordinal, true) }));
    case "promote":
      return change((member) => ({ ...member, listed: listing(member.ordinal), answer: SERVING }));
    case "remove":
      return change((member) => ({ ...member, listed: undefined, answer: undefined, pod: member.pod && CRASHING }));
    case "disarm":
      return { ...view, alarms: view.alarms.filter(({ alarm }) => alarm !== "CORRUPT") };
    case "tidy": {
      const members = view.members.map((member) => ({
        ...member,
        answer: member.answer && { ...member.answer, size: 0 },
      }));
      return { ...view, members, alarms: [] };
    }
    default:
      return settled(view);
  }
}

/** The actions in their order, if all goes well. The last action is `fail` if the run cannot reach its goal. */
export function forecast(found: EtcdView, firstGoal: Goal): Action[] {
  const actions: Action[] = [];
  let view = found;
  let goal = firstGoal;
  let hasWaited = false;
  while (actions.length < MAX_ACTIONS) {
    const action = nextAction(view, goal);
    if (action.do === "nothing" || (action.do === "wait" && hasWaited)) break;
    hasWaited = action.do === "wait";
    if (!hasWaited) actions.push(action);
    if (action.do === "fail") break;
    view = after(view, action);
    goal = goalAfter(goal, action);
  }
  return actions;
}

/** The actions that replace this member in a healthy etcd. */
function replacementOf(ordinal: number, goal: Goal): Action[] {
  const emptied = (member: Member): Member => ({ ...member, pod: CRASHING, answer: undefined, isEmpty: true });
  return forecast(withMemberAt(healthyView(), ordinal, emptied), goal);
}

/** Further actions that may turn out to be needed. What calls for them cannot be seen beforehand. */
export function possibleActions(view: EtcdView, goal: Goal, expected: readonly Action[]): Action[] {
  const hasData = view.members.some(({ claim }) => claim?.mark !== undefined);
  const isUnseen = hasData && !hasQuorum(view);
  const recorded = hasData ? recordedMembers(view) : [];
  const silent = recorded.filter((ordinal) => !view.members[ordinal]?.answer?.serves);
  const joining = expected.flatMap((action) => (action.do === "promote" ? action.ordinal : []));
  const strays = view.members
    .filter(({ pod, claim, answer }) => pod && claim && !answer?.serves && hasQuorum(view))
    .map(({ ordinal }) => ordinal);
  const isLarge = view.members.some(({ answer }) => (answer?.size ?? 0) > goal.quotaBytes / 2);
  return [
    // Only the log of a member that has crashed tells whether its volume has come back empty.
    ...(recorded.length > 1 ? silent.flatMap((ordinal) => replacementOf(ordinal, goal)) : []),
    // The pod of a removed member may have started again since, under its former id.
    ...strays.flatMap((ordinal) => replacementOf(ordinal, goal)),
    // A pod that does not exist yet may start too early, or be outdated by a later stage of this run.
    ...[...silent, ...joining].map((ordinal): Action => ({ do: "restart", ordinal })),
    ...when<Action>(isLarge || isUnseen, { do: "tidy" }),
    ...when<Action>(isUnseen && recorded.length > 1, { do: "disarm" }),
  ];
}

function healthyView(): EtcdView {
  const healthy = { pod: RUNNING, claim: { mark: "member" }, answer: SERVING };
  const members = ORDINALS.map((ordinal) => ({ ...healthy, ordinal, listed: listing(ordinal) }));
  return { replicas: members.length, bootstrap: { state: "existing", members: ORDINALS }, members, alarms: [] };
}

/** etcd as a restore leaves it: stopped, with all data on the first volume. */
export function restoredView(): EtcdView {
  const members = ORDINALS.map((ordinal) => ({ ordinal, claim: ordinal === 0 ? { mark: "member" } : undefined }));
  return { replicas: undefined, bootstrap: { state: "existing", members: [0] }, members, alarms: [] };
}

/** The view after a change of the pod template. */
export function withOutdatedPods(view: EtcdView): EtcdView {
  return {
    ...view,
    members: view.members.map((member) => ({ ...member, pod: member.pod && { ...member.pod, outdated: true } })),
  };
}
