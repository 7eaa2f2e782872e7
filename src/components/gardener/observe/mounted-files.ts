import type { V1Secret } from "@kubernetes/client-node";
import { secretRef, secretText, type ClusterReader, type SecretKey } from "../../../kube/index.ts";
import { NAMESPACE } from "../names.ts";

/** Undefined if the Secret or its key is absent or empty. */
export async function readSecretKey(
  runtime: ClusterReader,
  source: SecretKey | undefined,
): Promise<string | undefined> {
  const text = source && secretText(await runtime.get<V1Secret>(secretRef(NAMESPACE, source.name)), source.key);
  return text?.trim() ? text : undefined;
}
