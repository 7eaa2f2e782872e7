import type { V1ConfigMap, V1Secret } from "@kubernetes/client-node";
import { systemRoots } from "../../../imports/index.ts";
import { configMapRef, describeRef, encodeData, secretRef } from "../../../kube/index.ts";
import type { KubeObject, Live, ObjectRef } from "../../../kube/index.ts";
import { checksumOf, configMap, secret } from "../../../manifests/index.ts";
import { isForeign, type ObserveContext } from "../../../operation/index.ts";
import { BLOCK, CA_BUNDLE, CLOUD_CREDENTIALS } from "../names.ts";
import { credentialKeys } from "../settings/cloud.ts";
import type { Settings } from "../settings/model.ts";

/**
 * A Secret or ConfigMap that a pod reads. Control plane namespaces often have an object of that name already, so it may
 * belong to someone else.
 */
export interface PodInput {
  ref: ObjectRef;
  data: Record<string, string>;
  /** Set if we write it. */
  object?: KubeObject;
}

type Context = Pick<ObserveContext<unknown>, "runtime" | "inventory" | "findings">;

function isOurs(live: Live<object>, ref: ObjectRef, { inventory }: Context): boolean {
  return !isForeign(live, { cluster: "runtime", ref }, inventory);
}

/** The CA bundle from the imports, or else from someone else's ConfigMap, or else the public roots. */
export async function observeCABundle({ namespace, caBundle }: Settings, context: Context): Promise<PodInput> {
  const { name, key } = CA_BUNDLE;
  const ref = configMapRef(namespace, name);
  const live = await context.runtime.get<V1ConfigMap>(ref);
  if (!live || isOurs(live, ref, context)) {
    const data = { [key]: caBundle ?? systemRoots() };
    return { ref, data, object: configMap({ name, namespace }, data) };
  }
  const text = live.data?.[key] ?? "";
  if (!text) {
    context.findings.error([BLOCK, "caBundle"], `${describeRef(ref)} exists, but lacks the key ${key}; add it`);
  } else if (caBundle !== undefined && caBundle.trim() !== text.trim()) {
    const message = `${describeRef(ref)} is someone else's and holds another bundle; remove this field to use that ConfigMap, or delete the ConfigMap`;
    context.findings.error([BLOCK, "caBundle"], message);
  }
  return { ref, data: { [key]: text } };
}

/** Undefined if the provider needs no credentials. Also undefined, with an error reported, if they are invalid. */
export async function observeCredentials(settings: Settings, context: Context): Promise<PodInput | undefined> {
  const { namespace, cloud, inlineCredentials } = settings;
  const { required, all } = credentialKeys(cloud);
  if (all.length === 0) return undefined;
  const given = cloud.credentialsSecretRef;
  const fail = (message: string): undefined => {
    context.findings.error([BLOCK, "cloud", given ? "credentialsSecretRef" : "credentials"], message);
  };
  const used = (data: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(data).filter(([key]) => all.includes(key)));
  const own = secretRef(namespace, CLOUD_CREDENTIALS);

  let data = encodeData(inlineCredentials ?? {});
  if (!inlineCredentials) {
    const ref = given ? secretRef(given.namespace ?? namespace, given.name) : own;
    const live = await context.runtime.get<V1Secret>(ref);
    if (!given && (!live || isOurs(live, own, context))) {
      return fail(
        `is required for ${cloud.provider}, with the keys ${required.join(", ")}; or give credentialsSecretRef`,
      );
    }
    if (!live) return fail(`${describeRef(ref)} does not exist in the ${context.runtime.label}`);
    data = used(live.data);
    const missing = required.filter((key) => !(key in data));
    if (missing.length > 0)
      return fail(`${describeRef(ref)} lacks ${missing.join(", ")}, which ${cloud.provider} needs`);
    // A pod can read only the Secrets of its own namespace, so a Secret from another namespace is copied.
    if (ref.namespace === namespace) return { ref, data };
  }

  const live = await context.runtime.get<V1Secret>(own);
  if (!live || isOurs(live, own, context)) {
    const object = { ...secret({ name: own.name, namespace }, {}), data };
    return { ref: own, data, object };
  }
  if (checksumOf({ data: used(live.data) }) === checksumOf({ data })) return { ref: own, data };
  return fail(
    `${describeRef(own)} is someone else's and holds other credentials; remove this field to use that Secret, or delete the Secret`,
  );
}
