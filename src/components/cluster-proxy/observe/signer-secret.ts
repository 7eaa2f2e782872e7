import type { V1Secret } from "@kubernetes/client-node";
import { Findings, readFromSecret, type Supplied } from "../../../imports/index.ts";
import { secretRef, type Live, type ObjectRef, type OwnerReference } from "../../../kube/index.ts";
import { isListed, type ObserveContext } from "../../../operation/index.ts";
import { fingerprint } from "../../../pki/index.ts";
import { BLOCK, CONFIGURATION_KIND } from "../names.ts";
import type { Block } from "../settings/model.ts";
import type { State } from "../state.ts";

export const SIGNER_FIELD = [BLOCK, "signer", "secretName"];

/** The Secret that `signer.secretName` names, as it is now. */
export interface SignerSecret {
  ref: ObjectRef;
  live: Live<V1Secret> | undefined;
  /** The signer in the Secret, if the Secret holds a certificate with its key. */
  storedSigner: Supplied | undefined;
  /** The Secret exists, and either Groundwork did not create it or someone has put another signer into it. */
  isForeign: boolean;
  /** The Secret's other owners. Set only if deleting the configuration would garbage-collect the user's signer. */
  ownersToKeep: OwnerReference[] | undefined;
}

export async function readSignerSecret(
  block: Block,
  { runtime, state, inventory }: ObserveContext<State>,
): Promise<SignerSecret> {
  const ref = secretRef(block.namespace, block.signer.secretName);
  const live = await runtime.get<V1Secret>(ref);
  const { generated, known = [] } = state ?? {};
  const storedSigner = live && readFromSecret(live, "signer", { path: SIGNER_FIELD, findings: new Findings() });
  const holdsOurs = storedSigner ? known.includes(fingerprint(storedSigner.crt)) : generated !== undefined;
  const isForeign = live !== undefined && !(holdsOurs && isListed(inventory, { cluster: "runtime", ref }));

  const owners = live?.metadata.ownerReferences ?? [];
  const others = owners.filter(({ kind }) => kind !== CONFIGURATION_KIND);
  const endangered = isForeign && !block.fromConfiguration && others.length < owners.length;
  return { ref, live, storedSigner, isForeign, ownersToKeep: endangered ? others : undefined };
}
