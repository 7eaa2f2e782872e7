import type { Exports } from "../../../schemas/operating-system-manager/types.ts";
import { expiryOf, formatTime, type Pair } from "../../pki/index.ts";
import type { LeafId } from "./names.ts";
import type { Settings } from "./settings/model.ts";

export function exportsOf(
  { webhookURL, clusterDNS, images }: Settings,
  leaves: Record<LeafId, { pair: Pair }>,
  webhookCABundle: string,
): Omit<Exports, "pending"> {
  const expiry = (id: LeafId) => formatTime(expiryOf(leaves[id].pair.crt));
  return {
    webhookURL,
    webhookCABundle,
    clusterDNS,
    images,
    certificateExpiry: {
      webhookServing: expiry("webhookServing"),
      controllerClient: expiry("controllerClient"),
      webhookClient: expiry("webhookClient"),
    },
  };
}
