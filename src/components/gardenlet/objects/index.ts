import { hostsShoots } from "../../../gardener-api/index.ts";
import { aliasAnnotation } from "../../../gardener-api/index.ts";
import { NETWORK_POLICY, type KubeObject } from "../../../kube/index.ts";
import {
  configMap,
  controlPlanePolicy,
  disruptionBudget,
  openPolicy,
  secret,
  service,
  serviceAccount,
  when,
} from "../../../manifests/index.ts";
import { inSeed, inGarden, type Desired } from "../../../operation/index.ts";
import {
  LABELS,
  LANDSCAPE_LABEL,
  markerRef,
  metadataOf,
  NAMESPACE,
  PRIORITY_CLASS,
  SEED_LABEL,
  type Marker,
} from "../names.ts";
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
export const CONTROL_PLANE_POLICY = {
  ...NETWORK_POLICY,
  namespace: NAMESPACE,
  name: "allow-all-of-gardener-controlplane",
};

/** A control plane in the seed cluster that needs that policy. */
export interface LocalControlPlane {
  etcdHasPolicy: boolean;
}

/**
 * The objects that must exist in the seed cluster before the pod starts. Applying them also narrows a former
 * installer's selectors.
 */
export function seedClusterObjects(settings: Settings, controlPlane: LocalControlPlane | undefined): Desired[] {
  const { deploymentConfiguration: given, componentConfiguration } = settings.imports;
  const { port } = componentConfiguration.server.metrics;
  const annotations = aliasAnnotation("all-seed-scrape-targets", port);
  const objects: KubeObject[] = [
    serviceAccount(metadataOf(given.serviceAccountName), { automountServiceAccountToken: false }),
    ...rbac(settings),
    service(
      { ...metadataOf(), annotations },
      { selector: LABELS, ports: [{ name: "metrics", port, targetPort: port }] },
    ),
    ...when(given.replicaCount > 1, disruptionBudget(metadataOf(), LABELS, { maxUnavailable: 1 })),
    openPolicy(metadataOf("allow-all-egress-from-gardenlet"), { matchLabels: LABELS }, ["Egress"]),
    ...(controlPlane ? [controlPlanePolicy(metadataOf(CONTROL_PLANE_POLICY.name), controlPlane.etcdHasPolicy)] : []),
  ];
  return [inSeed(priorityClass, { outranksTenants: hostsShoots }), ...objects.map((object) => inSeed(object))];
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
