import type { V1Deployment } from "@kubernetes/client-node";
import { messageOf } from "../../../kube/errors.ts";
import type { ClusterReader } from "../../../kube/reader.ts";
import type { ObserveContext } from "../../../operation/component.ts";
import type { Desired } from "../../../operation/plan.ts";
import { condition, mergeConditions } from "../../../operation/interface/conditions.ts";
import { refIn } from "../names.ts";
import type { Settings } from "../settings.ts";
import type { State } from "../state.ts";
import { ROLLOUT_COMPLETE, availability, statusUpdate, type ControlPlaneComponent } from "./status.ts";

const MAX_MESSAGE_LENGTH = 4096;

class MissingDependency extends Error {}

/** The operator's one dependency. */
export async function requireAnswer(hosted: ClusterReader): Promise<void> {
  await hosted.version().catch((cause: unknown) => {
    if (cause instanceof Error && cause.name === "DeadlineError") throw cause;
    throw new MissingDependency(`The operator needs its hosted API server. ${messageOf(cause)}`, { cause });
  });
}

/**
 * Bad input and refusals write nothing, and a missed deadline has left `WaitingForRolloutComplete` already.
 * Any other failure goes into the ControlPlaneComponent, if it is ours.
 */
export async function describeFailure(
  { namespace, block }: Settings,
  { runtime, state, now }: ObserveContext<State>,
  error: Error,
): Promise<Desired[]> {
  const kind = "kind" in error ? error.kind : undefined;
  if (kind !== "failed" || state?.hostedControlPlane !== block.hostedControlPlane.name) return [];
  const [component, deployment] = await Promise.all([
    runtime.get<ControlPlaneComponent>(refIn(namespace, "controlPlaneComponent")),
    runtime.get<V1Deployment>(refIn(namespace, "deployment")),
  ]);
  if (!component) return [];
  const reason = error.cause instanceof MissingDependency ? "WaitingForDependencies" : "ReconciliationError";
  const failed = condition(ROLLOUT_COMPLETE, false, reason, error.message.slice(0, MAX_MESSAGE_LENGTH));
  const conditions = mergeConditions(component.status?.conditions, [availability(deployment), failed], now);
  return [statusUpdate(namespace, { conditions })];
}
