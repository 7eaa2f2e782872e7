import type { FieldPath, Findings } from "../../../imports/findings.ts";
import { isFields } from "../../../kube/json.ts";
import { attempt, normaliseKey, PkiError, type Pair } from "../../../pki/index.ts";
import { adoptedAuthority, adoptedPair, type FormerKeys } from "../observe/former-keys.ts";
import { parseEncryption, type Settings } from "../settings/index.ts";
import type { RetiredKey } from "../state.ts";

/** The last exports, as the import `restoreFrom` gives them. They count only where the state is gone. */
export interface Restored extends FormerKeys {
  identity: string | undefined;
  retired: RetiredKey[];
}

const FIELD = "restoreFrom";

function isRetiredKey(value: unknown): value is RetiredKey {
  const { provider, name, secret } = isFields(value) ? value : ({} as Record<string, unknown>);
  return (
    ["aescbc", "aesgcm", "secretbox"].includes(String(provider)) &&
    typeof name === "string" &&
    typeof secret === "string"
  );
}

export function readRestored({ imports }: Settings, findings: Findings): Restored | undefined {
  const exported = imports.restoreFrom;
  if (!exported) return undefined;
  const damaged = (...path: FieldPath): undefined =>
    void findings.error([FIELD, ...path], "is not as Groundwork exported it; paste the exports unchanged");
  const text = (key: string, required = false): string | undefined => {
    const value = exported[key];
    if (value === undefined && required) findings.error([FIELD, key], "is required; paste the whole exports file");
    if (typeof value === "number") return String(value);
    return value === undefined || typeof value === "string" ? value || undefined : damaged(key);
  };
  const pair = <T>(key: string, adopt: (pair: Partial<Pair>) => T | undefined): T | undefined => {
    const value = exported[key];
    if (value === undefined) return undefined;
    if (!isFields(value) || ![value.crt, value.key ?? ""].every((part) => typeof part === "string"))
      return damaged(key);
    return value.crt === "" ? undefined : (adopt(value) ?? damaged(key));
  };

  const encryption = text("gardenerAPIServerEncryptionConfiguration", true);
  if (encryption) parseEncryption(encryption, [FIELD, "gardenerAPIServerEncryptionConfiguration"], findings);
  const { retiredEncryptionKeys: retired = [], workloadIdentityKey: identityKey = {} } = exported;
  const signingKey =
    isFields(identityKey) && typeof identityKey.key === "string"
      ? attempt(() => normaliseKey(String(identityKey.key)))
      : undefined;
  const issuer = isFields(identityKey) && typeof identityKey.issuer === "string" ? identityKey.issuer : undefined;
  return {
    identity: text("gardenerIdentity", true),
    encryption,
    retired: Array.isArray(retired) && retired.every(isRetiredKey) ? retired : (damaged("retiredEncryptionKeys") ?? []),
    workloadIdentityKey: signingKey instanceof PkiError ? damaged("workloadIdentityKey", "key") : signingKey,
    issuer,
    chains: {
      apiserver: {
        ca: pair("gardenerAPIServerCA", adoptedAuthority),
        tls: pair("gardenerAPIServerTLSServing", adoptedPair),
        manager: pair("gardenerControllerManagerTLSServing", adoptedPair),
      },
      "admission-controller": {
        ca: pair("gardenerAdmissionControllerCA", adoptedAuthority),
        tls: pair("gardenerAdmissionControllerTLSServing", adoptedPair),
      },
    },
  };
}
