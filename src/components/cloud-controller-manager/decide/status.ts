import type { KubeObject, Live, ObjectRef } from "../../../kube/objects.ts";
import type { ClusterReader } from "../../../kube/reader.ts";
import type { ClusterName, Desired, LiveObjects } from "../../../operation/plan.ts";
import { condition, mergeConditions, type Condition } from "../../../operation/interface/conditions.ts";
import { NAME, OPERATOR_NAMESPACE } from "../names.ts";

export const ReasonAsExpected = "AsExpected";
export const ReasonSyncing = "SyncingResources";
export const ReasonSyncFailed = "SyncingFailed";
export const ReasonInitializing = "Initializing";
export const ReasonPlatformTechPreview = "PlatformTechPreview";

/** The reasons of OpenShift's API. As there, no state has the last two. */
export type Reason =
  | typeof ReasonAsExpected
  | typeof ReasonSyncing
  | typeof ReasonSyncFailed
  | typeof ReasonInitializing
  | typeof ReasonPlatformTechPreview;

/** The steps that have conditions of their own, by the start of their types. The doubled word is OpenShift's. */
const steps = { cloudConfig: "CloudConfigController", trustBundle: "TrustedCABundleControllerController" };
export type Step = keyof typeof steps;

const longestMessage = 4000;

export const clusterOperatorRef: ObjectRef = {
  apiVersion: "config.openshift.io/v1",
  kind: "ClusterOperator",
  name: NAME,
};

export interface ClusterOperatorStatus {
  conditions?: Condition[];
  versions?: { name: string; version: string }[];
}

export interface ClusterOperatorLookup {
  served: boolean;
  live: Live<{ status?: ClusterOperatorStatus }> | undefined;
}

export async function readClusterOperator(cluster: ClusterReader): Promise<ClusterOperatorLookup> {
  const live = await cluster.get<{ status?: ClusterOperatorStatus }>(clusterOperatorRef);
  return {
    live,
    served: live !== undefined || (await cluster.serves(clusterOperatorRef.apiVersion, clusterOperatorRef.kind)),
  };
}

export interface StatusSubject {
  cluster: ClusterName;
  namespace: string;
  releaseVersion: string;
}

/** Says what the ClusterOperator should show in each state. Where its kind is not served, nothing is written. */
export class ClusterOperatorStatusClient {
  private readonly subject: StatusSubject;
  private readonly lookup: ClusterOperatorLookup;
  private readonly now: Date;

  constructor(subject: StatusSubject, lookup: ClusterOperatorLookup, now: Date) {
    this.subject = subject;
    this.lookup = lookup;
    this.now = now;
  }

  /** The ClusterOperator itself, without its status. */
  object(ownership: "owned" | "created"): Desired[] {
    return this.desired({ spec: {} }, ownership);
  }

  /** Writes the status over the latest that the run has seen, so that the conditions of others stay. */
  write({ conditions = [], versions }: ClusterOperatorStatus, live?: LiveObjects): Desired[] {
    const latest =
      live?.get<{ status?: ClusterOperatorStatus }>(this.subject.cluster, clusterOperatorRef) ?? this.lookup.live;
    const before = latest?.status?.conditions?.filter(({ type }) => !versions || type !== "CloudControllerOwner");
    const relatedObjects = [
      { group: "", resource: "namespaces", name: OPERATOR_NAMESPACE },
      { group: "config.openshift.io", resource: "clusteroperators", name: NAME },
      { group: "", resource: "namespaces", name: this.subject.namespace },
    ];
    const status = {
      conditions: mergeConditions(before, conditions, this.now),
      ...(versions && { versions }),
      relatedObjects,
    };
    return this.desired({ status }, "status");
  }

  progressing(): ClusterOperatorStatus {
    const { releaseVersion } = this.subject;
    const reported = this.lookup.live?.status?.versions?.find(({ name }) => name === "operator")?.version;
    const reason = reported === releaseVersion ? ReasonAsExpected : ReasonSyncing;
    return {
      conditions: [
        holds("Progressing", true, reason, `Rolling out ${releaseVersion}`),
        holds("Upgradeable", true),
        ...healthySteps(),
      ],
    };
  }

  available(): ClusterOperatorStatus {
    const { releaseVersion } = this.subject;
    return {
      conditions: [
        holds("Available", true, ReasonAsExpected, `Release ${releaseVersion} is in place`),
        holds("Progressing", false),
        holds("Degraded", false),
        holds("Upgradeable", true),
        ...healthySteps(),
      ],
      versions: [{ name: "operator", version: releaseVersion }],
    };
  }

  degraded(cause: string, failed: readonly Step[]): ClusterOperatorStatus {
    const message = cause.slice(0, longestMessage);
    return {
      conditions: [
        holds("Degraded", true, ReasonSyncFailed, message),
        holds("Upgradeable", false),
        ...failed.flatMap((step) => [
          holds(`${steps[step]}Available`, false, ReasonSyncFailed, message),
          holds(`${steps[step]}Degraded`, true, ReasonSyncFailed, message),
        ]),
      ],
    };
  }

  private desired(fields: object, ownership: Desired["ownership"]): Desired[] {
    const { apiVersion, kind, name } = clusterOperatorRef;
    const object: KubeObject = { apiVersion, kind, metadata: { name }, ...fields };
    return this.lookup.served ? [{ cluster: this.subject.cluster, object, ownership }] : [];
  }
}

function holds(type: string, status: boolean, reason: Reason = ReasonAsExpected, message?: string): Condition {
  return condition(type, status, reason, message);
}

function healthySteps(): Condition[] {
  return Object.values(steps).flatMap((step) => [holds(`${step}Available`, true), holds(`${step}Degraded`, false)]);
}
