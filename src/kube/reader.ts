import type { PodServer } from "./connection/forwarded.ts";
import type { Call } from "./connection/request.ts";
import type { ObjectType, Resource } from "./kinds.ts";
import type { KubeObject, Live, ObjectRef } from "./objects.ts";

export interface ListQuery {
  apiVersion: string;
  kind: string;
  /** Absent for a cluster-scoped kind, or for all namespaces. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** Stop after this many objects. The result may be incomplete, so `groundwork watch` does not follow it. */
  limit?: number;
  /** If false, `groundwork watch` does not follow this list. Use it for objects that change often. Default: true. */
  watch?: boolean;
  /** Leave out everything but `metadata`. */
  metadataOnly?: boolean;
  /** The run can work without this list. A 403 is thrown to the caller, and is not reported as a missing permission. */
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
  /** The PEM bundle that the kubeconfig trusts. Absent if it uses the system's roots, or skips verification. */
  readonly certificateAuthority: string | undefined;
  /** The name that the kubeconfig expects in the server's certificate, where it differs from the host. */
  readonly tlsServerName?: string;
  /** True for a cluster that is never contacted and is assumed to be empty. */
  readonly isEmpty?: boolean;
  version(): Promise<ServerVersion>;
  /** Undefined when the object or its kind does not exist. Every other failure is thrown. */
  get<Model = Record<string, unknown>>(ref: ObjectRef): Promise<Live<Model> | undefined>;
  /** Undefined when the kind is not served, which is not the same as "none exist". */
  list<Model = Record<string, unknown>>(query: ListQuery): Promise<Live<Model>[] | undefined>;
  /** Whether the server serves the kind. It looks up only this group version, and never runs a full discovery. */
  serves(apiVersion: string, kind: string): Promise<boolean>;
  /** The kind's plural and scope. Undefined if the server does not serve a kind that the table of kinds lacks. */
  resourceOf(type: ObjectType): Promise<Resource | undefined>;
  /** Whether the API server authenticates this bearer token. */
  acceptsToken(token: string): Promise<boolean>;
  /**
   * Tries a dry run of writing the whole object, and returns the server's error message. Undefined if the server would
   * accept the object, or if we lack the permission to try.
   */
  dryRunError(object: KubeObject, live: Live<object> | undefined): Promise<string | undefined>;
  /** Runs `work` with a port-forward to a server in one pod. */
  withPod<T>(server: PodServer, work: (call: PodCall) => Promise<T>): Promise<T>;
}
