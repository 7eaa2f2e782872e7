import { spreadsOverZones } from "../../common/zones.ts";
import type { ControlPlaneSettings } from "../model.ts";
import type { Role } from "../names.ts";
import { maxReplicasOf } from "../objects/programs/autoscalers.ts";
import { ROLES } from "../programs/index.ts";
import type { DecideContext } from "./context.ts";

/** False if the imports place the pods in a way that a spread over zones could contradict. */
function canSpread(settings: ControlPlaneSettings, role: Role): boolean {
  const { topologySpreadConstraints, affinity, additionalVolumes = [] } = settings.programs[role].deployment;
  const isPinned =
    affinity?.podAffinity !== undefined || additionalVolumes.some((volume) => "persistentVolumeClaim" in volume);
  return maxReplicasOf(settings, role) > 1 && topologySpreadConstraints === undefined && !isPinned;
}

/** The programs whose pods must be in different zones. */
export function rolesOverZones({ settings, observed }: DecideContext): Role[] {
  return ROLES.filter(
    (role) =>
      canSpread(settings, role) &&
      spreadsOverZones(observed.nodes, settings.programs[role].deployment, observed.deployments[role]),
  );
}

export function warnOfUnknownZones({ settings, observed, findings }: DecideContext): void {
  const { etcd, kubeAPIServer } = settings.imports.virtualGarden;
  const roles = ROLES.filter((role) => role !== "admission-controller" || observed.admissionEnabled);
  const hasReplicas =
    roles.some((role) => canSpread(settings, role)) || [etcd, kubeAPIServer].some((one) => (one?.replicas ?? 1) > 1);
  if (observed.nodes || !hasReplicas) return;
  findings.warn(
    [],
    "The zones of the runtime cluster are unknown, so pods may share a zone. Let Groundwork list nodes, as examples/kubernetes/runtime-rbac.yaml does.",
  );
}
