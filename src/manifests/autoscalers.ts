import type { V2HorizontalPodAutoscaler } from "@kubernetes/client-node";
import type { KubeObject, Manifest, ObjectMeta } from "../kube/objects.ts";

export const VPA = { apiVersion: "autoscaling.k8s.io/v1", kind: "VerticalPodAutoscaler" };

const target = (name: string) => ({ apiVersion: "apps/v1", kind: "Deployment", name });

/** A VerticalPodAutoscaler that scales only the containers listed in `minAllowed`. */
export function verticalAutoscaler(
  metadata: ObjectMeta,
  deployment: string,
  minAllowed: Record<string, Record<string, string>>,
): KubeObject & { spec: object } {
  const containerPolicies = [
    ...Object.entries(minAllowed).map(([containerName, least]) => ({ containerName, minAllowed: least })),
    { containerName: "*", mode: "Off" },
  ];
  // Older VPA CRDs refuse `InPlaceOrRecreate`.
  const updatePolicy = { updateMode: "Recreate" };
  return {
    ...VPA,
    metadata,
    spec: { targetRef: target(deployment), updatePolicy, resourcePolicy: { containerPolicies } },
  };
}

/** `utilization` is the target in percent, by resource. A resource with a target of zero is left out. */
export function horizontalAutoscaler(
  metadata: ObjectMeta,
  deployment: string,
  { utilization, ...replicas }: { minReplicas: number; maxReplicas: number; utilization: Record<string, number> },
): Manifest<V2HorizontalPodAutoscaler> {
  const metrics = Object.entries(utilization)
    .filter(([, percent]) => percent > 0)
    .map(([name, averageUtilization]) => ({
      type: "Resource",
      resource: { name, target: { type: "Utilization", averageUtilization } },
    }));
  const spec = { scaleTargetRef: target(deployment), ...replicas, metrics };
  return { apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler", metadata, spec };
}
