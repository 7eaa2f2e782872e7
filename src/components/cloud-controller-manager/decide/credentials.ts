import type { Findings } from "../../../imports/index.ts";
import { describeRef, secretRef, type KubeObject } from "../../../kube/index.ts";
import { checksumOf, secret } from "../../../manifests/index.ts";
import { isForeign, type ClusterRef } from "../../../operation/index.ts";
import { BLOCK } from "../names.ts";
import type { Mountable } from "../objects/hashes.ts";
import type { Inputs } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import { readFrom, report } from "../settings/origin.ts";

export interface CredentialsPlan {
  /** Present if the imports supply the data, and nobody else provides the Secret. */
  secret?: KubeObject;
  mountable?: Mountable;
  release?: ClusterRef[];
}

export function planCredentials(
  { cluster, namespace, credentials }: Settings,
  { platform, liveCredentials }: Inputs,
  inventory: readonly ClusterRef[],
  findings: Findings,
): CredentialsPlan {
  if (!platform.credentials) return {};
  const { name, keys = [] } = platform.credentials;
  const ref = secretRef(namespace, name);
  if (credentials) {
    const ours = secret({ namespace, name }, credentials);
    if (!isForeign(liveCredentials, { cluster, ref }, inventory)) return { secret: ours, mountable: { [name]: ours } };
    if (checksumOf(ours) !== checksumOf(liveCredentials)) {
      const fault =
        "is someone else's and holds other credentials; remove this field to use that Secret, or delete the Secret";
      findings.error([BLOCK, "credentials"], `${describeRef(ref)} ${fault}`);
    }
  }

  const missing = keys.filter((key) => !liveCredentials?.data?.[key]);
  if (!liveCredentials || missing.length > 0) {
    const fault = liveCredentials ? `has no key ${missing.join(", ")}` : "does not exist";
    report(findings, "warn", readFrom(ref, "credentials"), `${fault}, and the provider needs it`);
  }
  return {
    mountable: { [name]: liveCredentials },
    // The pods still need a Secret that earlier imports supplied. So it is released to the user, and not pruned.
    release: [{ cluster, ref }],
  };
}
