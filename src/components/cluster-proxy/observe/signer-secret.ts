import type { V1Secret } from "@kubernetes/client-node";
import { Findings } from "../../../imports/findings.ts";
import { secretRef, type Live, type ObjectRef, type OwnerReference } from "../../../kube/objects.ts";
import { encodeData } from "../../../kube/secret-data.ts";
import type { Desired } from "../../../operation/plan.ts";
import { fingerprint, type Pair } from "../../../pki/index.ts";
import { inRuntime } from "../../../operation/desired.ts";
import { ownedBy, secret } from "../../../manifests/objects.ts";
import { readFromSecret, type Supplied } from "../../../imports/supplied/index.ts";
import type { Manager } from "./index.ts";
import { BLOCK, CONFIGURATION_KIND } from "../names.ts";
import type { Settings } from "../settings/index.ts";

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

export function signerRef({ block }: Settings): ObjectRef {
  return secretRef(block.namespace, block.signer.secretName);
}

export function inspectSignerSecret(manager: Manager, settings: Settings): SignerSecret {
  const ref = signerRef(settings);
  const live = manager.get<V1Secret>("runtime", ref);
  const { generated, known = [] } = manager.context.state ?? {};
  const held = live && readFromSecret(live, "signer", { path: SIGNER_FIELD, findings: new Findings() });
  const ours = manager.applied(ref) && (held ? known.includes(fingerprint(held.crt)) : generated !== undefined);
  const theirs = live !== undefined && !ours;

  const owners = live?.metadata.ownerReferences ?? [];
  const others = owners.filter(({ kind }) => kind !== CONFIGURATION_KIND);
  const endangered = theirs && !settings.block.fromConfiguration && others.length < owners.length;
  return { ref, live, held, theirs, ownersToKeep: endangered ? others : undefined };
}

/** What to write to the Secret. `pair` is the generated signer, if it belongs there. */
export function desiredSignerSecret(
  { ref, held, theirs, ownersToKeep }: SignerSecret,
  pair: Pair | undefined,
  owner: OwnerReference | undefined,
): Desired[] {
  const metadata = { name: ref.name, namespace: ref.namespace };
  if (!theirs)
    return pair ? [inRuntime(ownedBy(secret(metadata, { "ca.crt": pair.crt, "ca.key": pair.key }), owner))] : [];

  const keys = held?.secret?.keys;
  const data = pair && keys && encodeData({ [keys.crt]: pair.crt, [keys.key]: pair.key });
  if (!data && !ownersToKeep) return [];
  const fields = {
    metadata: { ...metadata, ...(ownersToKeep && { ownerReferences: ownersToKeep }) },
    ...(data && { data }),
  };
  return [inRuntime({ apiVersion: "v1", kind: "Secret", ...fields }, { ownership: "borrowed" })];
}
