import type { Live } from "../../../kube/index.ts";
import { deployment, type Container, type Deployment, type Labels } from "../../../manifests/index.ts";
import { HYPERSHIFT, NAME } from "../names.ts";
import { operatorContainer, proberContainer } from "./containers.ts";
import { ownedMetadata, type HostedClusterConfigOperatorParams as Params } from "./params.ts";
import { CONTROL_PLANE_LABEL, placement } from "./placement.ts";
import { chooseResources, formatResources, readResources, type ResourceSources } from "./resources.ts";
import { SCRATCH_VOLUME, configHash, type Mounted } from "./volumes.ts";

/**
 * The annotation with the resources that the imports last gave. It is not in the state, so that it changes in the same
 * write as the resources.
 */
const IMPORTED_RESOURCES = "groundwork/imported-resources";

/** Keeps two things of the live Deployment: the selector, which is immutable, and the containers' resources. */
export function reconcileDeployment(params: Params, mounted: Mounted, live?: Live<Deployment>): Deployment {
  const livePod = live?.spec?.template.spec;
  const liveContainers = [...(livePod?.initContainers ?? []), ...(livePod?.containers ?? [])];
  const withResources = (container: Container, sources: ResourceSources = {}): Container => {
    const resources = chooseResources({
      ...sources,
      live: liveContainers.find(({ name }) => name === container.name)?.resources,
      requestOverrides: params.requestOverrides[container.name],
    });
    return { ...container, resources };
  };
  const operator = withResources(operatorContainer(params, mounted), {
    defaults: { requests: { cpu: "60m", memory: "80Mi" } },
    imported: { before: readResources(live?.metadata.annotations?.[IMPORTED_RESOURCES]), now: params.resources },
  });
  const imported = formatResources(params.resources);

  return deployment({
    metadata: {
      ...ownedMetadata(params),
      labels: { [`${HYPERSHIFT}/managed-by`]: "control-plane-operator" },
      ...(imported && { annotations: { [IMPORTED_RESOURCES]: imported } }),
    },
    matchLabels: podLabels(params, live),
    selector: live?.spec?.selector ?? { matchLabels: { app: NAME } },
    replicas: params.replicas,
    revisionHistoryLimit: 2,
    strategy: { type: "Recreate" },
    pod: {
      annotations: {
        [`${HYPERSHIFT}/release-image`]: params.controlPlaneReleaseImage,
        ...(params.restartedAt && { [`${HYPERSHIFT}/restart-date`]: params.restartedAt }),
        [`component.${HYPERSHIFT}/config-hash`]: configHash(mounted),
        "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes": SCRATCH_VOLUME,
      },
      ...placement(params),
      serviceAccountName: NAME,
      automountServiceAccountToken: true,
      restricted: false,
      securityContext: params.defaultSecurityContext ? { runAsUser: 1001 } : undefined,
      initContainers: [withResources(proberContainer(params, mounted))],
      containers: [operator],
    },
  });
}

function podLabels({ labels, namespace }: Params, live: Live<Deployment> | undefined): Labels {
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
