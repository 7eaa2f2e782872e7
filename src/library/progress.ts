import type { Change, ClusterRef } from "../operation/plan.ts";
import type { ObjectChange, Progress } from "./api.ts";

const RUNTIME_KINDS = /^(Deployment|Service|Secret|ConfigMap|PodDisruptionBudget|\w+PodAutoscaler)$/;

/** In a single cluster, the halves are told apart by where each object would be with a virtual garden. */
function isRuntime({ cluster, ref }: ClusterRef, virtual: boolean): boolean {
  if (virtual) return cluster === "runtime";
  return RUNTIME_KINDS.test(ref.kind) && ref.namespace === "garden" && ref.name.startsWith("gardener-");
}

export function objectChanges(changes: readonly Change[]): ObjectChange[] {
  return changes.map(({ cluster, ref: { apiVersion, kind, namespace, name }, outcome }) => ({
    cluster: cluster === "runtime" ? "runtime" : "virtualGarden",
    apiVersion,
    kind,
    ...(namespace ? { namespace } : {}),
    name,
    outcome,
  }));
}

/** `unapplied` is undefined if the run ended before it knew its objects. */
export function progressOf(
  run: { changes: readonly Change[]; unapplied: readonly ClusterRef[] | undefined },
  virtual: boolean,
): Progress {
  return {
    applicationDeployed: run.unapplied?.every((object) => isRuntime(object, virtual)) ?? false,
    runtimeDeployed: run.unapplied?.every((object) => !isRuntime(object, virtual)) ?? false,
    changes: objectChanges(run.changes),
  };
}
