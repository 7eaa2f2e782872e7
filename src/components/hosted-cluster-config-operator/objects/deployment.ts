import type { V1Container, V1Deployment } from "@kubernetes/client-node";
import type { Live, Manifest } from "../../../kube/objects.ts";
import { HYPERSHIFT, KINDS, NAME } from "../names.ts";
import { ownedMetadata, type HostedClusterConfigOperatorParams as Params } from "../observe/params.ts";
import { chooseResources, formatResources, readResources, type ResourceSources } from "./resources.ts";
import { operatorContainer, proberContainer } from "./containers.ts";
import { CONTROL_PLANE_LABEL, placement } from "./placement.ts";
import { SCRATCH_VOLUME, configHash, volumesOf, type Mounted } from "./volumes.ts";

/** On the Deployment and not in our state, so that it changes in the same write as the resources do. */
const IMPORTED_RESOURCES = "groundwork/imported-resources";

/** Of the live Deployment, it keeps the selector, which is immutable, and the containers' resources. */
export function reconcileDeployment(
  params: Params,
  mounted: Mounted,
  live?: Live<V1Deployment>,
): Manifest<V1Deployment> {
  const selector = live?.spec?.selector ?? { matchLabels: { app: NAME } };
  const livePod = live?.spec?.template.spec;
  const liveContainers = [...(livePod?.initContainers ?? []), ...(livePod?.containers ?? [])];
  const sized = (container: V1Container, sources: ResourceSources = {}): V1Container => {
    const resources = chooseResources({
      ...sources,
      live: liveContainers.find(({ name }) => name === container.name)?.resources,
      requestOverrides: params.requestOverrides[container.name],
    });
    return { ...container, resources };
  };
  const { volumes, volumeMounts } = volumesOf(mounted);
  const operator = sized(
    { ...operatorContainer(params), volumeMounts },
    {
      defaults: { requests: { cpu: "60m", memory: "80Mi" } },
      imported: { before: readResources(live?.metadata.annotations?.[IMPORTED_RESOURCES]), now: params.resources },
    },
  );
  const imported = formatResources(params.resources);

  return {
    ...KINDS.deployment,
    metadata: {
      ...ownedMetadata(params),
      labels: { [`${HYPERSHIFT}/managed-by`]: "control-plane-operator" },
      ...(imported && { annotations: { [IMPORTED_RESOURCES]: imported } }),
    },
    spec: {
      replicas: params.replicas,
      revisionHistoryLimit: 2,
      strategy: { type: "Recreate" },
      selector,
      template: {
        metadata: { labels: podLabels(params, live), annotations: podAnnotations(params, mounted) },
        spec: {
          ...placement(params),
          serviceAccountName: NAME,
          automountServiceAccountToken: true,
          ...(params.defaultSecurityContext && { securityContext: { runAsUser: 1001 } }),
          initContainers: [sized(proberContainer(params))],
          containers: [operator],
          volumes,
        },
      },
    },
  };
}

function podLabels({ labels, namespace }: Params, live: Live<V1Deployment> | undefined): Record<string, string> {
  const { matchLabels = {}, matchExpressions = [] } = live?.spec?.selector ?? {};
  const selected = Object.entries(live?.spec?.template.metadata?.labels ?? {}).filter(
    ([name]) => name in matchLabels || matchExpressions.some(({ key }) => key === name),
  );
  return {
    ...labels,
    app: NAME,
    [`${HYPERSHIFT}/control-plane-component`]: NAME,
    [`${HYPERSHIFT}/need-management-kas-access`]: "true",
    [CONTROL_PLANE_LABEL]: namespace,
    ...Object.fromEntries(selected),
  };
}

function podAnnotations({ controlPlaneReleaseImage, restartedAt }: Params, mounted: Mounted): Record<string, string> {
  return {
    [`${HYPERSHIFT}/release-image`]: controlPlaneReleaseImage,
    ...(restartedAt && { [`${HYPERSHIFT}/restart-date`]: restartedAt }),
    [`component.${HYPERSHIFT}/config-hash`]: configHash(mounted),
    "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes": SCRATCH_VOLUME,
  };
}
