import type { PodServer } from "./connection/forwarded.ts";
import type { Call } from "./connection/request.ts";
import type { KubeObject, Live, ObjectRef } from "./objects.ts";

export interface ListQuery {
  apiVersion: string;
  kind: string;
  /** Absent for a cluster-scoped kind, or for all namespaces. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** Stop after this many objects. */
  limit?: number;
  /** Leave out everything but `metadata`. */
  metadataOnly?: boolean;
  /** The run can do without it: a refusal is thrown, and is no missing permission. */
  optional?: boolean;
}

export interface ServerVersion {
  major: number;
  minor: number;
  gitVersion: string;
}

/** One attempt at a call whose answer is JSON. */
export type PodCall = <T>(call: Call, timeoutMs?: number) => Promise<T>;

/** Read-only access to one cluster. */
export interface ClusterReader {
  /** How messages name the cluster, such as "virtual garden". */
  readonly label: string;
  readonly server: string;
  /** The PEM bundle that the kubeconfig trusts; absent for the system's roots or no verification. */
  readonly certificateAuthority: string | undefined;
  /** The name that the kubeconfig expects in the server's certificate, where it differs from the host. */
  readonly tlsServerName?: string;
  /** It is not asked, and is taken to hold nothing. */
  readonly isEmpty?: boolean;
  version(): Promise<ServerVersion>;
  /** Undefined when the object or its kind does not exist. Every other failure is thrown. */
  get<Model = Record<string, unknown>>(ref: ObjectRef): Promise<Live<Model> | undefined>;
  /** Undefined when the kind is not served, which is not the same as "none exist". */
  list<Model = Record<string, unknown>>(query: ListQuery): Promise<Live<Model>[] | undefined>;
  /** Asks for this one group version, never for full discovery. */
  serves(apiVersion: string, kind: string): Promise<boolean>;
  /** Whether the API server authenticates this bearer token. */
  acceptsToken(token: string): Promise<boolean>;
  /** What the server would say against writing this whole object. Nothing if it would take it, or we may not ask. */
  objectionTo(object: KubeObject, live: Live<object> | undefined): Promise<string | undefined>;
  /** Lends `work` a port-forward to a server in one pod. */
  withPod<T>(server: PodServer, work: (call: PodCall) => Promise<T>): Promise<T>;
}
