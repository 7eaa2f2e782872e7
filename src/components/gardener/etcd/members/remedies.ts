import { NAMESPACE } from "../../common/names.ts";
import { claimRef, memberName } from "../names.ts";
import { hasQuorum, recordedMembers, strandedMember, type EtcdView, type Member } from "./view.ts";
import { describeVolumeFault } from "./volumes.ts";

export const HOW_TO_RESTORE = "restore a backup with groundwork restore --to";

export const HOW_TO_GET_LATEST =
  "run groundwork restore --to latest, which takes the newest data from a surviving member or from the backups";

export const HOW_TO_GIVE_KEYS =
  "give the last exports with --restore-from or as the import restoreFrom, and your age key with --age-identity if they are sealed";

export function howToReplace(ordinal: number): string {
  const objects = `pvc/${claimRef(ordinal).name} pod/${memberName(ordinal)}`;
  return `To give up its data and replace it, run kubectl -n ${NAMESPACE} delete ${objects}, and run reconcile.`;
}

/**
 * The member's pod must stay until the run has cleared the alarm. Clients that lose their connection before that find
 * no ready member.
 */
export function howToReplaceDamaged(ordinal: number): string {
  const command = `kubectl -n ${NAMESPACE} delete --wait=false pvc/${claimRef(ordinal).name}`;
  return `To give up its data and replace it, run ${command}, and run reconcile. Do not delete the pod.`;
}

export function wouldHaveNoNode(ordinal: number): string {
  return (
    `${memberName(ordinal)} must restart, but no node that can mount its volume would take it. Uncordon its node, ` +
    "add such a node, or correct virtualGarden.nodeSelector and virtualGarden.tolerations."
  );
}

/** A member that has held the data, and whose pod crashes or does not start. */
export function stoppedMember({ members }: EtcdView): Member | undefined {
  return members.find(({ pod, claim }) => pod && !pod.running && claim?.mark === "member");
}

/** What a person can do if waiting does not bring the members back. Only a person may give up a member's data. */
export function wayOut(view: EtcdView): string | undefined {
  if (view.bootstrap.state === "new") return undefined;
  if (!hasQuorum(view)) {
    return `etcd has no quorum. The quorum returns when the members start again with their volumes. If they cannot, ${HOW_TO_GET_LATEST}.`;
  }
  const stranded = strandedMember(view);
  if (stranded) {
    const objects = `pvc/${claimRef(stranded.ordinal).name} pod/${memberName(stranded.ordinal)}`;
    return (
      `The other members serve, and ${memberName(stranded.ordinal)} has no node that works. If its node or its zone will come back, wait for that. ` +
      `To give up its data and replace it, make sure that the machine is off, run kubectl -n ${NAMESPACE} delete --force ${objects}, and run reconcile.`
    );
  }
  const stopped = stoppedMember(view);
  if (!stopped) return undefined;
  if (stopped.lacksRoom)
    return "The other members serve. If this run has raised etcd's requests, you can also take that back.";
  // A healthy member also refuses to start beside a damaged member. The other members then raise the alarm CORRUPT.
  const caution = stopped.pod?.crashing
    ? "If its log reports a data inconsistency, first wait ten minutes and run status."
    : `If the disk of ${memberName(stopped.ordinal)} is lost, waiting does not help.`;
  return `The other members serve. ${caution} ${howToReplace(stopped.ordinal)}`;
}

/** For a member whose volume lasts only as long as its pod, or is lost already. */
export function volumeProblem(view: EtcdView, member: Member): { fault: string; remedy: string } | undefined {
  const { ordinal, volumeFault, pod } = member;
  if (!volumeFault) return undefined;
  const claim = describeVolumeFault(ordinal, volumeFault);
  const fault =
    pod?.running || pod?.crashing ? `${claim}, so its data goes when the pod ${memberName(ordinal)} stops` : claim;
  if (!hasQuorum(view)) {
    const keep = "To keep that data, set persistentVolumeReclaimPolicy: Retain on its PersistentVolume first.";
    return { fault, remedy: `etcd does not answer. ${keep} To go on without it, ${HOW_TO_GET_LATEST}.` };
  }
  if (recordedMembers(view).length > 1)
    return { fault, remedy: "Do not delete the pod. Run reconcile, which gives the member a new volume." };
  return {
    fault,
    remedy:
      "This is the only copy. Do not delete the pod, and do not drain its node. Set virtualGarden.etcd.replicas to 3 " +
      "and run reconcile: it copies the data to two new members, and then gives this one a new volume.",
  };
}
