import type { V1Pod } from "@kubernetes/client-node";
import { Cluster } from "../../kube/cluster.ts";
import { forwardedConnection, type PodServer } from "../../kube/connection/forwarded.ts";
import { EmptyConnection } from "../../kube/connection/empty.ts";
import { Connection } from "../../kube/connection/index.ts";
import { stateClusterOf } from "../../imports/clusters.ts";
import type { ClusterAccess } from "../../imports/kubeconfig/index.ts";
import type { LoadedInput } from "../../imports/load.ts";
import type { Live } from "../../kube/objects.ts";
import { isServing } from "../../kube/workloads/pods.ts";
import type { LaterParts } from "../model/later-parts.ts";
import { labelOf } from "../model/clusters.ts";
import type { Component, DeployedCluster } from "../model/component.ts";
import type { ClusterName } from "../model/plan.ts";
import { Refusal } from "../model/refusal.ts";

export interface RunInput extends LoadedInput<Component> {
  /** The codes of the losses that the user allows. */
  confirm?: readonly string[];
  /** For a component that can be a later part of a landscape: whether it runs from a file of its own. */
  standalone?: boolean;
  /** Set for the control plane, even if the imports have no later part. */
  laterParts?: LaterParts;
  /** Clusters that another part deploys, with the cluster that they run in. */
  forwarded?: Record<ClusterName, { host: ClusterAccess; deployed: DeployedCluster }>;
  /** Clusters that are never contacted, and are treated as empty. */
  empty?: readonly ClusterName[];
  /** Earlier parts have not yet made the changes that this part builds on. */
  forecast?: boolean;
  /** One of those parts is the control plane, which will then have the version of the imports. */
  followsFoundation?: boolean;
  /** Clusters whose API server an earlier part is about to change, so that it may then answer differently. */
  changingServers?: readonly ClusterName[];
}

export type Connections = ReadonlyMap<ClusterName, Connection>;

/** A generous limit: the request that needs the connection has its own, shorter deadline. */
const LOCATING_MS = 60_000;

function connectionToPods(host: Connection, label: string, deployed: DeployedCluster, close?: () => void): Connection {
  const { namespace, podSelector: labelSelector, port, serverName } = deployed;
  const locate = async (signal: AbortSignal): Promise<PodServer> => {
    const runtime = new Cluster(host, { label, signal, timeoutMs: LOCATING_MS });
    const pods = await runtime.list<V1Pod>({ apiVersion: "v1", kind: "Pod", namespace, labelSelector });
    const born = ({ metadata }: Live<V1Pod>): number => Date.parse(metadata.creationTimestamp ?? "");
    // The newest pod is the last that a roll-out replaces.
    const [newest] = (pods ?? []).filter(isServing).sort((a, b) => born(b) - born(a));
    if (!newest) throw new Error("none of its pods is ready");
    const credentials = await deployed.credentials(runtime, host.clock.now());
    return { namespace, pod: newest.metadata.name, port, serverName, ...credentials };
  };
  return forwardedConnection(host, { label }, { serverName, locate, close });
}

export function connectionTo(input: RunInput, connections: Connections, name: ClusterName): Connection {
  const connection = connections.get(name);
  if (connection) return connection;
  throw new Refusal(
    `This installation has objects in a ${labelOf(input, name)}, and the imports name none. Give its Target again.`,
  );
}

function connectionOf({ empty, forwarded }: RunInput, name: ClusterName, access: ClusterAccess): Connection {
  if (empty?.includes(name)) return new EmptyConnection(access);
  const way = forwarded?.[name];
  if (!way) return new Connection(access);
  const host = new Connection(way.host);
  return connectionToPods(host, "runtime cluster", way.deployed, () => host.close());
}

/** One connection for each cluster that the imports use, with the state's cluster first. */
export function connect(input: RunInput): Connections {
  const connections = new Map(
    Object.entries(input.clusters).map(([name, access]) => [name, connectionOf(input, name, access)]),
  );
  const host = connectionTo(input, connections, stateClusterOf(input.format));
  for (const [name, deployed] of Object.entries(input.format.deploys?.(input.settings) ?? {})) {
    connections.set(name, connectionToPods(host, labelOf(input, stateClusterOf(input.format)), deployed));
  }
  return connections;
}
