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
  /** What is `degraded` still serves. What is `unknown` could not be asked, as for want of a right. */
  state: "ok" | "degraded" | "broken" | "unknown";
  detail: string;
  /** The lines of a container's log that hold the cause. */
  log?: string[];
  remedy?: string;
}

/** Gives undefined if a fault that another probe names keeps it from telling. An error makes it `unknown`. */
export type Probe = () => Promise<Verdict[] | undefined>;

export interface Examination {
  /** By the runtime cluster's clock. */
  now: Date;
  /** All that the installation has, whether or not they answer. */
  clusters: readonly ClusterName[];
  /** Each request is made once. A probe that asks for a cluster that is away ends there. */
  cluster(name: ClusterName): Cluster;
  /** Whether a cluster answers. Undefined for one that the installation does not have. */
  answerOf(name: ClusterName): Verdict | undefined;
  /** Whether the stored inventory holds it, so that it should exist. */
  isListed(ref: ObjectRef): boolean;
  /** Its expired credentials first, and then its pods. */
  checkWorkload(target: ClusterRef): Promise<Verdict[]>;
}

/** How to reach a cluster for which the user gave no kubeconfig. */
export type Route = { forward: DeployedCluster; token?: string } | { direct: ClusterAccess };

export interface DiagnosisRules {
  /** Where it is, whatever the imports say. */
  home: Home;
  /** By cluster. Gives undefined if the installation has no such cluster, and throws if there is no way to it. */
  routes: Record<ClusterName, (runtime: Cluster, inventory: readonly ClusterRef[]) => Promise<Route | undefined>>;
  /** The links by name, each after those that it depends on. */
  chain(examination: Examination): Record<string, Probe[]>;
  /** For a bundle, beside the inventory. The pods among them come with their logs. */
  evidence(clusters: readonly ClusterName[]): {
    objects: ClusterRef[];
    lists: { cluster: ClusterName; query: ListQuery }[];
  };
}
