import { gardener, type Settings } from "../components/gardener/index.ts";
import { firstInput, type Parts } from "../operation/parts/list.ts";
import { changesOf, type PartReconciled } from "../operation/parts/writing.ts";
import type { Component } from "../operation/model/component.ts";
import { Failure, PartsFailure, type PartResult } from "../operation/model/failure.ts";
import type { Change, ClusterRef } from "../operation/model/plan.ts";
import type { ObjectChange, Progress } from "./api.ts";

const RUNTIME_KINDS = /^(Deployment|Service|Secret|ConfigMap|PodDisruptionBudget|\w+PodAutoscaler)$/;

type Result = PartResult<Pick<PartReconciled, "changes" | "unapplied" | "exports">>;

/**
 * Whether an object counts as a runtime object. With a single cluster, that depends on where it would be with a virtual
 * garden.
 */
function isRuntime({ cluster, ref }: ClusterRef, virtual: boolean): boolean {
  if (virtual) return cluster === "runtime";
  return RUNTIME_KINDS.test(ref.kind) && ref.namespace === "garden" && ref.name.startsWith("gardener-");
}

function objectChange(
  component: Component,
  { cluster, ref: { apiVersion, kind, namespace, name }, outcome }: Change,
): ObjectChange {
  const second = component === gardener ? "virtualGarden" : "hosted";
  const shown = cluster === "second" ? second : cluster;
  return {
    cluster: shown as ObjectChange["cluster"],
    apiVersion,
    kind,
    ...(namespace ? { namespace } : {}),
    name,
    outcome,
  };
}

/** How far each part got before this error. */
export function resultsIn(error: unknown): readonly Result[] {
  if (error instanceof PartsFailure) return (error as PartsFailure<PartReconciled>).results;
  return error instanceof Failure ? [{ name: error.component.name, component: error.component, error }] : [];
}

/** For components other than Gardener, `applicationDeployed` and `runtimeDeployed` both cover all objects. */
export function progressOf(parts: Parts, results: readonly Result[]): Progress {
  const { format, settings } = firstInput(parts);
  const first = results.find(({ component }) => component === format);
  // Undefined if the run ended before it knew its objects.
  const { unapplied } =
    (first && ("value" in first ? first.value : first.error instanceof Failure && first.error)) || {};
  const isDone = (inRuntime: boolean): boolean =>
    unapplied?.every(
      (object) => format === gardener && isRuntime(object, (settings as Settings).garden === "second") !== inRuntime,
    ) ?? false;
  return {
    applicationDeployed: isDone(false),
    runtimeDeployed: isDone(true),
    changes: results.flatMap((result) => changesOf(result).map((change) => objectChange(result.component, change))),
  };
}
