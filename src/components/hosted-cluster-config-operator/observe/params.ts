import type { Findings } from "../../../imports/index.ts";
import { describeRef, type Live } from "../../../kube/index.ts";
import { ownerReference } from "../../../manifests/index.ts";
import { BLOCK, HYPERSHIFT, NAME, PROBER, refIn } from "../names.ts";
import type { HostedClusterConfigOperatorParams } from "../objects/params.ts";
import { parseRequests } from "../objects/resources.ts";
import type { Settings } from "../settings.ts";
import { isExternalInfraKv, type HostedControlPlane, type KubevirtCredentials } from "./hosted-control-plane.ts";

/** Reports each required value that neither the imports nor the HostedControlPlane give. */
export function newHostedClusterConfigOperatorParams(
  settings: Settings,
  controlPlane: Live<HostedControlPlane> | undefined,
  findings: Findings,
): HostedClusterConfigOperatorParams {
  const { namespace, images, block } = settings;
  const { pki, additionalTrustBundle, scheduling, ...imported } = block;
  const spec = controlPlane?.spec ?? {};
  const annotations = controlPlane?.metadata.annotations ?? {};
  const source = describeRef(refIn(namespace, "hostedControlPlane", block.hostedControlPlane.name));

  const required = (value: string | undefined, ...path: string[]): string => {
    const problem = controlPlane ? "does not give it" : "does not exist";
    if (!value) findings.error([BLOCK, ...path], `is required, because ${source} ${problem}`);
    return value ?? "";
  };
  const platform = required(block.platform?.type || spec.platform?.type, "platform", "type");
  const releaseImage = required(block.releaseImage || spec.releaseImage, "releaseImage");

  const overridesOf = (container: string): Record<string, string> => {
    const annotation = `resource-request-override.${HYPERSHIFT}/${NAME}.${container}`;
    const { requests, ignored } = parseRequests(annotations[annotation] ?? "");
    for (const entry of ignored) {
      findings.warn(
        [],
        `${source}, annotation ${annotation}: ${JSON.stringify(entry)} is ignored; write name=quantity`,
      );
    }
    return requests;
  };
  const debugged = (annotations[`${HYPERSHIFT}/debug-deployments`] ?? "").split(",").map((name) => name.trim());

  return {
    ...imported,
    namespace,
    owner: controlPlane ? { ownerReferences: [ownerReference(controlPlane, { controller: true })] } : {},
    images,
    releaseImage,
    controlPlaneReleaseImage: spec.controlPlaneReleaseImage || releaseImage,
    platform,
    externalInfra: usesExternalInfra(settings, spec.platform?.kubevirt?.credentials, findings),
    apiServerURL: settings.apiServerURL ?? `https://kube-apiserver:${platform === "IBMCloud" ? 2040 : 6443}`,
    clusterID: spec.clusterID ?? "",
    disabledCapabilities: block.disabledCapabilities ?? spec.capabilities?.disabled ?? [],
    replicas: debugged.includes(NAME) ? 0 : 1,
    priorityClass:
      scheduling.priorityClass ??
      (annotations[`${HYPERSHIFT}/control-plane-priority-class`] || "hypershift-control-plane"),
    labels: { ...spec.labels, ...scheduling.labels },
    nodeSelector: { ...spec.nodeSelector, ...scheduling.nodeSelector },
    tolerations: [...(spec.tolerations ?? []), ...(scheduling.tolerations ?? [])],
    requestOverrides: { [NAME]: overridesOf(NAME), [PROBER]: overridesOf(PROBER) },
    restartedAt: block.restartedAt || annotations[`${HYPERSHIFT}/restart-date`],
  };
}

function usesExternalInfra(
  { block, infraKubeconfig }: Settings,
  live: KubevirtCredentials | undefined,
  findings: Findings,
): boolean {
  const infraNamespace = block.platform?.kubevirt?.infraNamespace;
  const credentials: KubevirtCredentials = {
    infraNamespace: infraNamespace || live?.infraNamespace,
    infraKubeConfigSecret: infraKubeconfig
      ? { name: "kubevirt-infra-credentials", key: "kubeconfig" }
      : live?.infraKubeConfigSecret,
  };
  const external = isExternalInfraKv({ spec: { platform: { kubevirt: { credentials } } } });
  if (!external && (infraNamespace || infraKubeconfig)) {
    const missing = infraKubeconfig ? "infraNamespace" : "infraKubeconfig";
    findings.warn([BLOCK, "platform", "kubevirt"], `has no effect without ${missing}`);
  }
  return external;
}
