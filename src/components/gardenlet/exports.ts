import type { V1Secret } from "@kubernetes/client-node";
import type { Exports } from "../../../schemas/gardenlet/types.ts";
import { kubeconfigContents } from "../../credentials/index.ts";
import { secretRef, secretText } from "../../kube/index.ts";
import { ownerWithoutKeys, type ExportsOwner, type LiveObjects } from "../../operation/index.ts";
import { attempt, expiryOf, formatTime } from "../../pki/index.ts";
import { NAMESPACE } from "./names.ts";
import type { Settings } from "./settings/index.ts";
import type { GardenletState } from "./state.ts";

export function exportsOf(
  { seed, version }: Settings,
  { secrets }: GardenletState,
  live: LiveObjects,
): Omit<Exports, "pending"> {
  const { crt = "" } = kubeconfigContents(
    secretText(live.get<V1Secret>("seed", secretRef(NAMESPACE, secrets.kubeconfig)), "kubeconfig"),
  );
  const expiry = attempt(() => expiryOf(crt));
  return { seedName: seed, version, ...(expiry instanceof Date && { certificateExpiry: formatTime(expiry) }) };
}

/** Finds the owner of exports from 0.2.0 and older, which have no owner mark. */
export const exportsOwner: ExportsOwner<Settings, GardenletState, Exports> = {
  ownerOf: ({ seedName }, run) => ownerWithoutKeys(run, seedName === run.settings.seed),
};
