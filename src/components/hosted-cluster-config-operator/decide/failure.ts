import type { V1Deployment } from "@kubernetes/client-node";
import { condition, mergeConditions, type Desired, type ObserveContext } from "../../../operation/index.ts";
import { refIn } from "../names.ts";
import { MissingDependency } from "../observe/guards.ts";
import { type ControlPlaneComponent } from "../observe/hosted-control-plane.ts";
import type { Settings } from "../settings.ts";
import type { State } from "../state.ts";
import { ROLLOUT_COMPLETE, availability, statusUpdate } from "./status.ts";

const MAX_MESSAGE_LENGTH = 4096;

/**
 * Records a failure in the ControlPlaneComponent, if that belongs to this installation. Bad input and refusals write
 * nothing. After a missed deadline, the status already says `WaitingForRolloutComplete`.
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
