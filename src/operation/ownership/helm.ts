import { refOf, type Live } from "../../kube/objects.ts";
import type { ClusterReader } from "../../kube/reader.ts";
import type { ClusterName, Removal } from "../model/plan.ts";

/** The records of the Helm release that this object belongs to. Without them, `helm uninstall` deletes nothing. */
export async function helmRecordsOf(
  live: Live<object> | undefined,
  cluster: ClusterName,
  reader: ClusterReader,
): Promise<Removal[]> {
  const { "meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": namespace } =
    live?.metadata.annotations ?? {};
  if (!name || !namespace) return [];
  const query = { apiVersion: "v1", namespace, labelSelector: `owner=helm,name=${name}`, metadataOnly: true };
  const lists = await Promise.all(["Secret", "ConfigMap"].map((kind) => reader.list({ ...query, kind })));
  return lists.flatMap((items = []) => items.map((item) => ({ cluster, ref: refOf(item), unmarked: true })));
}
