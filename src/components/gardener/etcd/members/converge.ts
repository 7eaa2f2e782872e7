import { messageOf, refKey } from "../../../../kube/index.ts";
import { Refusal, type Effect, type Task, type TaskContext, type TaskReader } from "../../../../operation/index.ts";
import { namespacePermissions, runtimeRef } from "../../common/names.ts";
import { letShipperCatchUp } from "../backup/shipper.ts";
import { memberName, STATEFUL_SET } from "../names.ts";
import { perform } from "./actions.ts";
import { describeAction, effectsOf } from "./effects.ts";
import { possibleActions, forecast, restoredView, withOutdatedPods } from "./forecast.ts";
import { goalAfter, nextAction, withoutGrowth, type Action, type Goal } from "./next-action.ts";
import { wayOut, wouldHaveNoNode } from "./remedies.ts";
import {
  hasLostMostVolumes,
  isHealthy,
  ORDINALS,
  readEtcdObjects,
  recordedMembers,
  viewOf,
  type EtcdObjects,
  type EtcdView,
} from "./view.ts";

/** The pause between two restarts, so that clients can reconnect to the member that has come back. */
const SETTLING_MS = 5_000;
/**
 * How long to wait for etcd while all pods are ready, or while most volumes are lost. The kubelet needs up to two minutes to give a pod a renewed
 * certificate.
 */
const LONGEST_SILENCE_MS = 180_000;
const EMPTY_VOLUME = /is out of range \[lastIndex\(0\)\]/;
const REMOVED_ID = /has been permanently removed from the cluster/;

const PERMISSIONS = [
  ...namespacePermissions("", "pods", "list", "watch", "delete"),
  ...namespacePermissions("", "pods/portforward", "get", "create"),
  ...namespacePermissions("", "persistentvolumeclaims", "get", "patch", "delete"),
  ...namespacePermissions("", "configmaps", "patch"),
];

async function readEtcd(runtime: TaskReader): Promise<{ objects: EtcdObjects; view: EtcdView }> {
  const objects = await readEtcdObjects(runtime);
  const view = await viewOf(runtime, objects);
  const members = view.members.map(async (member) => {
    const pod = member.pod?.crashing ? objects.pods[member.ordinal] : undefined;
    if (!pod) return member;
    const { text } = await runtime.outputOf(pod, "etcd");
    return { ...member, isEmpty: EMPTY_VOLUME.test(text), isRemoved: REMOVED_ID.test(text) };
  });
  return { objects, view: { ...view, members: await Promise.all(members) } };
}

/** Waits until there is something to do, and does it. */
async function takeStep(context: TaskContext<unknown>, goal: Goal, isFirst: boolean): Promise<Action> {
  const runtime = context.read("runtime");
  const started = performance.now();
  let action: Action = { do: "nothing" };
  let view: EtcdView | undefined;
  let healthySince = isFirst ? -Infinity : undefined;

  const attempt = async (): Promise<string | undefined> => {
    const seen = await readEtcd(runtime);
    // To a run that ends, every member seems silent.
    context.signal.throwIfAborted();
    view = seen.view;
    action = nextAction(view, goal);
    const member = action.do === "restart" ? view.members[action.ordinal] : undefined;
    healthySince = member && isHealthy(view, member) ? (healthySince ?? performance.now()) : undefined;
    if (healthySince !== undefined && performance.now() - healthySince < SETTLING_MS)
      return "etcd's clients are reconnecting";

    // The shipper cannot read what a compaction has removed.
    if (action.do === "tidy")
      await letShipperCatchUp(context, Math.max(...view.members.map(({ answer }) => answer?.revision ?? 0)));
    const refusal = await perform(context.write("runtime"), seen.objects, view, action);
    context.signal.throwIfAborted();
    const reason = action.do === "wait" ? action.reason : refusal === undefined ? undefined : messageOf(refusal);
    const podsAreReady = view.members.every(({ pod }) => pod?.ready ?? true);
    const isStuck = podsAreReady || hasLostMostVolumes(view);
    if (reason && isStuck && performance.now() - started > LONGEST_SILENCE_MS) throw new Error(reason);
    return reason;
  };
  // A StatefulSet has a pod for each lower ordinal too. Such a pod exits until it has been added as a member.
  const mayFail = (pod: string): boolean => view !== undefined && !recordedMembers(view).map(memberName).includes(pod);
  await context.waitUntil({ workload: runtimeRef(STATEFUL_SET), mayFail }, attempt).catch((error: unknown) => {
    const remedy = view && wayOut(view);
    if (remedy && error instanceof Error && error !== context.signal.reason) error.message += `\n${remedy}`;
    throw error;
  });
  return action;
}

async function converge(context: TaskContext<unknown>, first: Goal): Promise<void> {
  for (let goal = first; ;) {
    const action = await takeStep(context, goal, goal === first);
    if (action.do === "nothing") return;
    if (action.do === "fail") throw new Error(`etcd: ${action.reason}`);
    context.progress(describeAction(action) ?? "");
    goal = goalAfter(goal, action);
  }
}

/**
 * `rolls`: the run changes the pod template first. If the restarts for that would lose data, or would leave a serving
 * member without a node, the run is refused before any write.
 */
function plannedEffects(found: EtcdView, goal: Goal, rolls: boolean): Effect[] {
  const view = rolls ? withOutdatedPods(found) : found;
  const actions = forecast(view, goal);
  const last = actions.at(-1);
  if (rolls && last?.do === "fail" && last.endangersData) throw new Refusal(`etcd: ${last.reason}`);
  const lost = found.members.find(
    ({ ordinal, answer, volumeFault }) => answer?.serves && !volumeFault && goal.withoutNode?.includes(ordinal),
  );
  if (rolls && lost) throw new Refusal(`etcd: ${wouldHaveNoNode(lost.ordinal)}`);
  return effectsOf(actions, possibleActions(view, goal, actions));
}

/**
 * Adds, restarts and replaces members, and defragments etcd. `found` is etcd as the run first saw it.
 */
export function convergeTask(found: EtcdView, goal: Goal): Task<unknown> {
  const action = nextAction(found, goal);
  return {
    title: describeAction(action) ?? "Update etcd's members",
    effectsAfter: (changes) => {
      const { outcome, fields = [] } = changes.find(({ ref }) => refKey(ref) === refKey(STATEFUL_SET)) ?? {};
      // Pods that have outlived their StatefulSet may be of any template.
      return plannedEffects(found, goal, outcome === "created" || fields.some(({ path }) => path[1] === "template"));
    },
    needs: PERMISSIONS,
    run: async (context) => {
      if (action.do !== "nothing" || context.live.changes.length > 0) await converge(context, goal);
    },
  };
}

/**
 * Starts the member to which a restore has given the data. The effects are those of the whole way to the goal, for
 * `plan`, but the other members are added by a later task.
 */
export function startAloneTask(goal: Goal): Task<unknown> {
  const view = restoredView();
  const expected = forecast(view, goal);
  // Which member gets the data is decided during the restore.
  const anyMember = ORDINALS.slice(0, goal.replicas).map((ordinal): Action => ({ do: "restart", ordinal }));
  const possible: Action[] = [{ do: "scale", replicas: 1 }, ...anyMember, ...possibleActions(view, goal, expected)];
  return {
    title: "Start etcd's first member",
    effects: effectsOf([], [...expected, ...possible]),
    needs: PERMISSIONS,
    run: (context) => converge(context, withoutGrowth(goal)),
  };
}
