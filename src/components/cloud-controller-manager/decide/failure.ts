import { InputError } from "../../../imports/index.ts";
import type { Desired, ObserveContext } from "../../../operation/index.ts";
import { readClusterOperator } from "../observe/cluster-operator.ts";
import { hasUpstreamOperator } from "../observe/guards.ts";
import { targetCluster } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import type { State } from "../state.ts";
import { degraded, operatorObject, statusObject, type Step } from "./status.ts";

/** By field of the imports: the step that fails if the field, or the object that is read in its place, is invalid. */
const stepOfField: Record<string, Step> = {
  cloudConfig: "cloudConfig",
  serviceNetwork: "cloudConfig",
  systemTrustBundle: "trustBundle",
};

/**
 * Marks the ClusterOperator as Degraded after any failure, also after bad input. Writes nothing if OpenShift's own
 * operator manages the ClusterOperator.
 */
export async function describeFailure(
  settings: Settings,
  context: ObserveContext<State>,
  error: Error,
): Promise<Desired[]> {
  const cluster = targetCluster(settings, context);
  const [foreign, clusterOperator] = await Promise.all([hasUpstreamOperator(cluster), readClusterOperator(cluster)]);
  if (foreign) return [];
  const findings = error.cause instanceof InputError ? error.cause.findings : [];
  const failed = findings.flatMap(({ path }) => stepOfField[String(path[1])] ?? []);
  const operator = { ...settings, ...clusterOperator, now: context.now };
  return [...operatorObject(operator, "created"), ...statusObject(operator, degraded(error.message, failed))];
}
