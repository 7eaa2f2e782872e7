import type { V1Pod } from "@kubernetes/client-node";
import type { Cluster, Page } from "../../kube/cluster.ts";
import type { ServerClock } from "../../kube/connection/clock.ts";
import type { RequestSettings } from "../../kube/connection/request.ts";
import type { Live } from "../../kube/objects.ts";
import type { ClusterReader, ListQuery } from "../../kube/reader.ts";
import { outputOf, type Output } from "../../kube/workloads/logs.ts";

/** A request that the API server answers without storing anything. */
export interface Question {
  /** Completes "cannot …". */
  what: string;
  path: string;
  /** A review or a TokenRequest. Without it, the request is a GET. */
  body?: { apiVersion: string; kind: `${string}Review` | "TokenRequest"; spec?: object };
}

/** A task's view of one cluster. Every read is a fresh one, and nothing here writes. */
export interface TaskReader extends ClusterReader {
  readonly settings: Pick<RequestSettings, "signal" | "timeoutMs">;
  readonly clock: ServerClock;
  page<Model = Record<string, unknown>>(query: ListQuery, from?: string): Promise<Page<Model>>;
  /** Gives the answer's JSON. */
  ask<T>(question: Question): Promise<T>;
  /** What a container printed in its last attempt that has ended, or else in its present one. */
  outputOf(pod: Live<V1Pod>, container: string): Promise<Output>;
}

export function taskReader(cluster: Cluster): TaskReader {
  return {
    label: cluster.label,
    server: cluster.server,
    isEmpty: cluster.isEmpty,
    tlsServerName: cluster.tlsServerName,
    settings: cluster.settings,
    clock: cluster.clock,
    get certificateAuthority() {
      return cluster.certificateAuthority;
    },
    version: () => cluster.version(),
    get: (ref) => cluster.get(ref),
    list: (query) => cluster.list(query),
    page: (query, from) => cluster.page(query, from),
    serves: (apiVersion, kind) => cluster.serves(apiVersion, kind),
    resourceOf: (type) => cluster.resourceOf(type),
    acceptsToken: (token) => cluster.acceptsToken(token),
    dryRunError: (object, live) => cluster.dryRunError(object, live),
    withPod: (server, work) => cluster.withPod(server, work),
    ask: (question) => cluster.call({ ...question, method: question.body ? "POST" : "GET" }),
    outputOf: (pod, container) => outputOf(cluster, pod, container),
  };
}
