// What a restore gives up of the data that the garden has now.
import { clusterIdOf, type Point, type RestoreTarget } from "../../../../backup-agent/index.ts";
import { digestOf } from "../../../../kube/index.ts";
import type { Loss } from "../../../../operation/index.ts";
import { describeStore } from "../backup/store.ts";
import type { EtcdView } from "../members/view.ts";
import { describeTarget, type RestoreRequest } from "./request.ts";

/**
 * - `none`: no volume holds a member's data, as in an empty cluster.
 * - `no-quorum`: volumes hold data, and etcd does not serve it.
 * - `serving`: each restore changes `clusterId`.
 */
export type PresentData =
  { kind: "none" } | { kind: "no-quorum" } | { kind: "serving"; clusterId: string; revision: number };

export function presentDataOf({ members }: EtcdView): PresentData {
  const answer = members.find((member) => member.answer?.serves)?.answer;
  if (answer) return { kind: "serving", clusterId: answer.clusterId, revision: answer.revision };
  const hasData = members.some(({ claim, answer }) => answer !== undefined || claim?.mark === "member");
  return { kind: hasData ? "no-quorum" : "none" };
}

/** After a lost quorum, the members' own volumes have newer data than any backup. */
export function prefersSurvivor(target: RestoreTarget, present: PresentData): boolean {
  return target.kind === "latest" && present.kind === "no-quorum";
}

/**
 * The time of a point without a chain is only when its file reached the store. The point of a revision may have the time
 * of the snapshot before it.
 */
function sinceWhen(target: RestoreTarget, point: Point | undefined): string {
  if (!point || target.kind === "revision") return "since";
  return point.chain === undefined ? `since. That snapshot is from ${point.time} or earlier` : `after ${point.time}`;
}

/**
 * The loss that this restore means, or undefined if it gives up nothing that could be kept. `point` is what the store's
 * catalog gives for the target. The loss's `subject` is the request, so its code stays while the garden writes on.
 */
export function givenUpBy(request: RestoreRequest, point: Point | undefined, present: PresentData): Loss | undefined {
  if (present.kind === "none" || prefersSurvivor(request.target, present)) return undefined;
  const loss = `The garden would go back to ${describeTarget(request.target)}, and lose all that was written ${sinceWhen(request.target, point)}.`;
  const subject = digestOf([request.id, request.target, request.from && describeStore(request.from)]);
  if (present.kind === "no-quorum") {
    return { text: `${loss} etcd's volumes may hold newer data. To keep it, restore to latest.`, subject };
  }
  if (point?.revision === undefined || clusterIdOf(point.chain ?? "") !== present.clusterId)
    return { text: loss, subject };
  return {
    text: `${loss} etcd is ${Math.max(present.revision - point.revision, 0)} revisions past that point.`,
    subject,
  };
}
