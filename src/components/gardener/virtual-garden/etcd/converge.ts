import { messageOf, outputOf, type Cluster } from "../../../../kube/index.ts";
import type { Permission, Task, TaskContext } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../names.ts";
import { placed, STATEFUL_SET } from "../names.ts";
import { perform } from "./actions.ts";
import { describeAction, howToReplace, nextAction, type Action, type Aim } from "./next-action.ts";
import { hasQuorum, isHealthy, readEtcdObjects, viewOf, type EtcdObjects, type EtcdView } from "./view.ts";

/** Between two restarts, for the clients to find the member that has come back. */
const SETTLING_MS = 5_000;
/** With every pod ready. The kubelet needs up to two minutes to bring a pod its renewed certificate. */
const LONGEST_SILENCE_MS = 180_000;
const EMPTY_VOLUME = /is out of range \[lastIndex\(0\)\]/;

export const HOW_TO_RESTORE = "restore a snapshot with virtualGarden.etcd.restore";

export function inNamespace(group: string, resource: string, ...verbs: string[]): Permission[] {
  return verbs.map((verb) => ({ cluster: "runtime", verb, group, resource, namespace: NAMESPACE }));
}

const NEEDS = [
  ...inNamespace("", "pods", "list", "watch", "delete"),
  ...inNamespace("", "pods/portforward", "get", "create"),
  ...inNamespace("", "persistentvolumeclaims", "get", "patch", "delete"),
  ...inNamespace("", "configmaps", "patch"),
];

async function look(runtime: Cluster): Promise<{ objects: EtcdObjects; view: EtcdView }> {
  const objects = await readEtcdObjects(runtime);
  const view = await viewOf(runtime, objects);
  const members = view.members.map(async (member) => {
    const pod = member.pod?.crashing ? objects.pods[member.ordinal] : undefined;
    return pod ? { ...member, isEmpty: EMPTY_VOLUME.test((await outputOf(runtime, pod, "etcd")).text) } : member;
  });
  return { objects, view: { ...view, members: await Promise.all(members) } };
}

function remedyFor(view: EtcdView | undefined): string {
  if (!view || view.bootstrap.state === "new") return "";
  if (!hasQuorum(view)) {
    return `\netcd has no quorum. Members that return with their volumes heal that; if their data is lost, ${HOW_TO_RESTORE}.`;
  }
  const crashing = view.members.find(({ pod, claim }) => pod?.crashing && claim?.mark === "member");
  return crashing ? `\nThe other members serve. ${howToReplace(crashing.ordinal)}` : "";
}

/** Waits until there is something to do, and does it. */
async function takeStep(context: TaskContext<unknown>, aim: Aim, isFirst: boolean): Promise<Action> {
  const runtime = context.cluster("runtime");
  const started = performance.now();
  let [action, view]: [Action, EtcdView?] = [{ do: "nothing" }];
  let healthySince = isFirst ? -Infinity : undefined;

  const attempt = async (): Promise<string | undefined> => {
    const seen = await look(runtime);
    [action, view] = [nextAction(seen.view, aim), seen.view];
    const member = action.do === "restart" ? view.members[action.ordinal] : undefined;
    healthySince = member && isHealthy(view, member) ? (healthySince ?? performance.now()) : undefined;
    if (healthySince !== undefined && performance.now() - healthySince < SETTLING_MS)
      return "its clients are reconnecting";

    const refusal = await perform(runtime, seen.objects, view, action);
    const reason = action.do === "wait" ? action.reason : refusal === undefined ? undefined : messageOf(refusal);
    const podsAreWell = view.members.every(({ pod }) => pod?.ready ?? true);
    if (reason && podsAreWell && performance.now() - started > LONGEST_SILENCE_MS) throw new Error(reason);
    return reason;
  };
  await context.poll(placed(STATEFUL_SET), attempt).catch((error: unknown) => {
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
    const retried = [...(aim.retried ?? []), ...(action.do === "restart" ? [action.ordinal] : [])];
    aim = { ...aim, tidied: aim.tidied || action.do === "tidy", retried: action.do === "add" ? [] : retried };
  }
}

/** Grows, rolls, heals and tidies etcd. `found` is how the run first saw it. */
export function convergeTask(found: EtcdView, aim: Aim): Task<unknown> {
  const action = nextAction(found, aim);
  const work = describeAction(action);
  return {
    title: work ?? "Check etcd's members",
    writes: work !== undefined,
    needs: NEEDS,
    run: async (context) => {
      if (action.do !== "nothing" || context.live.changes.length > 0) await converge(context, aim);
    },
  };
}
