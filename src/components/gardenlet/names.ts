import { GARDEN_NAMESPACE } from "../../gardener-api/index.ts";
import { configMapRef, deploymentRef, type ObjectMeta, type ObjectRef } from "../../kube/index.ts";
import type { ClusterRef } from "../../operation/index.ts";

export const NAME = "gardenlet";
/** Fixed: in `kube-system`, the gardenlet would act as the agent of a self-hosted Shoot. */
export const NAMESPACE = GARDEN_NAMESPACE;
/** These labels are also the Deployment's selector, so they must never change. */
export const LABELS = { app: "gardener", role: NAME };
export const POD_SELECTOR = "app=gardener,role=gardenlet";
export const PRIORITY_CLASS = "gardener-system-critical";

export const DEPLOYMENT: ClusterRef = { cluster: "seed", ref: deploymentRef(NAMESPACE, NAME) };
/** The gardenlet's configuration file. Gardener finds the volume by this name. */
export const CONFIG = { volume: "gardenlet-config", name: "gardenlet-configmap", key: "config.yaml" };
export const DEFAULT_SECRETS = { kubeconfig: "gardenlet-kubeconfig", bootstrap: "gardenlet-kubeconfig-bootstrap" };

export const VERSION_ANNOTATION = "groundwork/version";
/** Names the Seed on each object that we write into the garden, since all gardenlets share the garden. */
export const SEED_LABEL = "groundwork/seed";
/** Set on the marker if the gardenlet was last deployed as an entry of a landscape's `seeds`. */
export const LANDSCAPE_LABEL = "groundwork/in-landscape";

/** The way out of a refused deletion. */
export const ABANDON = "use --force to remove the gardenlet and abandon its Seed";

export function metadataOf(name: string = NAME): ObjectMeta {
  return { name, namespace: NAMESPACE, labels: LABELS };
}

/** The marker: a ConfigMap in the garden whose marks show that this gardenlet belongs to that garden. */
export function markerRef(seed: string): ObjectRef {
  return configMapRef(NAMESPACE, `groundwork-seed-${seed}`);
}

/** The marker's data. Groundwork 0.2.0 wrote only `seed`. */
export interface Marker {
  seed: string;
  /** A digest of the gardenlet's pods and files. A restore of the garden sets it back, together with the Seed. */
  rollout?: string;
  /** "true" if the seed cluster also runs the garden's etcd. */
  hostsGarden?: string;
  /** The UID of `kube-system` in the cluster that has taken the Seed over. The Seed's own `clusterIdentity` cannot change. */
  movedTo?: string;
}

export function seedUser(seed: string): string {
  return `gardener.cloud:system:seed:${seed}`;
}
