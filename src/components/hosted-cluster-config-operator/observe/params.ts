import type { V1Toleration } from "@kubernetes/client-node";
import type { Findings } from "../../../imports/index.ts";
import { describeRef, type Live, type ObjectMeta } from "../../../kube/index.ts";
import { ownerReference } from "../../../manifests/index.ts";
import { isExternalInfraKv, type HostedControlPlane, type KubevirtCredentials } from "./hosted-control-plane.ts";
import { BLOCK, HYPERSHIFT, NAME, PROBER, refIn } from "../names.ts";
import { parseRequests } from "../objects/resources.ts";
import type { Block, Images, Settings } from "../settings.ts";

type AsImported = Omit<
  Block,
  "platform" | "releaseImage" | "apiServerURL" | "pki" | "additionalTrustBundle" | "disabledCapabilities" | "scheduling"
>;

/** All that shapes the operator's objects, once the imports are laid over the HostedControlPlane. */
export interface HostedClusterConfigOperatorParams extends AsImported {
  namespace: string;
  /** Empty without a HostedControlPlane. */
  owner: Pick<ObjectMeta, "ownerReferences">;
  images: Images;
  releaseImage: string;
  controlPlaneReleaseImage: string;
  platform: string;
  externalInfra: boolean;
  apiServerURL: string;
  clusterID: string;
  disabledCapabilities: readonly string[];
  replicas: number;
  /** Empty for none. */
  priorityClass: string;
  labels: Record<string, string>;
  nodeSelector: Record<string, string>;
  tolerations: V1Toleration[];
  /** By container. */
  requestOverrides: Record<string, Record<string, string>>;
}

/** Reports what neither the imports nor the HostedControlPlane give. */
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

  const demand = (value: string | undefined, ...path: string[]): string => {
    const lack = controlPlane ? "does not give it" : "does not exist";
    if (!value) findings.error([BLOCK, ...path], `is required, because ${source} ${lack}`);
    return value ?? "";
  };
  const platform = demand(block.platform?.type || spec.platform?.type, "platform", "type");
  const releaseImage = demand(block.releaseImage || spec.releaseImage, "releaseImage");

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
    const lacking = infraKubeconfig ? "infraNamespace" : "infraKubeconfig";
    findings.warn([BLOCK, "platform", "kubevirt"], `has no effect without ${lacking}`);
  }
  return external;
}

/** For an object of ours beside the control plane, which goes when that does. */
export function ownedMetadata(
  { namespace, owner }: Pick<HostedClusterConfigOperatorParams, "namespace" | "owner">,
  name: string = NAME,
): ObjectMeta {
  return { name, namespace, ...owner };
}
