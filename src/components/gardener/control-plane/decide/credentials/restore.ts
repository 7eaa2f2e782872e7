import {
  adoptedAuthority,
  adoptedPair,
  configurationOf,
  PROVIDERS,
  type Key,
} from "../../../../../credentials/index.ts";
import { Findings, NO_KEYS, parseEncryption, type FieldPath } from "../../../../../imports/index.ts";
import { isFields } from "../../../../../kube/index.ts";
import { attempt, normaliseSigningKey, PkiError, type Pair } from "../../../../../pki/index.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import type { FormerKeys } from "../../observe/live-keys.ts";

/**
 * The exports under `restoreFrom`. Their keys are always used. Their certificates are used only if the state is lost.
 */
export interface Restored extends FormerKeys {
  identity: string | undefined;
  retired: Key[];
  formerWorkloadIdentityKeys: string[];
}

const FIELD = "restoreFrom";

/** A retired key may be put into use again, so it must be valid for the API server. */
function retiredKey(value: unknown): Key | undefined {
  const { provider: given, name, secret } = isFields(value) ? value : ({} as Record<string, unknown>);
  const provider = PROVIDERS.find((known) => known === given);
  if (!provider || typeof name !== "string" || typeof secret !== "string") return undefined;
  const key = { provider, name, secret };
  return parseEncryption(configurationOf(new Map([["*.*", [key]]])), [], new Findings()) && key;
}

function signingKey(value: unknown): string | undefined {
  const key = isFields(value) && typeof value.key === "string" && attempt(() => normaliseSigningKey(String(value.key)));
  return key instanceof PkiError ? undefined : key || undefined;
}

export function readRestored({ imports }: ControlPlaneSettings, findings: Findings): Restored | undefined {
  const exported = imports.restoreFrom;
  if (!exported) return undefined;
  if (exported.withoutKeys) return void findings.error([FIELD], NO_KEYS);
  const damaged = (...path: FieldPath): undefined =>
    void findings.error([FIELD, ...path], "is not as Groundwork exported it; give the exports unchanged");
  const text = (key: string, required = false): string | undefined => {
    const value = exported[key];
    if ((value ?? "") === "" && required) findings.error([FIELD, key], "is required; give the whole exports file");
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
  const list = <T>(key: string, read: (item: unknown) => T | undefined): T[] => {
    const value = exported[key] ?? [];
    if (!Array.isArray(value)) return damaged(key) ?? [];
    return value.flatMap((item, index) => read(item) ?? damaged(key, index) ?? []);
  };

  const encryption = text("gardenerAPIServerEncryptionConfiguration", true);
  if (encryption) parseEncryption(encryption, [FIELD, "gardenerAPIServerEncryptionConfiguration"], findings);
  const { workloadIdentityKey: identityKey } = exported;
  const hasKey = isFields(identityKey) && typeof identityKey.key === "string";
  const issuer = isFields(identityKey) && typeof identityKey.issuer === "string" ? identityKey.issuer : undefined;
  return {
    identity: text("gardenerIdentity", true),
    encryption,
    retired: list("retiredEncryptionKeys", retiredKey),
    workloadIdentityKey: hasKey ? (signingKey(identityKey) ?? damaged("workloadIdentityKey", "key")) : undefined,
    formerWorkloadIdentityKeys: list("formerWorkloadIdentityKeys", signingKey),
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
