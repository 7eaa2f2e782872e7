import { isServicePolicy, SEED_NAMESPACE_LABEL } from "../../../../gardener-api/index.ts";
import { isAdmitted, NETWORK_POLICY } from "../../../../kube/index.ts";
import { controlPlanePolicy, when } from "../../../../manifests/index.ts";
import { inRuntime, isListed, type Desired, type ObserveContext } from "../../../../operation/index.ts";
import { componentLabels, NAMESPACE, runtimeRef } from "../../common/names.ts";
import { managesEtcdPolicy, readPolicies } from "../../common/policies.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { roleLabels } from "../names.ts";
import { ROLES } from "../programs/index.ts";

const POLICY = { name: "gardener-controlplane", namespace: NAMESPACE };

/** The labels of each kind of pod that serves the garden. etcd has its own policy. */
function podLabelsOf({ programs, imports }: ControlPlaneSettings): Record<string, string>[] {
  return [
    ...ROLES.map((role) => ({ ...programs[role].deployment.podLabels, ...roleLabels(role) })),
    ...when(
      imports.virtualGarden.kubeAPIServer,
      componentLabels("kube-apiserver"),
      componentLabels("kube-controller-manager"),
    ),
  ];
}

async function isCutOff(settings: ControlPlaneSettings, context: ObserveContext<unknown>): Promise<boolean> {
  const namespace = await context.runtime.get({ apiVersion: "v1", kind: "Namespace", name: NAMESPACE });
  if (namespace?.metadata.labels?.[SEED_NAMESPACE_LABEL] === undefined) return false;
  const policies = await readPolicies(context);
  if (!policies) {
    context.findings.warn(
      [],
      "A gardenlet runs in the runtime cluster, and its policy deny-all may cut off the control plane. Let Groundwork manage the NetworkPolicies of the namespace garden, or admit these pods yourself.",
    );
    return false;
  }
  const deliberate = policies.filter((policy) => !isServicePolicy(policy));
  return (
    policies.some(({ metadata }) => metadata.name === "deny-all") &&
    podLabelsOf(settings).some((labels) => !isAdmitted(deliberate, labels))
  );
}

/**
 * The policy that our pods need beside a gardenlet's `deny-all`. None is needed if another policy admits them:
 * a gardenlet that Groundwork deploys brings its own policy, and a user's policy may be narrower on purpose.
 */
export async function observeOwnSeed(
  settings: ControlPlaneSettings,
  context: ObserveContext<unknown>,
): Promise<Desired[]> {
  const exists = isListed(context.inventory, runtimeRef({ ...NETWORK_POLICY, ...POLICY }));
  if (!exists && !(await isCutOff(settings, context))) return [];
  const etcdHasPolicy = settings.imports.virtualGarden.etcd !== undefined && (await managesEtcdPolicy(context));
  return [inRuntime(controlPlanePolicy({ ...POLICY, labels: { app: "gardener" } }, etcdHasPolicy))];
}
