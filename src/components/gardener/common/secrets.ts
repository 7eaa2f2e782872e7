import type { V1Secret } from "@kubernetes/client-node";
import type { FieldPath } from "../../../imports/index.ts";
import { secretRef, secretText, type ClusterReader, type Live, type SecretKey } from "../../../kube/index.ts";
import type { ClusterRef } from "../../../operation/index.ts";
import { NAMESPACE, runtimeRef } from "./names.ts";

/** Undefined if the Secret or its key is absent or empty. */
export async function readSecretKey(
  runtime: ClusterReader,
  source: SecretKey | undefined,
): Promise<string | undefined> {
  const text = source && secretText(await runtime.get<V1Secret>(secretRef(NAMESPACE, source.name)), source.key);
  return text?.trim() ? text : undefined;
}

export type LiveSecrets = Record<string, Live<V1Secret> | undefined>;

/** A Secret that a field of the imports refers to. It belongs to the user. */
export type ReferencedSecret = ClusterRef & { field: FieldPath };

/** These Secrets of the namespace `garden`, by name. */
export async function readSecrets(runtime: ClusterReader, names: readonly string[]): Promise<LiveSecrets> {
  const reads = names.map(async (name) => [name, await runtime.get<V1Secret>(secretRef(NAMESPACE, name))] as const);
  return Object.fromEntries(await Promise.all(reads));
}

export function referencedSecret(name: string, field: FieldPath): ReferencedSecret {
  return { ...runtimeRef(secretRef(NAMESPACE, name)), field };
}
