import type { V1Deployment } from "@kubernetes/client-node";
import { skippedMinorReason } from "../../../../gardener-api/index.ts";
import { deploymentReadiness, type Live } from "../../../../kube/index.ts";
import { Refusal } from "../../../../operation/index.ts";
import { gardenField } from "../../common/names.ts";
import { annotatedVersion, decideVersion, type VersionDecision, type VersionRules } from "../../common/versions.ts";
import type { KubeApiServerContext } from "./context.ts";

export const KUBERNETES_VERSIONS: VersionRules = {
  name: "Kubernetes",
  field: gardenField("kubeAPIServer", "version"),
  default: "v1.34.3",
  supported: ">=1.32.0 <2.0.0",
};

function rolledOutVersion(deployment: Live<V1Deployment> | undefined): string | undefined {
  return deployment && deploymentReadiness(deployment).state === "ready" ? annotatedVersion(deployment) : undefined;
}

export function decideKubernetesVersion(context: KubeApiServerContext): VersionDecision {
  const { settings, live, stored, restored } = context;
  const known = {
    wanted: settings.version,
    stored: stored?.kubernetes ?? restored?.kubernetes,
    workload: live.apiServer,
    running: rolledOutVersion(live.apiServer),
  };
  const decision = decideVersion(KUBERNETES_VERSIONS, known, context);
  // The controller manager may be at most one minor version behind the kube-apiserver.
  const from = rolledOutVersion(live.controllerManager);
  const reason = from && skippedMinorReason({ program: KUBERNETES_VERSIONS.name, from, to: decision.version });
  if (reason) throw new Refusal(reason);
  return decision;
}
