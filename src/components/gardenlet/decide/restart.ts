// A gardenlet reads its kubeconfig and the Seed's credentials, and writes its Seed, only when it starts.
import { digestOf } from "../../../kube/index.ts";
import { when } from "../../../manifests/index.ts";
import { workload } from "../objects/workload.ts";
import type { Observed } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenletState } from "../state.ts";
import type { AccessStep } from "./access.ts";

/** Changes whenever the gardenlet gets new pods. */
export function rolloutOf(settings: Settings, state: Pick<GardenletState, "secrets" | "restarts">): string {
  const { files, deployment } = workload(settings, state);
  return digestOf([files, deployment.spec?.template]);
}

/** Whether the gardenlet has started with other credentials than the Seed will have, whoever changed them. */
function hasNewCredentials({ state, checksums: { live, desired } }: Observed): boolean {
  const before = state?.credentials ?? live;
  return before !== undefined && desired !== undefined && before !== desired;
}

/** Whether the garden has been restored to a time before the gardenlet's last roll-out, so that its Seed is outdated. */
function isGardenBehind({ state, marker, seed, forecast }: Observed, desired: string): boolean {
  if (state?.rollout === undefined || forecast) return false;
  if (!marker) return !seed;
  // An interrupted run has left the desired value.
  return marker.rollout !== state.rollout && marker.rollout !== desired;
}

/** The new value of the state's `restarts`, and a sentence for each reason that the access step does not explain. */
export function decideRestart(
  settings: Settings,
  observed: Observed,
  step: AccessStep,
): { restarts: number; reasons: string[] } {
  const { state, deployment, secrets } = observed;
  const restarts =
    state?.restarts ?? Number(deployment?.spec?.template.metadata?.annotations?.["groundwork/restarts"] ?? 0);
  if (!deployment) return { restarts, reasons: [] };
  const isBehind = isGardenBehind(observed, rolloutOf(settings, { secrets, restarts }));
  const reasons = [
    ...when(hasNewCredentials(observed), "its backup or DNS credentials have changed"),
    ...when(isBehind, "the garden does not have its current Seed"),
  ].map((reason) => `Restart the gardenlet of ${settings.seed}: ${reason}.`);
  const kubeconfigChanges = step.action === "redirect" || (step.action === "bootstrap" && step.fresh);
  return { restarts: restarts + (kubeconfigChanges || reasons.length > 0 ? 1 : 0), reasons };
}
