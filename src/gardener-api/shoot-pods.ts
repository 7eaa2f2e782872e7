import { listIfAllowed, type ClusterReader } from "../kube/index.ts";
import { GARDEN_NAMESPACE, GARDEN_ROLE_LABEL } from "./names.ts";

/** The priority of the least important pods of a Shoot's control plane, in the class `gardener-system-100`. */
export const LOWEST_SHOOT_PRIORITY = 999_998_100;

/** A gardenlet puts this label on its namespace. */
export const SEED_NAMESPACE_LABEL = "high-availability-config.resources.gardener.cloud/consider";

const NAMESPACES = { apiVersion: "v1", kind: "Namespace" };

/** Whether the cluster runs the control plane of a Shoot. If its namespaces cannot be listed, every Seed may. */
export async function hostsShoots(cluster: ClusterReader): Promise<boolean> {
  const query = { ...NAMESPACES, labelSelector: `${GARDEN_ROLE_LABEL}=shoot`, metadataOnly: true, limit: 1 };
  const found = await listIfAllowed(cluster, query);
  if (found) return found.length > 0;
  const own = await cluster.get({ ...NAMESPACES, name: GARDEN_NAMESPACE });
  return own?.metadata.labels?.[SEED_NAMESPACE_LABEL] !== undefined;
}
