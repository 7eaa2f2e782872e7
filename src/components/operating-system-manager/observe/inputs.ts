import type { V1ConfigMap, V1Secret } from "@kubernetes/client-node";
import { systemRoots } from "../../../imports/index.ts";
import { configMapRef, describeRef, encodeData, secretRef } from "../../../kube/index.ts";
import type { KubeObject, Live, ObjectRef } from "../../../kube/index.ts";
import { checksumOf, configMap, secret } from "../../../manifests/index.ts";
import { isForeign, type ObserveContext } from "../../../operation/index.ts";
import { credentialKeys } from "../settings/cloud.ts";
import { BLOCK, CA_BUNDLE, CLOUD_CREDENTIALS } from "../names.ts";
import type { Settings } from "../settings/model.ts";

/** A Secret or ConfigMap that a pod reads. Its name is common in such a namespace, so it may be someone else's. */
export interface PodInput {
  ref: ObjectRef;
  data: Record<string, string>;
  /** Set if we write it. */
  object?: KubeObject;
}

type Seen = Pick<ObserveContext<unknown>, "runtime" | "inventory" | "findings">;

function isOurs(live: Live<object>, ref: ObjectRef, { inventory }: Seen): boolean {
  return !isForeign(live, { cluster: "runtime", ref }, inventory);
}

/** The imports' bundle, else someone else's ConfigMap, else the public roots. */
export async function observeCABundle({ namespace, caBundle }: Settings, seen: Seen): Promise<PodInput> {
  const { name, key } = CA_BUNDLE;
  const ref = configMapRef(namespace, name);
  const live = await seen.runtime.get<V1ConfigMap>(ref);
  if (!live || isOurs(live, ref, seen)) {
    const data = { [key]: caBundle ?? systemRoots() };
    return { ref, data, object: configMap({ name, namespace }, data) };
  }
  const text = live.data?.[key] ?? "";
  if (!text) {
    seen.findings.error([BLOCK, "caBundle"], `${describeRef(ref)} exists, but lacks the key ${key}; add it`);
  } else if (caBundle !== undefined && caBundle.trim() !== text.trim()) {
    const message = `${describeRef(ref)} is someone else's and holds another bundle; remove this field to use it, or delete it`;
    seen.findings.error([BLOCK, "caBundle"], message);
  }
  return { ref, data: { [key]: text } };
}

/** Undefined if the provider needs none, or if they are faulty, which is reported. */
export async function observeCredentials(settings: Settings, seen: Seen): Promise<PodInput | undefined> {
  const { namespace, cloud, inlineCredentials } = settings;
  const { required, all } = credentialKeys(cloud);
  if (all.length === 0) return undefined;
  const given = cloud.credentialsSecretRef;
  const fail = (message: string): undefined => {
    seen.findings.error([BLOCK, "cloud", given ? "credentialsSecretRef" : "credentials"], message);
  };
  const used = (data: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(data).filter(([key]) => all.includes(key)));
  const own = secretRef(namespace, CLOUD_CREDENTIALS);

  let data = encodeData(inlineCredentials ?? {});
  if (!inlineCredentials) {
    const ref = given ? secretRef(given.namespace ?? namespace, given.name) : own;
    const live = await seen.runtime.get<V1Secret>(ref);
    if (!given && (!live || isOurs(live, own, seen))) {
      return fail(
        `is required for ${cloud.provider}, with the keys ${required.join(", ")}; or give credentialsSecretRef`,
      );
    }
    if (!live) return fail(`${describeRef(ref)} does not exist in the ${seen.runtime.label}`);
    data = used(live.data);
    const missing = required.filter((key) => !(key in data));
    if (missing.length > 0)
      return fail(`${describeRef(ref)} lacks ${missing.join(", ")}, which ${cloud.provider} needs`);
    // A pod can read only its own namespace's Secrets, so one from elsewhere is copied.
    if (ref.namespace === namespace) return { ref, data };
  }

  const live = await seen.runtime.get<V1Secret>(own);
  if (!live || isOurs(live, own, seen)) {
    const object = { ...secret({ name: own.name, namespace }, {}), data };
    return { ref: own, data, object };
  }
  if (checksumOf({ data: used(live.data) }) === checksumOf({ data })) return { ref: own, data };
  return fail(
    `${describeRef(own)} is someone else's and holds other credentials; remove this field to use it, or delete it`,
  );
}
