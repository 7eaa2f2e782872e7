// Backing up and putting back, as an operator would, the objects that hold or name Gardener's keys.
import { store } from "../../bed/gardener/index.ts";
import { eventually, runtime } from "../../bed/index.ts";

const SECRET = "garden/gardener-apiserver-encryption-config";

function placesIn({ cluster }) {
  return {
    state: [runtime, "Secret", "garden/groundwork-gardener"],
    secret: [runtime, "Secret", SECRET],
    record: [cluster, "ConfigMap", "garden/groundwork-gardener-keys"],
  };
}

/** `{ state, secret, record, etcd }` as they are now. */
export async function backUp(topology) {
  const objects = Object.entries(placesIn(topology)).map(async ([part, [cluster, kind, name]]) => [
    part,
    await cluster.get(kind, name),
  ]);
  return { ...Object.fromEntries(await Promise.all(objects)), etcd: await store.entries("shootstates") };
}

/** Replaces each part with that of the backup, and deletes one that the backup lacks. */
export async function putBack(topology, parts) {
  const { etcd, ...objects } = parts;
  for (const [part, object] of Object.entries(objects)) {
    const [cluster, kind, name] = placesIn(topology)[part];
    await cluster.delete(kind, name);
    if (!object) continue;
    const { uid: _uid, resourceVersion: _version, ...metadata } = object.metadata;
    await cluster.request("POST", `/api/v1/namespaces/garden/${kind.toLowerCase()}s`, { ...object, metadata });
  }
  if (!etcd) return;
  await store.wipe();
  for (const { object, key } of etcd) await store.put(object, { key });
}

export async function loseRuntimeCluster() {
  for (const kind of ["Deployment", "Service", "Secret", "ConfigMap", "Lease", "PodDisruptionBudget"]) {
    const objects = await runtime.list(kind, { namespace: "garden" });
    await Promise.all(objects.map(({ metadata }) => runtime.delete(kind, `garden/${metadata.name}`)));
  }
  await eventually(async () => (await runtime.list("Pod", { namespace: "garden" })).length === 0);
}
