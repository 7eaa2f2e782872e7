import type { V1NetworkPolicy } from "@kubernetes/client-node";
import { hasStatus, isAdmitted, NETWORK_POLICY, refOf } from "../../../../kube/index.ts";
import { CONTROL_PLANE_PODS, openPolicy } from "../../../../manifests/index.ts";
import { inRuntime, isListed, type Desired, type ObserveContext } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { roleLabels } from "../names.ts";
import { ROLES } from "../programs/index.ts";

const POLICY = inRuntime(
  openPolicy({ name: "gardener-controlplane", namespace: NAMESPACE, labels: { app: "gardener" } }, CONTROL_PLANE_PODS),
);
/** A gardenlet puts this label on its namespace. */
const SEED_LABEL = "high-availability-config.resources.gardener.cloud/consider";

/**
 * The policy that our pods need beside a gardenlet's `deny-all`. None is needed if another policy admits them:
 * a gardenlet that Groundwork deploys brings its own policy, and a user's policy may be narrower on purpose.
 */
export async function observeOwnSeed(
  { programs }: ControlPlaneSettings,
  { runtime, inventory, findings }: ObserveContext<unknown>,
): Promise<Desired[]> {
  if (isListed(inventory, { cluster: "runtime", ref: refOf(POLICY.object) })) return [POLICY];
  const namespace = await runtime.get({ apiVersion: "v1", kind: "Namespace", name: NAMESPACE });
  if (namespace?.metadata.labels?.[SEED_LABEL] === undefined) return [];
  try {
    const policies =
      (await runtime.list<V1NetworkPolicy>({ ...NETWORK_POLICY, namespace: NAMESPACE, optional: true })) ?? [];
    const isCutOff = ROLES.some(
      (role) => !isAdmitted(policies, { ...programs[role].deployment.podLabels, ...roleLabels(role) }),
    );
    return isCutOff && policies.some(({ metadata }) => metadata.name === "deny-all") ? [POLICY] : [];
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    findings.warn(
      [],
      "A gardenlet runs in the runtime cluster, and its policy deny-all may cut off the control plane. Let Groundwork manage the NetworkPolicies of the namespace garden, or admit these pods yourself.",
    );
    return [];
  }
}
