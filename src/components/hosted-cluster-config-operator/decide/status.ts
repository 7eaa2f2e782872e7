import type { V1Deployment } from "@kubernetes/client-node";
import { conditionOf, deploymentReadiness, describeRef, groupOf, refOf } from "../../../kube/index.ts";
import type { KubeObject, Live } from "../../../kube/index.ts";
import { condition, inRuntime, mergeConditions } from "../../../operation/index.ts";
import type { Condition, Desired, LiveObjects } from "../../../operation/index.ts";
import { KINDS, NAME, refIn } from "../names.ts";
import type { ControlPlaneComponent } from "../observe/hosted-control-plane.ts";
import type { Observed } from "../observe/index.ts";

export const ROLLOUT_COMPLETE = "RolloutComplete";

export function controlPlaneComponent(namespace: string): KubeObject & { spec: object } {
  return { ...KINDS.controlPlaneComponent, metadata: { name: NAME, namespace }, spec: {} };
}

export function statusUpdate(namespace: string, status: ControlPlaneComponent["status"]): Desired {
  const object = { ...KINDS.controlPlaneComponent, metadata: { name: NAME, namespace }, status };
  return inRuntime(object, { ownership: "status" });
}

export function availability(deployment: Live<V1Deployment> | undefined): Condition {
  const available = deployment && conditionOf(deployment, "Available");
  if (!deployment) return condition("Available", false, "NotFound", "the Deployment does not exist");
  if (!available) return condition("Available", false, "NotFound", "the Deployment has no Available condition");
  return available.status === "True"
    ? condition("Available", true, "AsExpected", "the Deployment is available")
    : condition("Available", false, "WaitingForAvailable", available.message ?? "the Deployment is not available");
}

export function rollout(deployment: Live<V1Deployment> | undefined): Condition {
  const readiness = deployment && deploymentReadiness(deployment);
  if (readiness?.state === "ready") return condition(ROLLOUT_COMPLETE, true, "AsExpected", "the roll-out is complete");
  const message = readiness?.reason ?? "the change has not been observed yet";
  return condition(ROLLOUT_COMPLETE, false, "WaitingForRolloutComplete", message);
}

/** The conditions Available and RolloutComplete, from the latest Deployment that the run has seen. */
export function conditionsOf(namespace: string, live: LiveObjects): Condition[] {
  const ref = refIn(namespace, "deployment");
  const deployment = live.get<V1Deployment>("runtime", ref);
  // In a preview nothing is written, so the live Deployment does not show the planned change.
  const outdated =
    live.preview &&
    live.changes.some((each) => describeRef(each.ref) === describeRef(ref) && each.outcome !== "unchanged");
  return [availability(deployment), rollout(outdated ? undefined : deployment)];
}

/** The status of the ControlPlaneComponent. Its version changes only when a roll-out is complete. */
export function statusOf(observed: Observed, resources: readonly KubeObject[], live: LiveObjects, now: Date): Desired {
  const { params, controlPlane, component } = observed;
  const before =
    live.get<ControlPlaneComponent>("runtime", refIn(params.namespace, "controlPlaneComponent")) ?? component;
  const conditions = conditionsOf(params.namespace, live);
  const complete = conditions.some(({ type, status }) => type === ROLLOUT_COMPLETE && status === "True");
  return statusUpdate(params.namespace, {
    conditions: mergeConditions(before?.status?.conditions, conditions, now),
    resources: resources.map(refOf).map(({ apiVersion, kind, name }) => ({ group: groupOf(apiVersion), kind, name })),
    ...(complete && { version: params.versions.openshift }),
    ...(controlPlane && { observedGeneration: controlPlane.metadata.generation }),
  });
}
