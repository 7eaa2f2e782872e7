// What a component tells `diagnose`, and what it is given.
import type { ClusterAccess } from "../../imports/kubeconfig/index.ts";
import type { Cluster } from "../../kube/cluster.ts";
import type { ObjectRef } from "../../kube/objects.ts";
import type { ListQuery } from "../../kube/reader.ts";
import type { DeployedCluster, Home } from "./places.ts";
import type { ClusterName, ClusterRef } from "./plan.ts";

export interface Verdict {
  /** Such as `Deployment/garden/gardener-apiserver`. */
  subject: string;
  /**
   * `degraded`: it has a fault but still serves. `unknown`: it could not be checked, for example because a right is
   * missing.
   */
  state: "ok" | "degraded" | "broken" | "unknown";
  detail: string;
  /** The lines of a container's log that hold the cause. */
  log?: string[];
  remedy?: string;
}

/**
 * Gives undefined if it cannot judge because of a fault that another probe reports. If it throws, the verdict is
 * `unknown`.
 */
export type Probe = () => Promise<Verdict[] | undefined>;

export interface Examination {
  /** By the runtime cluster's clock. */
  now: Date;
  /** All clusters of the installation, whether or not they answer. */
  clusters: readonly ClusterName[];
  /** Requests are not retried. If the cluster does not answer, this call ends the probe without a verdict. */
  cluster(name: ClusterName): Cluster;
  /** Whether a cluster answers. Undefined for one that the installation does not have. */
  answerOf(name: ClusterName): Verdict | undefined;
  /** Whether the stored inventory lists the object, which means that it should exist. */
  isListed(ref: ObjectRef): boolean;
  /** Checks the workload's credentials for expiry, and then its pods. */
  checkWorkload(target: ClusterRef): Promise<Verdict[]>;
}

/** How to reach a cluster for which the user gave no kubeconfig. */
export type Route = { forward: DeployedCluster; token?: string } | { direct: ClusterAccess };

export interface DiagnosisRules {
  /** Where the component keeps its state. This does not depend on the imports. */
  home: Home;
  /**
   * How to find each cluster. Gives undefined if the installation has no such cluster, and throws if it cannot be
   * reached.
   */
  routes: Record<ClusterName, (runtime: Cluster, inventory: readonly ClusterRef[]) => Promise<Route | undefined>>;
  /** The links to check, by name. Each link comes after the links that it depends on. */
  chain(examination: Examination): Record<string, Probe[]>;
  /** What a bundle holds apart from the inventory. Pods come with their logs. */
  evidence(clusters: readonly ClusterName[]): {
    objects: ClusterRef[];
    lists: { cluster: ClusterName; query: ListQuery }[];
  };
}
