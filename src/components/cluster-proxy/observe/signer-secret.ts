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
  /** What it holds, if that is a certificate with its key. */
  held: Supplied | undefined;
  /** It exists, and either Groundwork did not make it or someone has put another signer into it. */
  theirs: boolean;
  /** Its owners without the configuration, if deleting the configuration would take the user's signer along. */
  ownersToKeep: OwnerReference[] | undefined;
}

export async function readSignerSecret(
  block: Block,
  { runtime, state, inventory }: ObserveContext<State>,
): Promise<SignerSecret> {
  const ref = secretRef(block.namespace, block.signer.secretName);
  const live = await runtime.get<V1Secret>(ref);
  const { generated, known = [] } = state ?? {};
  const held = live && readFromSecret(live, "signer", { path: SIGNER_FIELD, findings: new Findings() });
  const holdsOurs = held ? known.includes(fingerprint(held.crt)) : generated !== undefined;
  const theirs = live !== undefined && !(holdsOurs && isListed(inventory, { cluster: "runtime", ref }));

  const owners = live?.metadata.ownerReferences ?? [];
  const others = owners.filter(({ kind }) => kind !== CONFIGURATION_KIND);
  const endangered = theirs && !block.fromConfiguration && others.length < owners.length;
  return { ref, live, held, theirs, ownersToKeep: endangered ? others : undefined };
}
