// A control plane that shares the namespace `garden` with the gardenlet.
import type { V1NetworkPolicy, V1Pod } from "@kubernetes/client-node";
import { isServicePolicy } from "../../../gardener-api/index.ts";
import { deploymentRef, NETWORK_POLICY, refOf, selects, type ObjectRef } from "../../../kube/index.ts";
import { CONTROL_PLANE_PODS, ETCD_POLICY } from "../../../manifests/index.ts";
import { isListed } from "../../../operation/index.ts";
import { NAMESPACE } from "../names.ts";
import { CONTROL_PLANE_POLICY, type LocalControlPlane } from "../objects/index.ts";
import type { Settings } from "../settings/index.ts";
import type { Context, Installation } from "./installation.ts";

/** If the gardenlet was installed by someone else, the control plane has a policy already. */
async function needsPolicy(settings: Settings, context: Context, { deployment }: Installation): Promise<boolean> {
  if (isListed(context.inventory, { cluster: "seed", ref: CONTROL_PLANE_POLICY })) return true;
  if (deployment) return false;
  const apiServer = deploymentRef(NAMESPACE, "gardener-apiserver");
  return settings.besideControlPlane || (await context.cluster("seed").get(apiServer)) !== undefined;
}

/** Undefined unless a control plane in the seed cluster needs our NetworkPolicy. */
export async function observeControlPlane(
  settings: Settings,
  context: Context,
  installation: Installation,
): Promise<LocalControlPlane | undefined> {
  if (!(await needsPolicy(settings, context, installation))) return undefined;
  const isExpected = context.forecast && settings.besideEtcd;
  return { etcdHasPolicy: isExpected || (await context.cluster("seed").get(ETCD_POLICY)) !== undefined };
}

/**
 * The resource manager's policies that select a pod of the control plane. They may outlive the Seed, and without our
 * policy they would deny that pod all other traffic.
 */
export async function isolatingPolicies(context: Context): Promise<ObjectRef[]> {
  if (!isListed(context.inventory, { cluster: "seed", ref: CONTROL_PLANE_POLICY })) return [];
  const cluster = context.cluster("seed");
  const [pods = [], policies = []] = await Promise.all([
    cluster.list<V1Pod>({ apiVersion: "v1", kind: "Pod", namespace: NAMESPACE, metadataOnly: true, watch: false }),
    cluster.list<V1NetworkPolicy>({ ...NETWORK_POLICY, namespace: NAMESPACE, watch: false }),
  ]);
  const ours = pods
    .map(({ metadata }) => metadata.labels ?? {})
    .filter((labels) => selects(CONTROL_PLANE_PODS, labels));
  return policies
    .filter((policy) => isServicePolicy(policy) && ours.some((labels) => selects(policy.spec?.podSelector, labels)))
    .map(refOf);
}
