import type { ClusterAccess } from "../../imports/kubeconfig/index.ts";
import { credentialsOf } from "../../imports/kubeconfig/local-access.ts";
import type { Component, DeployedCluster, Home } from "../model/component.ts";
import type { ClusterName } from "../model/plan.ts";
import type { RunInput } from "./connections.ts";

interface Place {
  home: Home;
  /** With `runtime` first. */
  clusters: Record<ClusterName, ClusterAccess>;
  forwarded?: Record<ClusterName, DeployedCluster>;
  secrets?: readonly string[];
}

/** The input for a session that has no imports. Such a session can read the clusters, but cannot observe or decide. */
export function bareInput(component: Component, { home, clusters, forwarded = {}, secrets = [] }: Place): RunInput {
  return {
    format: { ...component, home: () => home, deploys: () => forwarded },
    settings: undefined,
    clusters,
    warnings: [],
    locate: () => ({}),
    secrets: [...secrets, ...Object.values(clusters).flatMap(credentialsOf)],
    unfilled: [],
  };
}
