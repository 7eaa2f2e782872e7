import { hasStatus, ignoring, refOf, type Cluster, type Live } from "../../../../kube/index.ts";
import { bootstrapData } from "../objects/etcd.ts";
import { BOOTSTRAP, CLAIM_MARK, peerUrl, STATEFUL_SET } from "../names.ts";
import { withMember, type Post } from "./gateway.ts";
import type { Action } from "./next-action.ts";
import type { EtcdObjects, EtcdView } from "./view.ts";

const DEFRAGMENTATION_MS = 15 * 60_000;

/** Fails with 409 if the object is no longer as it was read. */
export async function annotate(
  runtime: Cluster,
  live: Live<object>,
  annotations: Record<string, string>,
): Promise<void> {
  await runtime.patch(refOf(live), { metadata: { uid: live.metadata.uid, annotations } });
}

async function tidy(runtime: Cluster, { client }: EtcdObjects, { members, alarms }: EtcdView): Promise<void> {
  const serving = members.flatMap(({ ordinal, answer }) => (answer?.serves ? [{ ordinal, ...answer }] : []));
  const inTurn = serving.sort((a, b) => Number(a.leads) - Number(b.leads));
  for (const [index, { ordinal, revision }] of inTurn.entries()) {
    await withMember(runtime, client, ordinal, async (post) => {
      const compaction = { revision: String(revision), physical: true };
      // It is refused where that revision is compacted already.
      if (index === 0) await post("compact", "kv/compaction", compaction, DEFRAGMENTATION_MS).catch(ignoring(400));
      await post("defragment", "maintenance/defragment", {}, DEFRAGMENTATION_MS);
      if (index < inTurn.length - 1) return;
      for (const alarm of alarms) await post("clear an alarm", "maintenance/alarm", { action: "DEACTIVATE", ...alarm });
    });
  }
}

function changeMembers(
  runtime: Cluster,
  { client }: EtcdObjects,
  { members }: EtcdView,
  work: (post: Post) => Promise<unknown>,
) {
  const { ordinal = 0 } =
    members.find(({ answer }) => answer?.leads) ?? members.find(({ answer }) => answer?.serves) ?? {};
  return withMember(runtime, client, ordinal, work);
}

async function carryOut(runtime: Cluster, objects: EtcdObjects, view: EtcdView, action: Action): Promise<unknown> {
  const ordinal = "ordinal" in action ? action.ordinal : 0;
  const [pod, claim, ID] = [objects.pods[ordinal], objects.claims[ordinal], view.members[ordinal]?.listed?.ID];
  switch (action.do) {
    case "scale":
      return runtime.patch(STATEFUL_SET, { spec: { replicas: action.replicas } });
    case "record":
      return runtime.patch(BOOTSTRAP, { data: bootstrapData(action.members, "existing") });
    case "mark":
      return claim && annotate(runtime, claim, { [CLAIM_MARK]: action.mark });
    case "wipe":
      return claim && runtime.delete(claim);
    case "restart":
      return pod && runtime.delete(pod);
    case "add": {
      const learner = { peerURLs: [peerUrl(ordinal)], isLearner: true };
      return changeMembers(runtime, objects, view, (post) => post("add a member", "cluster/member/add", learner));
    }
    case "promote":
    case "remove":
      return changeMembers(runtime, objects, view, (post) =>
        post(`${action.do} a member`, `cluster/member/${action.do}`, { ID }),
      );
    case "tidy":
      return tidy(runtime, objects, view);
    default:
      return undefined;
  }
}

/**
 * Gives the error if the action is worth another look: the object has changed since, or etcd refuses a change of its
 * members, as it does until they have been in touch for five seconds.
 */
export async function perform(
  runtime: Cluster,
  objects: EtcdObjects,
  view: EtcdView,
  action: Action,
): Promise<unknown> {
  try {
    return void (await carryOut(runtime, objects, view, action));
  } catch (error) {
    runtime.settings.signal.throwIfAborted();
    const asksEtcd = ["add", "promote", "remove"].includes(action.do);
    if (hasStatus(error, 409) || (asksEtcd && !hasStatus(error, 403))) return error;
    throw error;
  }
}
