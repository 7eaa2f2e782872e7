// Finds volumes that will be gone when their pod stops. The deletion of a claim cannot be undone.
import type { V1PersistentVolumeClaim, V1Pod } from "@kubernetes/client-node";
import type { Live } from "../../../../kube/index.ts";
import { claimRef } from "../names.ts";

export type VolumeFault = "deleting" | "lost" | "gone";

type Claim = Live<V1PersistentVolumeClaim> | undefined;
type Pod = Live<V1Pod> | undefined;

const FAULTS: Record<VolumeFault, string> = {
  deleting: "is being deleted",
  lost: "has lost its volume",
  gone: "does not exist any more",
};

/** The pod's container has started at least once, so the volume is mounted. */
function hasMounted(pod: Pod): boolean {
  const statuses = pod?.metadata.deletionTimestamp ? [] : (pod?.status?.containerStatuses ?? []);
  return statuses.some(({ state, lastState }) => state?.running ?? state?.terminated ?? lastState?.terminated);
}

/** Why a new pod of this member would not find the present data. */
export function volumeFaultOf(claim: Claim, pod: Pod): VolumeFault | undefined {
  if (!claim) return hasMounted(pod) ? "gone" : undefined;
  if (!claim.metadata.deletionTimestamp) return claim.status?.phase === "Lost" ? "lost" : undefined;
  // Any scheduled pod keeps the claim from disappearing.
  return pod?.spec?.nodeName && !pod.metadata.deletionTimestamp ? "deleting" : undefined;
}

export function describeVolumeFault(ordinal: number, fault: VolumeFault): string {
  return `the claim ${claimRef(ordinal).name} ${FAULTS[fault]}`;
}
