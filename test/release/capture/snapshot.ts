// Reads what is in the bed's clusters, in the form that ../load.ts puts back.
import { store } from "../../bed/gardener/index.ts";
import { kinds } from "../../bed/gardener/kinds.ts";
import { clusters, hasAllottedAddress, isTokenSecret, keyOf } from "../bed-values.ts";
import { mapValues } from "../frozen.ts";

const CONTROLLERS = /^(kube-controller-manager|kube-apiserver|clusterrole-aggregation-controller)$/;
const PASSING = ["Pod", "Event", "ComponentStatus", "Node"];

export async function objectsIn(cluster) {
  const { groups } = await cluster.request("GET", "/apis");
  const versions = groups.filter(({ name }) => !name.endsWith(".gardener.cloud")).map((each) => each.preferredVersion);
  const lists = ["v1", ...versions.map(({ groupVersion }) => groupVersion)].map(async (apiVersion) => {
    const path = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
    const { resources } = await cluster.request("GET", path);
    const listable = resources.filter(({ kind, verbs }) => verbs.includes("list") && !PASSING.includes(kind));
    const itemsOf = async ({ name, kind }) =>
      (await cluster.request("GET", `${path}/${name}`)).items.map((item) => ({ apiVersion, kind, ...item }));
    return (await Promise.all(listable.map(itemsOf))).flat();
  });
  return (await Promise.all(lists)).flat();
}

/** Every object, by cluster. */
export async function liveObjects() {
  const [runtime, garden] = await Promise.all([clusters.runtime, clusters.garden].map(objectsIn));
  return { runtime, garden };
}

export const uidsOf = (objects) => new Set(Object.values(objects).flatMap((all) => all.map((o) => o.metadata.uid)));

/** Kubernetes makes such objects again by itself. */
export function isDerived({ kind, metadata: { name, managedFields } }) {
  if (!managedFields) return kind === "ServiceAccount" && name === "default";
  return managedFields.every(({ manager }) => CONTROLLERS.test(manager));
}

/**
 * The object without what the API server and its controllers fill in. Secrets are in plain text, so that placeholders
 * can be put in.
 */
export function portable(live, { keepAddress = false } = {}) {
  const { name, namespace, labels, annotations, ownerReferences, finalizers, managedFields: entries } = live.metadata;
  const managedFields = entries?.map(({ time, ...entry }) => entry);
  const metadata = { name, namespace, labels, annotations, ownerReferences, finalizers, managedFields };
  const object = structuredClone({ ...live, metadata });
  const written = entries?.filter(({ manager }) => !CONTROLLERS.test(manager)) ?? [];
  if (!written.some(({ subresource }) => subresource === "status")) delete object.status;
  if (hasAllottedAddress(live) && !keepAddress) {
    delete object.spec.clusterIP;
    delete object.spec.clusterIPs;
  }
  if (live.kind !== "Secret") return object;
  const { data = {}, ...secret } = object;
  if (isTokenSecret(live)) return secret;
  return { ...secret, stringData: mapValues(data, (value) => Buffer.from(value, "base64").toString()) };
}

/**
 * The stand-in API server's objects, grouped by kind and by encryption key. Of objects that only add bulk, just the
 * names are kept.
 */
async function storedObjects() {
  const groups = new Map();
  for (const resource of new Set(kinds.map((kind) => kind.resource))) {
    for (const { object, key } of await store.entries(resource)) {
      const group = { apiVersion: object.apiVersion, kind: object.kind, resource, encryptedWith: key };
      const id = JSON.stringify(group);
      if (!groups.has(id)) groups.set(id, { ...group, keys: [], whole: {} });
      groups.get(id).keys.push(keyOf(object));
      if (object.metadata.managedFields ?? object.status) groups.get(id).whole[keyOf(object)] = object;
    }
  }
  return [...groups.values()];
}

/** `empty` and `prepared` are the UIDs of the objects that were there after the reset, and before the first run. */
export async function snapshot(component, objects, { empty, prepared }) {
  const entries = Object.entries(objects).flatMap(([cluster, all]) => all.map((live) => ({ cluster, live })));
  const made = entries.filter(({ live }) => !empty.has(live.metadata.uid) && !isDerived(live));
  const state = made.find(({ live }) => live.kind === "Secret" && live.metadata.name === `groundwork-${component}`);
  const isEarlier = ({ live }) => prepared.has(live.metadata.uid) || live.kind === "Namespace";
  const frozen = ({ cluster, live }) => ({ cluster, object: portable(live) });
  return {
    earlier: made.filter(isEarlier).map(frozen),
    state: frozen(state),
    later: made.filter((entry) => entry !== state && !isEarlier(entry)).map(frozen),
    stored: await storedObjects(),
  };
}
