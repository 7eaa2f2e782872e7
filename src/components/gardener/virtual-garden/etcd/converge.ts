import { messageOf, refKey } from "../../../../kube/index.ts";
import {
  Refusal,
  type Effect,
  type Permission,
  type Task,
  type TaskContext,
  type TaskReader,
} from "../../../../operation/index.ts";
import { NAMESPACE } from "../../names.ts";
import { placed, STATEFUL_SET } from "../names.ts";
import { perform } from "./actions.ts";
import { describeAction, effectsOf } from "./effects.ts";
import { contingencies, forecast, withOutdatedPods } from "./forecast.ts";
import { aimAfter, nextAction, type Action, type Aim } from "./next-action.ts";
import { HOW_TO_RESTORE, howToReplace } from "./remedies.ts";
import { hasQuorum, isHealthy, readEtcdObjects, viewOf, type EtcdObjects, type EtcdView } from "./view.ts";

/** Between two restarts, for the clients to find the member that has come back. */
const SETTLING_MS = 5_000;
/** With every pod ready. The kubelet needs up to two minutes to bring a pod its renewed certificate. */
const LONGEST_SILENCE_MS = 180_000;
const EMPTY_VOLUME = /is out of range \[lastIndex\(0\)\]/;

export { HOW_TO_RESTORE };

export function inNamespace(group: string, resource: string, ...verbs: string[]): Permission[] {
  return verbs.map((verb) => ({ cluster: "runtime", verb, group, resource, namespace: NAMESPACE }));
}

const NEEDS = [
  ...inNamespace("", "pods", "list", "watch", "delete"),
  ...inNamespace("", "pods/portforward", "get", "create"),
  ...inNamespace("", "persistentvolumeclaims", "get", "patch", "delete"),
  ...inNamespace("", "configmaps", "patch"),
];

async function look(runtime: TaskReader): Promise<{ objects: EtcdObjects; view: EtcdView }> {
  const objects = await readEtcdObjects(runtime);
  const view = await viewOf(runtime, objects);
  const members = view.members.map(async (member) => {
    const pod = member.pod?.crashing ? objects.pods[member.ordinal] : undefined;
    return pod ? { ...member, isEmpty: EMPTY_VOLUME.test((await runtime.outputOf(pod, "etcd")).text) } : member;
  });
  return { objects, view: { ...view, members: await Promise.all(members) } };
}

function remedyFor(view: EtcdView | undefined): string {
  if (!view || view.bootstrap.state === "new") return "";
  if (!hasQuorum(view)) {
    return `\netcd has no quorum. Members that return with their volumes heal that; if their data is lost, ${HOW_TO_RESTORE}.`;
  }
  const crashing = view.members.find(({ pod, claim }) => pod?.crashing && claim?.mark === "member");
  if (!crashing) return "";
  // A sound member also refuses to start beside a damaged one, and the others then raise their alarm.
  const caution = "If its log reports a data inconsistency, first wait ten minutes and run status.";
  return `\nThe other members serve. ${caution} ${howToReplace(crashing.ordinal)}`;
}

/** Waits until there is something to do, and does it. */
async function takeStep(context: TaskContext<unknown>, aim: Aim, isFirst: boolean): Promise<Action> {
  const runtime = context.read("runtime");
  const started = performance.now();
  let action: Action = { do: "nothing" };
  let view: EtcdView | undefined;
  let healthySince = isFirst ? -Infinity : undefined;

  const attempt = async (): Promise<string | undefined> => {
    const seen = await look(runtime);
    view = seen.view;
    action = nextAction(view, aim);
    const member = action.do === "restart" ? view.members[action.ordinal] : undefined;
    healthySince = member && isHealthy(view, member) ? (healthySince ?? performance.now()) : undefined;
    if (healthySince !== undefined && performance.now() - healthySince < SETTLING_MS)
      return "its clients are reconnecting";

    const refusal = await perform(context.write("runtime"), seen.objects, view, action);
    context.signal.throwIfAborted();
    const reason = action.do === "wait" ? action.reason : refusal === undefined ? undefined : messageOf(refusal);
    const podsAreWell = view.members.every(({ pod }) => pod?.ready ?? true);
    if (reason && podsAreWell && performance.now() - started > LONGEST_SILENCE_MS) throw new Error(reason);
    return reason;
  };
  await context.waitUntil({ workload: placed(STATEFUL_SET) }, attempt).catch((error: unknown) => {
    if (error instanceof Error && !context.signal.aborted) error.message += remedyFor(view);
    throw error;
  });
  return action;
}

async function converge(context: TaskContext<unknown>, first: Aim): Promise<void> {
  for (let aim = first; ;) {
    const action = await takeStep(context, aim, aim === first);
    if (action.do === "nothing") return;
    if (action.do === "fail") throw new Error(`etcd: ${action.reason}`);
    context.progress(describeAction(action) ?? "");
    aim = aimAfter(aim, action);
  }
}

/** `rolls`: the run gives the pods a new template first. One that cannot be rolled out is refused before any write. */
function plannedEffects(found: EtcdView, aim: Aim, rolls: boolean): Effect[] {
  const view = rolls ? withOutdatedPods(found) : found;
  const actions = forecast(view, aim);
  const last = actions.at(-1);
  if (rolls && last?.do === "fail" && last.endangersData) throw new Refusal(`etcd: ${last.reason}`);
  return effectsOf(actions, contingencies(view, aim, actions));
}

/** Grows, rolls, heals and tidies etcd. `found` is how the run first saw it, or how a restore leaves it. */
export function convergeTask(found: EtcdView, aim: Aim): Task<unknown> {
  const action = nextAction(found, aim);
  return {
    title: describeAction(action) ?? "Update etcd's members",
    effectsAfter: (changes) => {
      const { outcome, fields = [] } = changes.find(({ ref }) => refKey(ref) === refKey(STATEFUL_SET)) ?? {};
      // Pods that have outlived their StatefulSet may be of any template.
      return plannedEffects(found, aim, outcome === "created" || fields.some(({ path }) => path[1] === "template"));
    },
    needs: NEEDS,
    run: async (context) => {
      if (action.do !== "nothing" || context.live.changes.length > 0) await converge(context, aim);
    },
  };
}
