// What the ClusterOperator shows in each state: the work of OpenShift's ClusterOperatorStatusClient.
import { condition, mergeConditions } from "../../../operation/index.ts";
import type { Condition, Desired, LiveObjects, Ownership } from "../../../operation/index.ts";
import { NAME, OPERATOR_NAMESPACE } from "../names.ts";
import { clusterOperatorRef, reportedVersion } from "../observe/cluster-operator.ts";
import type { ClusterOperator, OperatorStatus } from "../observe/cluster-operator.ts";
import type { Settings } from "../settings/index.ts";

// The condition reasons of OpenShift's API. As in OpenShift, no condition uses the last two.
export const ReasonAsExpected = "AsExpected";
export const ReasonSyncing = "SyncingResources";
export const ReasonSyncFailed = "SyncingFailed";
export const ReasonInitializing = "Initializing";
export const ReasonPlatformTechPreview = "PlatformTechPreview";

/**
 * The steps that have their own conditions, each with the prefix of its condition types. The repeated word `Controller`
 * is OpenShift's spelling.
 */
const steps = { cloudConfig: "CloudConfigController", trustBundle: "TrustedCABundleControllerController" };
export type Step = keyof typeof steps;

const MAX_MESSAGE_LENGTH = 4000;

/** The observed ClusterOperator, and the settings that its status reports. */
export interface OperatorContext extends ClusterOperator, Pick<Settings, "cluster" | "namespace" | "releaseVersion"> {
  now: Date;
}

/** The ClusterOperator with these fields, or nothing if the cluster does not serve that kind. */
export function operatorObject(
  { cluster, served }: OperatorContext,
  ownership: Ownership,
  fields: object = { spec: {} },
): Desired[] {
  const { name, ...type } = clusterOperatorRef;
  return served ? [{ cluster, object: { ...type, metadata: { name }, ...fields }, ownership }] : [];
}

/** Merges our status into the latest status that the run has seen, so that other controllers' conditions stay. */
export function statusObject(operator: OperatorContext, wanted: OperatorStatus, live?: LiveObjects): Desired[] {
  const { conditions = [], versions } = wanted;
  const latest = live?.get<{ status?: OperatorStatus }>(operator.cluster, clusterOperatorRef) ?? operator.live;
  const before = latest?.status?.conditions?.filter(({ type }) => !versions || type !== "CloudControllerOwner");
  const relatedObjects = [
    { group: "", resource: "namespaces", name: OPERATOR_NAMESPACE },
    { group: "config.openshift.io", resource: "clusteroperators", name: NAME },
    { group: "", resource: "namespaces", name: operator.namespace },
  ];
  const merged = mergeConditions(before, conditions, operator.now);
  const status = { conditions: merged, ...(versions && { versions }), relatedObjects };
  return operatorObject(operator, "status", { status });
}

export function progressing(operator: OperatorContext): OperatorStatus {
  const { releaseVersion } = operator;
  const reason = reportedVersion(operator) === releaseVersion ? ReasonAsExpected : ReasonSyncing;
  return { conditions: [condition("Progressing", true, reason, `Rolling out ${releaseVersion}`), ...healthy()] };
}

export function available({ releaseVersion }: OperatorContext): OperatorStatus {
  return {
    conditions: [
      condition("Available", true, ReasonAsExpected, `Release ${releaseVersion} is in place`),
      condition("Progressing", false, ReasonAsExpected),
      condition("Degraded", false, ReasonAsExpected),
      ...healthy(),
    ],
    versions: [{ name: "operator", version: releaseVersion }],
  };
}

export function degraded(cause: string, failed: readonly Step[]): OperatorStatus {
  const message = cause.slice(0, MAX_MESSAGE_LENGTH);
  return {
    conditions: [
      condition("Degraded", true, ReasonSyncFailed, message),
      condition("Upgradeable", false, ReasonAsExpected),
      ...failed.flatMap((step) => [
        condition(`${steps[step]}Available`, false, ReasonSyncFailed, message),
        condition(`${steps[step]}Degraded`, true, ReasonSyncFailed, message),
      ]),
    ],
  };
}

function healthy(): Condition[] {
  const ofSteps = Object.values(steps).flatMap((step) => [
    condition(`${step}Available`, true, ReasonAsExpected),
    condition(`${step}Degraded`, false, ReasonAsExpected),
  ]);
  return [condition("Upgradeable", true, ReasonAsExpected), ...ofSteps];
}
