import type { Exports, Imports } from "../../schemas/gardener/types.ts";
import type { Image } from "../imports/format.ts";
import type * as Backups from "../operation/reports/backup-types.ts";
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

/** A winston logger or `console` can be used. */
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

/** The content of an imports file. The clients replace its Targets. */
export type GardenerImports = Optional<Imports>;
export type GardenerExports = Exports;

/** The images of the four programs, after registry overrides. */
export interface ImageReferences {
  apiServer: Image;
  controllerManager: Image;
  scheduler: Image;
  admissionController: Image;
}

/** Each client replaces a Target in the imports, like the corresponding kubeconfig flag of the command. */
export interface OperationOptions<Imports = GardenerImports> {
  /**
   * The cluster that holds the state. For a gardenlet this is the seed cluster, and for a garden's contents the garden.
   */
  runtimeClient?: Client;
  /** The garden cluster, for a gardenlet. */
  gardenClient?: Client;
  hostedClient?: Client;
  /** Setting this also sets `virtualGarden.enabled`. */
  virtualGardenClient?: Client;
  /**
   * The virtual garden's CA bundle in PEM. Groundwork and Gardener's programs trust it in addition to the client's own
   * CA.
   */
  virtualGardenCA?: string | Uint8Array;
  /** Without a logger, nothing is logged. */
  logger?: Logger;
  /** The imports of any component, or of a landscape. `fromFile` and `fromEnv` are not allowed. */
  imports: Imports;
  /** Merged over the imports, in order. */
  overlays?: readonly object[];
  /** Earlier exports, open or sealed, from which to take the keys: the object, or the content of an exports file. */
  restoreFrom?: object | string;
  /** The content of an age identity file, or just its private key. It opens sealed exports. */
  ageIdentity?: string | Uint8Array;
  /** The parts of a landscape to work on, such as `seed/first`; all by default. */
  only?: readonly string[];
  /** Without a component descriptor, the imports need a `version`. */
  componentDescriptorPath?: string;
  allowUnknownFields?: boolean;
  allowUnsupportedVersion?: boolean;
  /** Lets Gardener go back to an earlier patch release of its minor version. */
  allowDowngrade?: boolean;
  /** For the history: the commit that the imports come from. */
  commit?: string;
  /** For the history: who has started the run. */
  person?: string;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** One deadline for the whole call; 30 minutes by default. */
  timeoutMs?: number;
  /** Allows the losses that `plan` or a refusal has listed under these codes. */
  confirm?: string | readonly string[];
}

export interface ReconcileOptions<Exports = GardenerExports> extends CallOptions {
  /** If false, all objects are applied in order, without waiting for rollouts. */
  wait?: boolean;
  /**
   * Called to store the exports while the Lease is still held. A new encryption key is used only after it has been
   * saved. With `sealing.recipients`, it gets the sealed exports, which have `sealedKeys` in place of the secret fields.
   */
  saveExports?(exports: Exports): Promise<void> | void;
}

export interface DeleteOptions extends CallOptions {
  wait?: boolean;
  /** Skips the check that refuses to delete a garden which is in use. */
  force?: boolean;
  /** Also removes the encryption keys and the identity. Data that is left in etcd can then never be read again. */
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

/** How far a call got. */
export interface Progress {
  /** Whether every object of the garden's API was applied: APIServices, RBAC, domain Secrets and webhooks. */
  applicationDeployed: boolean;
  /** Whether every object of the four workloads was applied. After a failure, they may be applied but not ready. */
  runtimeDeployed: boolean;
  changes: ObjectChange[];
}

/** A component's report, or a landscape's report with one entry for each of its `parts`. */
export type Reported<Report extends { result: string }> = Report | Json.LandscapeResult<Report>;

export interface ReconcileResult<Exports = GardenerExports> extends Progress {
  /** For a landscape, the exports of the control plane. Empty if `only` leaves the control plane out. */
  exports: Exports;
  warnings: string[];
  report: Reported<Json.RunReport>;
}

export interface RenderOptions extends CallOptions {
  showSecrets?: boolean;
  /** Returns the objects of a first installation, and needs no client. */
  offline?: boolean;
}

export interface DeleteResult {
  changes: ObjectChange[];
  warnings: string[];
  report: Reported<Json.RunReport>;
}

export interface StoreOptions extends CallOptions {
  /** An rclone path to read instead of the garden's backup store, with the same credentials. */
  from?: string;
}

/** `latest`, a time in RFC 3339, a revision, or the name of a snapshot. */
export type PointToRestore = string | number | Date;

export interface VerifyOptions extends StoreOptions {
  /** `latest` by default. */
  to?: PointToRestore;
}

export interface RestoreChoice extends StoreOptions {
  to: PointToRestore;
}

export interface RestoreOptions<Exports = GardenerExports>
  extends RestoreChoice, Omit<ReconcileOptions<Exports>, "wait"> {}

export interface RestoreResult<Exports = GardenerExports> extends Omit<ReconcileResult<Exports>, "report"> {
  report: Backups.RestoreReport;
}

/** For a garden whose etcd Groundwork deploys. Each returns what its command prints with `--output json`. */
export interface BackupOperations {
  backupNow(options?: CallOptions): Promise<Backups.BackupNowResult>;
  listBackups(options?: StoreOptions): Promise<Backups.BackupListResult>;
  /** With `restoreFrom` or `ageIdentity` in the operation's options, it proves those keys, and not the cluster's. */
  verifyBackup(options?: VerifyOptions): Promise<Backups.BackupVerifyResult>;
}

/** Each call reads the descriptor and the clusters again. On failure, it rejects with an `OperationError`. */
export interface Operation<Exports = GardenerExports> extends BackupOperations {
  reconcile(options?: ReconcileOptions<Exports>): Promise<ReconcileResult<Exports>>;
  /** `plan`, `status` and `render` write nothing, and return what their commands print with `--output json`. */
  plan(options?: CallOptions): Promise<Reported<Json.PlanResult>>;
  status(options?: CallOptions): Promise<Reported<Json.StatusResult>>;
  render(options?: RenderOptions): Promise<Json.RenderResult | Json.LandscapeRenderResult>;
  delete(options?: DeleteOptions): Promise<DeleteResult>;
  /** Says what `restore` would bring back and give up, with the code for `confirm`. It only runs a Job that reads. */
  planRestore(options: RestoreChoice): Promise<Backups.RestorePlanResult>;
  /** Brings back the data of an etcd that Groundwork deploys, and then reconciles. Called twice, it restores once. */
  restore(options: RestoreOptions<Exports>): Promise<RestoreResult<Exports>>;
  /**
   * For Gardener: checks the imports and the descriptor offline, and returns the images that `reconcile` would deploy.
   */
  images(): Promise<ImageReferences>;
}

export interface SecretReference {
  name: string;
  /** `garden` by default. */
  namespace?: string;
}

export interface CertificateOptions extends CallOptions {
  /** Receives a warning if a certificate is past 80% of its lifetime. */
  logger?: Logger;
}

export interface TLSOptions extends CertificateOptions {
  /** The DNS names and addresses that the certificate must cover. */
  hosts?: readonly string[];
  /** `serverAuth` by default. */
  usage?: "serverAuth" | "clientAuth";
}
