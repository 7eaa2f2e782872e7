import { NAMESPACE } from "../../names.ts";
import { claimRef, memberName } from "../names.ts";

export const HOW_TO_RESTORE = "restore a snapshot with virtualGarden.etcd.restore";

export function howToReplace(ordinal: number): string {
  const objects = `pvc/${claimRef(ordinal).name} pod/${memberName(ordinal)}`;
  return `To give up its data and replace it, run kubectl -n ${NAMESPACE} delete ${objects}, and run reconcile.`;
}
