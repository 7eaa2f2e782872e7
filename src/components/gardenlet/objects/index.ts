import type { KubeObject } from "../../../kube/index.ts";
import {
  configMap,
  CONTROL_PLANE_PODS,
  disruptionBudget,
  openPolicy,
  secret,
  service,
  serviceAccount,
  when,
} from "../../../manifests/index.ts";
import { inSeed, inGarden, type Desired } from "../../../operation/index.ts";
import { LABELS, LANDSCAPE_LABEL, markerRef, metadataOf, PRIORITY_CLASS, SEED_LABEL, type Marker } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import type { SeedCredentials } from "../settings/seed.ts";
import { rbac } from "./rbac.ts";

/** The resource manager and Istio use this PriorityClass too. */
export const priorityClass = {
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  metadata: { name: PRIORITY_CLASS },
  value: 999_998_950,
  description: "Keeps other pods from displacing the gardenlet and what a Seed needs most.",
};

/** Keeps a control plane in the same namespace reachable, because the gardenlet denies all traffic there. */
export const controlPlanePolicy = openPolicy(metadataOf("allow-all-of-gardener-controlplane"), CONTROL_PLANE_PODS);

/**
 * The objects that must exist in the seed cluster before the pod starts. Applying them also narrows a former
 * installer's selectors.
 */
export function seedClusterObjects(settings: Settings, besideControlPlane: boolean): Desired[] {
  const { deploymentConfiguration: given, componentConfiguration } = settings.imports;
  const { port } = componentConfiguration.server.metrics;
  const annotations = {
    "networking.resources.gardener.cloud/from-all-seed-scrape-targets-allowed-ports": JSON.stringify([
      { port, protocol: "TCP" },
    ]),
  };
  const objects: KubeObject[] = [
    priorityClass,
    serviceAccount(metadataOf(given.serviceAccountName), { automountServiceAccountToken: false }),
    ...rbac(settings),
    service(
      { ...metadataOf(), annotations },
      { selector: LABELS, ports: [{ name: "metrics", port, targetPort: port }] },
    ),
    ...when(given.replicaCount > 1, disruptionBudget(metadataOf(), LABELS, { maxUnavailable: 1 })),
    openPolicy(metadataOf("allow-all-egress-from-gardenlet"), { matchLabels: LABELS }, ["Egress"]),
    ...when(besideControlPlane, controlPlanePolicy),
  ];
  return objects.map((object) => inSeed(object));
}

/**
 * The marker and the Seed's Secrets. `copied` holds the data of the credentials that come from a Secret in the seed
 * cluster.
 */
export function gardenObjects(
  { seed, credentials, inLandscape }: Settings,
  data: Marker,
  copied: ReadonlyMap<SeedCredentials, Record<string, string>>,
): Desired[] {
  const labels = { [SEED_LABEL]: seed };
  const { name, namespace } = markerRef(seed);
  const marker = configMap(
    { name, namespace, labels: { ...labels, ...(inLandscape && { [LANDSCAPE_LABEL]: "true" }) } },
    Object.fromEntries(Object.entries(data).filter(([, value]) => value !== undefined)),
  );
  const secrets = credentials.flatMap((one) => {
    const data = one.data ?? copied.get(one);
    const object = { ...secret({ name: one.ref.name, namespace: one.ref.namespace, labels }, {}), data };
    return data ? [{ ...inGarden(object), filledFrom: [one.filledFrom] }] : [];
  });
  return [inGarden(marker), ...secrets];
}
