import type { Exports, Imports } from "../../schemas/gardener/types.ts";
import type { Image } from "../imports/format.ts";

/** A `KubeConfig` of @kubernetes/client-node. Its current context is used. */
export interface Client {
  getCurrentCluster(): {
    server: string;
    caData?: string;
    caFile?: string;
    tlsServerName?: string;
    skipTLSVerify?: boolean;
    proxyUrl?: string;
  } | null;
  getCurrentUser(): {
    token?: string;
    username?: string;
    password?: string;
    certData?: string;
    certFile?: string;
    keyData?: string;
    keyFile?: string;
    impersonateUser?: string;
    exec?: unknown;
    authProvider?: unknown;
  } | null;
}

/** winston's logger and `console` both fit. */
export interface Logger {
  debug(message: string): unknown;
  info(message: string): unknown;
  warn(message: string): unknown;
}

type Optional<T> = T extends readonly (infer Item)[]
  ? readonly Optional<Item>[]
  : T extends object
    ? { [Name in keyof T]?: Optional<T[Name]> | null }
    : T;

/** What an imports file holds. The clients take the place of its two Targets. */
export type GardenerImports = Optional<Imports>;
export type GardenerExports = Exports;

/** The images of the four programs, after registry overrides. */
export interface ImageReferences {
  apiServer: Image;
  controllerManager: Image;
  scheduler: Image;
  admissionController: Image;
}

export interface OperationOptions {
  runtimeClient: Client;
  /** Giving it turns `virtualGarden.enabled` on. */
  virtualGardenClient?: Client;
  /** The virtual garden's CA bundle in PEM, trusted by Groundwork and by the programs beside the client's own. */
  virtualGardenCA?: string | Uint8Array;
  /** Nothing is logged without one. */
  logger?: Logger;
  imports: GardenerImports;
  componentDescriptorPath: string;
  allowUnknownFields?: boolean;
  allowUnsupportedVersion?: boolean;
  /** Lets Gardener go back to an earlier patch release of its minor version. */
  allowDowngrade?: boolean;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** One deadline for the whole call; 30 minutes by default. */
  timeoutMs?: number;
}

export interface ReconcileOptions extends CallOptions {
  /** False writes every object in order without waiting for roll-outs. */
  wait?: boolean;
  /** Stores the exports while the Lease is still held. A rotated encryption key is used only after it was saved. */
  saveExports?(exports: GardenerExports): Promise<void> | void;
}

export interface DeleteOptions extends CallOptions {
  wait?: boolean;
  /** Skips the guard against deleting a garden that is in use. */
  force?: boolean;
  /** Also removes the encryption keys and the identity. What is left in etcd can then never be read again. */
  purge?: boolean;
}

export interface ObjectChange {
  cluster: "runtime" | "virtualGarden";
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
  outcome: "created" | "changed" | "replaced" | "unchanged" | "deleted";
}

/** How far a call came. */
export interface Progress {
  /** Whether every object of the garden's API was applied: APIServices, RBAC, domain Secrets and webhooks. */
  applicationDeployed: boolean;
  /** Whether every object of the four workloads was applied. After a failure, that need not mean that they are ready. */
  runtimeDeployed: boolean;
  changes: ObjectChange[];
}

export interface ReconcileResult extends Progress {
  exports: GardenerExports;
  warnings: string[];
}

export interface DeleteResult {
  changes: ObjectChange[];
  warnings: string[];
}

/** Each call reads the descriptor and the clusters anew, and rejects with an `OperationError`. */
export interface Operation {
  reconcile(options?: ReconcileOptions): Promise<ReconcileResult>;
  delete(options?: DeleteOptions): Promise<DeleteResult>;
  /** Checks imports and descriptor without the network, and gives the images that `reconcile` would deploy. */
  images(): Promise<ImageReferences>;
}

export interface SecretReference {
  name: string;
  /** `garden` by default. */
  namespace?: string;
}

export interface CertificateOptions extends CallOptions {
  /** Gets the warning about a certificate that is past 80% of its life. */
  logger?: Logger;
}

export interface TLSOptions extends CertificateOptions {
  /** The DNS names and addresses that the certificate must cover. */
  hosts?: readonly string[];
  /** `serverAuth` by default. */
  usage?: "serverAuth" | "clientAuth";
}
