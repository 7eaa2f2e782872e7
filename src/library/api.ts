import type { Exports, Imports } from "../../schemas/gardener/types.ts";
import type { Image } from "../imports/format.ts";
import type * as Json from "../operation/reports/types.ts";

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

/** What an imports file holds. The clients take the place of its Targets. */
export type GardenerImports = Optional<Imports>;
export type GardenerExports = Exports;

/** The images of the four programs, after registry overrides. */
export interface ImageReferences {
  apiServer: Image;
  controllerManager: Image;
  scheduler: Image;
  admissionController: Image;
}

/** Each client takes the place of a Target in the imports, as the flag of that name does. */
export interface OperationOptions<Imports = GardenerImports> {
  /** The cluster that holds the state: for a gardenlet the seed cluster, and for a garden's contents the garden. */
  runtimeClient?: Client;
  /** For a gardenlet. */
  gardenClient?: Client;
  hostedClient?: Client;
  /** Giving it turns `virtualGarden.enabled` on. */
  virtualGardenClient?: Client;
  /** The virtual garden's CA bundle in PEM, trusted by Groundwork and by the programs beside the client's own. */
  virtualGardenCA?: string | Uint8Array;
  /** Nothing is logged without one. */
  logger?: Logger;
  /** Of any component, or of a landscape. They cannot read files or variables. */
  imports: Imports;
  /** Merged over them, in order. */
  overlays?: readonly object[];
  /** The parts of a landscape to work on, such as `seed/first`; all by default. */
  only?: readonly string[];
  /** Without one, the imports need a `version`. */
  componentDescriptorPath?: string;
  allowUnknownFields?: boolean;
  allowUnsupportedVersion?: boolean;
  /** Lets Gardener go back to an earlier patch release of its minor version. */
  allowDowngrade?: boolean;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** One deadline for the whole call; 30 minutes by default. */
  timeoutMs?: number;
  /** Allows the losses that `plan` or a refusal has listed under these codes. */
  confirm?: string | readonly string[];
}

export interface ReconcileOptions<Exports = GardenerExports> extends CallOptions {
  /** False writes every object in order without waiting for roll-outs. */
  wait?: boolean;
  /** Stores the exports while the Lease is still held. A rotated encryption key is used only after it was saved. */
  saveExports?(exports: Exports): Promise<void> | void;
}

export interface DeleteOptions extends CallOptions {
  wait?: boolean;
  /** Skips the guard against deleting a garden that is in use. */
  force?: boolean;
  /** Also removes the encryption keys and the identity. What is left in etcd can then never be read again. */
  purge?: boolean;
}

export interface ObjectChange {
  cluster: "runtime" | "virtualGarden" | "hosted" | "garden" | "seed";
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

/** A landscape's has `parts`. */
export type Reported<Report extends { result: string }> = Report | Json.LandscapeResult<Report>;

export interface ReconcileResult<Exports = GardenerExports> extends Progress {
  /** Of a landscape, the control plane's. Empty if `only` leaves that out. */
  exports: Exports;
  warnings: string[];
  report: Reported<Json.RunReport>;
}

export interface RenderOptions extends CallOptions {
  showSecrets?: boolean;
  /** Gives the objects of a first install, and needs no client. */
  offline?: boolean;
}

export interface DeleteResult {
  changes: ObjectChange[];
  warnings: string[];
  report: Reported<Json.RunReport>;
}

/** Each call reads the descriptor and the clusters anew, and rejects with an `OperationError`. */
export interface Operation<Exports = GardenerExports> {
  reconcile(options?: ReconcileOptions<Exports>): Promise<ReconcileResult<Exports>>;
  /** These three write nothing, and give what their commands print with `--output json`. */
  plan(options?: CallOptions): Promise<Reported<Json.PlanResult>>;
  status(options?: CallOptions): Promise<Reported<Json.StatusResult>>;
  render(options?: RenderOptions): Promise<Json.RenderResult | Json.LandscapeRenderResult>;
  delete(options?: DeleteOptions): Promise<DeleteResult>;
  /** For Gardener: checks imports and descriptor without the network, and gives the images that `reconcile` would deploy. */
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
