import type { Exports } from "../../../schemas/hosted-cluster-config-operator/types.ts";
import { ownerWithoutKeys, type ExportsOwner, type LiveObjects } from "../../operation/index.ts";
import { expiryOf, formatTime } from "../../pki/index.ts";
import type { Identity } from "./decide/identity.ts";
import { conditionsOf } from "./decide/status.ts";
import { KUBECONFIG_SECRET, NAME } from "./names.ts";
import type { Observed } from "./observe/index.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";

export function exportsOf(
  { params, missingAPIs }: Observed,
  identity: Identity,
  live: LiveObjects,
): Omit<Exports, "pending"> {
  const { namespace, images, externalInfra } = params;
  const { signers, pair } = identity;
  return {
    namespace,
    deploymentName: NAME,
    serviceAccountName: NAME,
    kubeconfigSecretRef: { name: KUBECONFIG_SECRET, namespace, key: "kubeconfig" },
    ...(signers && { clientSignerCertificate: signers }),
    certificateExpiry: {
      ...(pair?.crt && { client: formatTime(expiryOf(pair.crt)) }),
      ...(signers && { clientSigner: formatTime(expiryOf(signers)) }),
    },
    images,
    externalInfra,
    conditions: conditionsOf(namespace, live),
    missingAPIs,
  };
}

/** Finds the owner of exports from 0.2.0 and older, which have no owner mark. */
export const exportsOwner: ExportsOwner<Settings, State, Exports> = {
  ownerOf: ({ namespace }, run) => ownerWithoutKeys(run, namespace === run.settings.namespace),
};
