import { InputError } from "../../../imports/index.ts";
import type { Desired, ObserveContext } from "../../../operation/index.ts";
import { degraded, operatorObject, statusObject, type Step } from "./status.ts";
import { readClusterOperator } from "../observe/cluster-operator.ts";
import { hasUpstreamOperator } from "../observe/guards.ts";
import { targetCluster } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import type { State } from "../state.ts";

/** The step that a fault in each field of the imports, or in the object read in its place, stops. */
const stepOfField: Record<string, Step> = {
  cloudConfig: "cloudConfig",
  serviceNetwork: "cloudConfig",
  systemTrustBundle: "trustBundle",
};

/** Any failure degrades the ClusterOperator, bad input included, unless that object is not ours to write. */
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
