import { isIPv6 } from "node:net";
import { apiServiceNames, GARDENER_INFO } from "../../../../gardener-api/index.ts";
import { toYaml } from "../../../../imports/index.ts";
import { configMap, service, when } from "../../../../manifests/index.ts";
import { inVirtualGarden, type Desired } from "../../../../operation/index.ts";
import { NAMESPACE, SERVICE_PORT } from "../../common/names.ts";
import type { Material } from "../material.ts";
import { inGarden, metadataOf } from "../metadata.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { roleLabels, workloadName } from "../names.ts";

/** From this Kubernetes minor on, the aggregator reads EndpointSlices alone. */
const SLICES_ONLY = 34;

/**
 * The Service and endpoints through which a virtual garden reaches the API server in the runtime cluster. Empty without
 * a virtual garden.
 */
export function gardenEndpoint(
  { garden }: ControlPlaneSettings,
  { clusterIP, gardenMinor }: Pick<Material, "clusterIP" | "gardenMinor">,
): Desired[] {
  if (garden === "runtime") return [];
  const metadata = metadataOf("apiserver");
  const labelled = (labels: Record<string, string>) => ({ ...metadata, labels: { ...metadata.labels, ...labels } });
  const port = { protocol: "TCP", port: SERVICE_PORT };
  const slice = {
    apiVersion: "discovery.k8s.io/v1",
    kind: "EndpointSlice",
    metadata: labelled({
      "kubernetes.io/service-name": metadata.name,
      "endpointslice.kubernetes.io/managed-by": "groundwork",
    }),
    addressType: isIPv6(clusterIP) ? "IPv6" : "IPv4",
    endpoints: [{ addresses: [clusterIP], conditions: { ready: true } }],
    ports: [{ name: "", ...port }],
  };
  const endpoints = {
    apiVersion: "v1",
    kind: "Endpoints",
    metadata: labelled({ "endpointslice.kubernetes.io/skip-mirror": "true" }),
    subsets: [{ addresses: [{ ip: clusterIP }], ports: [port] }],
  };
  return [
    // With a selector, the garden's endpoint controllers would empty the addresses.
    inVirtualGarden(service(metadata, { ports: [port] })),
    inVirtualGarden(slice, { replaceable: true }),
    ...when(gardenMinor < SLICES_ONLY, inVirtualGarden(endpoints)),
  ];
}

export function apiServices(settings: ControlPlaneSettings, { apiServer }: Pick<Material, "apiServer">): Desired[] {
  return apiServiceNames(settings.version).map((name) => {
    const [version, ...group] = name.split(".");
    return inGarden(settings, {
      apiVersion: "apiregistration.k8s.io/v1",
      kind: "APIService",
      metadata: { name, labels: roleLabels("apiserver") },
      spec: {
        group: group.join("."),
        version,
        groupPriorityMinimum: 10_000,
        versionPriority: 20,
        caBundle: Buffer.from(apiServer.trust).toString("base64"),
        service: { name: workloadName("apiserver"), namespace: NAMESPACE, port: SERVICE_PORT },
      },
    });
  });
}

/**
 * Gardenlets compare their version with the version in this ConfigMap, so it is written only after the API server has
 * rolled out.
 */
export function gardenerInfo(
  settings: ControlPlaneSettings,
  { workloadIdentity }: Pick<Material, "workloadIdentity">,
): Desired {
  const { name, namespace, key } = GARDENER_INFO;
  const info = { version: settings.version.text, workloadIdentityIssuerURL: workloadIdentity.issuer };
  return inGarden(settings, configMap({ name, namespace, labels: { app: "gardener" } }, { [key]: toYaml(info) }));
}
