export interface RequiredAPI {
  group: string;
  version: string;
  kind: string;
}

const KINDS_BY_GROUP = {
  "imageregistry.operator.openshift.io": ["Config"],
  "config.openshift.io": [
    "Infrastructure",
    "DNS",
    "Ingress",
    "Network",
    "Proxy",
    "Build",
    "Image",
    "Project",
    "ClusterVersion",
    "FeatureGate",
    "ClusterOperator",
    "OperatorHub",
  ],
  "operator.openshift.io": [
    "Network",
    "CloudCredential",
    "Storage",
    "CSISnapshotController",
    "ClusterCSIDriver",
    "IngressController",
  ],
};

/** What the hosted cluster must serve before the init container lets the operator start. */
export function requiredAPIs(disabledCapabilities: readonly string[]): RequiredAPI[] {
  return Object.entries(KINDS_BY_GROUP)
    .flatMap(([group, kinds]) => kinds.map((kind) => ({ group, version: "v1", kind })))
    .filter(({ kind }) => kind !== "IngressController" || !disabledCapabilities.includes("Ingress"));
}
