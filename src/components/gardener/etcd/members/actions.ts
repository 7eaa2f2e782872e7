import { hasStatus, ignoring } from "../../../../kube/index.ts";
import type { TaskWriter } from "../../../../operation/index.ts";
import { CLAIM_MARK, peerUrl } from "../names.ts";
import { effectOf } from "./effects.ts";
import { withMember, type Alarm, type Post } from "./gateway.ts";
import type { Action } from "./next-action.ts";
import { bootstrapData } from "./objects.ts";
import type { EtcdObjects, EtcdView } from "./view.ts";

const DEFRAGMENTATION_MS = 15 * 60_000;

/** Runs `work` with a connection to one member, for calls that change something. */
type CallMember = (ordinal: number, work: (post: Post) => Promise<unknown>) => Promise<unknown>;

async function clearAlarms(post: Post, alarms: readonly Alarm[]): Promise<void> {
  for (const alarm of alarms) await post("clear an alarm", "maintenance/alarm", { action: "DEACTIVATE", ...alarm });
}

async function compactAndDefragment(callMember: CallMember, { members, alarms }: EtcdView): Promise<void> {
  const serving = members.flatMap(({ ordinal, answer }) => (answer?.serves ? [{ ordinal, ...answer }] : []));
  const inTurn = serving.sort((a, b) => Number(a.leads) - Number(b.leads));
  for (const [index, { ordinal, revision }] of inTurn.entries()) {
    await callMember(ordinal, async (post) => {
      const compaction = { revision: String(revision), physical: true };
      // etcd refuses the call if that revision is already compacted.
      if (index === 0) await post("compact", "kv/compaction", compaction, DEFRAGMENTATION_MS).catch(ignoring(400));
      await post("defragment", "maintenance/defragment", {}, DEFRAGMENTATION_MS);
      if (index === inTurn.length - 1) await clearAlarms(post, alarms);
    });
  }
}

/** A leader first hands the leadership to another member, so that clients need not wait for an election. */
async function removeMember(callMember: CallMember, { members }: EtcdView, ordinal: number): Promise<void> {
  const leaving = members[ordinal];
  const successor = members.find((member) => member !== leaving && member.answer?.serves);
  if (!leaving || !successor) throw new Error("etcd: no other member serves");
  if (leaving.answer?.leads) {
    const handOver = { targetID: successor.listed?.ID };
    await callMember(ordinal, (post) => post("hand over the lead", "maintenance/transfer-leadership", handOver));
  }
  await callMember(successor.ordinal, (post) =>
    post("remove a member", "cluster/member/remove", { ID: leaving.listed?.ID }),
  );
}

function leaderOf({ members }: EtcdView): number {
  return (members.find(({ answer }) => answer?.leads) ?? members.find(({ answer }) => answer?.serves))?.ordinal ?? 0;
}

async function callEtcd(callMember: CallMember, view: EtcdView, action: Action): Promise<unknown> {
  switch (action.do) {
    case "add": {
      const learner = { peerURLs: [peerUrl(action.ordinal)], isLearner: true };
      return callMember(leaderOf(view), (post) => post("add a member", "cluster/member/add", learner));
    }
    case "promote": {
      const learner = { ID: view.members[action.ordinal]?.listed?.ID };
      return callMember(leaderOf(view), (post) => post("promote a member", "cluster/member/promote", learner));
    }
    case "remove":
      return removeMember(callMember, view, action.ordinal);
    case "disarm": {
      const alarms = view.alarms.filter(({ alarm }) => alarm === "CORRUPT");
      return callMember(leaderOf(view), (post) => clearAlarms(post, alarms));
    }
    case "tidy":
      return compactAndDefragment(callMember, view);
    default:
      return undefined;
  }
}

async function writeObject(writer: TaskWriter, objects: EtcdObjects, action: Action): Promise<unknown> {
  const { statefulSet, bootstrap, pods, claims } = objects;
  const existing = <T>(live: T | undefined): T => {
    if (!live)
      throw new Error(`etcd: cannot ${effectOf(action)?.detail}, since the object has been deleted. Run again.`);
    return live;
  };
  switch (action.do) {
    case "scale":
      return writer.patch(existing(statefulSet), { spec: { replicas: action.replicas } });
    case "record":
      return writer.patch(existing(bootstrap), { data: bootstrapData(action.members, "existing") });
    case "mark":
      return writer.patch(existing(claims[action.ordinal]), {
        metadata: { annotations: { [CLAIM_MARK]: action.mark } },
      });
    case "wipe":
      return writer.delete(existing(claims[action.ordinal]));
    case "restart":
      return writer.delete(existing(pods[action.ordinal]));
    default:
      return undefined;
  }
}

/**
 * Carries out the action. Returns the error, in place of throwing it, if the caller should read again and retry. That
 * is so if the object has changed, or if etcd refuses a change of members, as it does until they have been connected
 * for 5 s.
 */
export async function perform(
  writer: TaskWriter,
  objects: EtcdObjects,
  view: EtcdView,
  action: Action,
): Promise<unknown> {
  const { action: kind, detail = "" } = effectOf(action) ?? {};
  let hasAskedEtcd = false;
  const callMember: CallMember = (ordinal, work) =>
    withMember({ withPod: (server, lent) => writer.call(server, detail, lent) }, objects.client, ordinal, (post) => {
      hasAskedEtcd = true;
      return work(post);
    });
  try {
    await (kind === "call" ? callEtcd(callMember, view, action) : writeObject(writer, objects, action));
    return undefined;
  } catch (error) {
    if (hasStatus(error, 409) || (hasAskedEtcd && action.do !== "tidy" && !hasStatus(error, 403))) return error;
    throw error;
  }
}
