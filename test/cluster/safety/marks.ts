// Ways to change what the clusters say about an installation.
import { runtime } from "../../bed/index.ts";

export const MARK = "groundwork/cluster";

export const stateKey = (name, namespace) => `${namespace}/groundwork-${name}`;

/** `{ kind, key }` of what the state lists for one of its clusters. */
export async function inventoryOf(state, cluster) {
  const rows = JSON.parse((await runtime.secretData(state))["inventory.json"]);
  return rows
    .filter((row) => row.cluster === cluster)
    .map(({ kind, namespace, name }) => ({ kind, key: namespace ? `${namespace}/${name}` : name }));
}

/** Sets annotations on these objects; `null` removes one. */
export function annotate(cluster, objects, annotations) {
  return Promise.all(objects.map(({ kind, key }) => cluster.patch(kind, key, { metadata: { annotations } })));
}

/** Takes the state back to format 1, and the cluster marks off its objects. */
export async function withoutMarks(state, second) {
  await annotate(runtime, await inventoryOf(state, "runtime"), { [MARK]: null });
  await annotate(second, await inventoryOf(state, "second"), { [MARK]: null });
  await runtime.patch("Secret", state, { data: { format: btoa("1"), "marks.json": null } });
}

/** Makes the state say that it was written for another hosted cluster than the bed's. */
export async function recordOtherCluster(state) {
  const text = (await runtime.secretData(state))["state.json"].replace(
    /"clusterUid":"[^"]+"/,
    '"clusterUid":"another"',
  );
  await runtime.patch("Secret", state, { data: { "state.json": btoa(text) } });
}
