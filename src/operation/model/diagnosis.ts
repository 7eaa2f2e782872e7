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

/** The probes of each link, by the link's name. */
export type Links = Record<string, Probe[]>;

/** What the checks of the control plane have found out about the garden. Each question is asked only once. */
export interface ExaminedGarden {
  cluster: ClusterName;
  servesApi(): Promise<boolean>;
  /** Whether Gardener's controller manager runs. */
  hasControllerManager(): Promise<boolean>;
}

export interface WantedEvidence {
  objects: ClusterRef[];
  lists: { cluster: ClusterName; query: ListQuery }[];
}

export interface DiagnosisRules {
  /** Where the component keeps its state. This does not depend on the imports. */
  home: Home;
  /**
   * How to find each cluster. Gives undefined if the installation has no such cluster, and throws if it cannot be
   * reached.
   */
  routes: Record<ClusterName, (runtime: Cluster, inventory: readonly ClusterRef[]) => Promise<Route | undefined>>;
  /** The links to check, by name. Each link comes after the links that it depends on. */
  examine(examination: Examination): { links: Links; garden: ExaminedGarden };
  /** What a bundle holds apart from the inventory. Pods come with their logs. */
  evidence(clusters: readonly ClusterName[]): WantedEvidence;
}

/** What a later part of a landscape adds to the diagnosis of the control plane. */
export interface PartDiagnosis {
  links(examination: Examination, garden: ExaminedGarden): Links;
  /** Further lists for a bundle. `garden` is the name of the garden among the `clusters`. */
  lists(clusters: readonly ClusterName[], garden: ClusterName): WantedEvidence["lists"];
}
