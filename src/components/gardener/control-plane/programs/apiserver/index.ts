import type { KubeObject } from "../../../../../kube/index.ts";
import { binding, rule, type Subject } from "../../../../../manifests/index.ts";
import { SERVICE_PORT } from "../../../common/names.ts";
import type { ControlPlaneSettings, GardenerInput } from "../../model.ts";
import { API_SERVER_PORT, roleLabels } from "../../names.ts";
import type { HorizontalScaling, Program } from "../program.ts";
import { keptSecrets } from "./keys.ts";
import { apiServerPod } from "./pod.ts";
import { checkAdmission } from "./settings/admission.ts";
import { checkAudit } from "./settings/audit.ts";
import { checkFeatureGates } from "./settings/feature-gates.ts";
import { checkApiServer } from "./settings/index.ts";

function checkReplicas({ imports, findings }: GardenerInput): void {
  const { replicaCount, hvpa } = imports.gardenerAPIServer.deploymentConfiguration;
  if (replicaCount !== 0 || hvpa.enabled) return;
  findings.warn(
    ["gardenerAPIServer", "deploymentConfiguration", "replicaCount"],
    "is 0, so the Gardener API never becomes available; only a run with --no-wait can finish",
  );
}

/** An aggregated API server lets the garden's kube-apiserver authenticate and authorize its requests. */
function furtherBindings(subjects: Subject[]): KubeObject[] {
  const labels = roleLabels("apiserver");
  const delegator = { kind: "ClusterRole", name: "system:auth-delegator" };
  const reader = { kind: "Role", name: "extension-apiserver-authentication-reader" };
  return [
    binding({ name: "gardener.cloud:apiserver:auth-delegator", labels }, delegator, subjects),
    binding({ name: "gardener.cloud:apiserver:auth-reader", namespace: "kube-system", labels }, reader, subjects),
  ];
}

function horizontalScaling({ imports }: ControlPlaneSettings): HorizontalScaling | undefined {
  const { enabled, hvpaConfigurationHPA: given } = imports.gardenerAPIServer.deploymentConfiguration.hvpa;
  if (!enabled) return undefined;
  return {
    minReplicas: given.minReplicas,
    maxReplicas: given.maxReplicas,
    utilization: { cpu: given.targetAverageUtilizationCpu, memory: given.targetAverageUtilizationMemory },
  };
}

export const apiServerProgram: Program = {
  title: "API server",
  key: "apiServer",
  block: "gardenerAPIServer",
  defaultRequests: { cpu: "100m", memory: "100Mi" },
  minimumMemory: "256Mi",
  checks: [checkApiServer, checkAudit, checkAdmission, checkFeatureGates, checkReplicas],
  rules: () => [rule("*", ["*"], ["*"])],
  furtherBindings,
  service: ({ imports: { virtualGarden } }) => ({
    ports: [{ port: SERVICE_PORT, targetPort: API_SERVER_PORT }],
    clusterIP: virtualGarden.enabled ? virtualGarden.clusterIP : undefined,
  }),
  pod: apiServerPod,
  keptSecrets,
  horizontalScaling,
};
