import { configMapRef, deploymentRef, type ObjectMeta, type ObjectRef } from "../../kube/index.ts";
import type { ClusterRef } from "../../operation/index.ts";

export const NAME = "gardenlet";
/** In `kube-system`, the program would take itself for the agent of a self-hosted Shoot. */
export const NAMESPACE = "garden";
/** Also the Deployment's selector, so they must never change. */
export const LABELS = { app: "gardener", role: NAME };
export const POD_SELECTOR = "app=gardener,role=gardenlet";
export const PRIORITY_CLASS = "gardener-system-critical";
export const CORE = "core.gardener.cloud/v1beta1";

/** In the garden: each gardenlet renews the one of its Seed's name. */
export const SEED_LEASES = {
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  namespace: "gardener-system-seed-lease",
};

export const DEPLOYMENT: ClusterRef = { cluster: "seed", ref: deploymentRef(NAMESPACE, NAME) };
/** Gardener looks the volume up by this name. */
export const CONFIG = { volume: "gardenlet-config", name: "gardenlet-configmap", key: "config.yaml" };
export const DEFAULT_SECRETS = { kubeconfig: "gardenlet-kubeconfig", bootstrap: "gardenlet-kubeconfig-bootstrap" };

export const VERSION_ANNOTATION = "groundwork/version";
/** On what we write into the garden, which all gardenlets share. */
export const SEED_LABEL = "groundwork/seed";
/** On the marker of a gardenlet that last ran as an entry of a landscape's `seeds`. */
export const LANDSCAPE_LABEL = "groundwork/in-landscape";

export function metadataOf(name: string = NAME): ObjectMeta {
  return { name, namespace: NAMESPACE, labels: LABELS };
}

export function seedRef(name: string): ObjectRef {
  return { apiVersion: CORE, kind: "Seed", name };
}

/** In the garden: it carries the cluster's mark. */
export function markerRef(seed: string): ObjectRef {
  return configMapRef(NAMESPACE, `groundwork-seed-${seed}`);
}

export function seedUser(seed: string): string {
  return `gardener.cloud:system:seed:${seed}`;
}
