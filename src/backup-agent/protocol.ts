// What a run asks of the backup agent, and what the agent answers. Both travel as JSON, and neither holds a secret.
// Times are RFC 3339 in UTC. A chain is the history of one etcd cluster. Its name is its number in the store and that
// cluster's id, such as `2-8e9e05c52164694d`.

/** The variable that holds the request. */
export const REQUEST_VARIABLE = "GROUNDWORK_REQUEST";

/** The files in `AgentRequest.folders.secrets`. A task needs only some of them. */
export const SECRET_FILES = {
  /** Public age keys, one on each line. New files are sealed to all of them. Without this file, nothing is sealed. */
  recipients: "recipients",
  /** Private age keys, one on each line. Only a task that reads sealed files gets them. */
  identities: "identities",
  /** A JSON list of `EncryptionKey`. */
  encryptionKeys: "encryption-keys.json",
  /** The sealed exports. Every task that writes a snapshot first makes sure that the store has this text. */
  sealedExports: "sealed-exports.yaml",
  /** CA certificates that rclone trusts beside the public ones. */
  storeCa: "store-ca.crt",
} as const;

/**
 * Begins the first line of the sealed exports. The ids of the keys that are never dropped follow, separated by spaces.
 * A text that lacks an id of the store's newest copy is not written.
 */
export const SEALED_EXPORTS_HEADING = "# keys: ";

/** A key with which an API server may have encrypted objects in etcd. `secret` is in base64. */
export interface EncryptionKey {
  provider: "aescbc" | "aesgcm" | "secretbox";
  name: string;
  secret: string;
}

export type RestoreTarget =
  | { kind: "latest" }
  | { kind: "time"; time: string }
  | { kind: "revision"; revision: number }
  /** `latest.db` means the newest snapshot, also in a store that has no file of that name. */
  | { kind: "snapshot"; name: string };

export interface Point {
  /** Absent for a snapshot of Groundwork 0.2.0, and for a file that a user has uploaded. */
  chain?: string;
  revision?: number;
  time: string;
}

export interface SnapshotFile extends Point {
  name: string;
  bytes: number;
  sealed: boolean;
}

/** Every revision from `from` to `to` can be restored. */
export interface Span {
  chain: string;
  from: Required<Point>;
  to: Required<Point>;
}

/** What a store holds, as far as the names of its files tell. The lists are sorted from old to new. */
export interface Catalog {
  /** By the agent's clock. */
  listedAt: string;
  /** The names of the owner marks and of the restore marks. */
  marks: string[];
  snapshots: SnapshotFile[];
  spans: Span[];
  /** The names of the copies of the sealed exports. */
  sealedExports: string[];
  /** The newest change in the store, if no span reaches it because a file is missing. */
  cutOff?: Required<Point>;
}

/** What a task that writes to the store must know. */
export interface WriteRules {
  /** The id by which the store knows this installation. */
  owner: string;
  /** The store is from Groundwork 0.2.0: its snapshots count as ours, and it gets no owner mark yet. */
  storeUnmarked: boolean;
  /** The name of the last restore's mark. It is written anew, like the owner mark. */
  restoreMark?: string;
  retentionSeconds: number;
  /** Files that are never pruned. */
  keptFiles: string[];
}

export interface EtcdEndpoint {
  url: string;
  /** Holds `ca.crt`, `tls.crt` and `tls.key`. They are read anew for each connection. */
  tlsFolder: string;
  /** How long a backup waits for etcd to accept its first connection. Default: it does not wait. */
  admissionMs?: number;
}

/** How `etcdutl snapshot restore` sets up the first member. */
export interface FirstMember {
  name: string;
  peerUrl: string;
  /** Decides the new cluster's id, so it differs for each restore. */
  token: string;
  /** Added to the revision. Absent if this etcd cannot do that. */
  bump?: number;
}

export interface ExamineRequest {
  target: RestoreTarget;
  /** Groundwork does not deploy the kube-apiserver, so it does not have that server's keys. */
  foreignKubeApiServer?: boolean;
}

export interface AgentTasks {
  /** Reads only. With `withSealedExports`, the answer has the text of the newest copy. */
  list: { request: { withSealedExports?: boolean }; result: { catalog: Catalog; sealedExports?: string } };
  /** Checks the owner, and writes the marks and the sealed exports. With `adopts`, unmarked snapshots are ours. */
  mark: { request: { rules: WriteRules; adopts?: boolean }; result: object };
  /** The same, and then takes a snapshot. A snapshot `beforeRestore` is not the latest one, and prunes nothing. */
  backup: { request: { rules: WriteRules; etcd: EtcdEndpoint; beforeRestore?: boolean }; result: BackupResult };
  /** Runs until it is stopped, and serves its `ShipperStatus` at `/status` on this port. */
  ship: {
    request: { rules: WriteRules; etcd: EtcdEndpoint; port: number; pace?: Partial<ShipperPace> };
    result: object;
  };
  /** Restores into a scratch etcd, and reads every object. It writes nothing to the store. */
  verify: { request: ExamineRequest; result: Examined };
  /**
   * The same, and then leaves the first member's data folder at `into`. `survivor` is the data folder of a member of a
   * cluster that has lost its quorum. For the target `latest`, it is used unless the store has newer data.
   */
  prepare: {
    request: ExamineRequest & { into: string; member: FirstMember; survivor?: string };
    result: Examined;
  };
  /**
   * Removes what unfinished restores have left on a member's volume. With `token`, the volume then takes part in that
   * restore. Of the data that earlier restores have replaced, the newest stays, and more as far as `keptBytes` allows.
   */
  inspect: { request: { volume: string; token?: string; keptBytes: number }; result: { hasData: boolean } };
  /**
   * Moves the stopped member's data aside and, with `installs`, puts the prepared data in its place. It changes nothing
   * on a volume that takes no part in this restore, and then `swapped` is false.
   */
  swap: {
    request: { volume: string; token: string; installs: boolean; keptBytes: number };
    result: { swapped: boolean };
  };
}

export type TaskName = keyof AgentTasks;

export type AgentRequest<Name extends TaskName = TaskName> = {
  [Task in Name]: AgentTasks[Task]["request"] & {
    task: Task;
    /** An rclone path, or a folder. rclone's settings come from the agent's variables. */
    store: string;
    /** `tools` holds rclone and, for the tasks that need them, etcd's programs. */
    folders: { tools: string; scratch: string; secrets: string };
    /** The agent also writes its report to this file. */
    reportFile?: string;
  };
}[Name];

export interface BackupResult {
  snapshot: SnapshotFile;
  pruned: number;
  /** How many snapshots the store had before this one. */
  foundSnapshots: number;
  /** Only for a store that is a folder. */
  room?: { freeBytes: number; totalBytes: number };
  warnings: string[];
}

/** Data that has been restored, and whose objects have all been read. */
export interface Examined {
  /** The snapshot's name and the SHA-256 of its file. Absent if the data came from a survivor. */
  snapshot?: { name: string; sha256: string };
  replayedRevisions: number;
  reached: Point & { revision: number };
  counts: { objects: number; encrypted: number; shoots: number; seeds: number; projects: number };
  warnings: string[];
}

/** The shipper's timers and limits. Only tests set them. */
export interface ShipperPace {
  /** Between two files of changes. */
  storeMs: number;
  /** Between two checks that the store is still ours and whole. */
  checkMs: number;
  /** Between two merges of small files. */
  mergeMs: number;
  /** The age of the chain's newest snapshot at which the shipper takes one. */
  snapshotMs: number;
  /** How long a watch may lag without moving, before it is opened anew. */
  stallMs: number;
  /** How many compressed bytes may wait for the store, before the shipper stops reading. */
  backlogBytes: number;
}

export interface ShipperStatus {
  /** By the agent's clock. */
  now: string;
  /** The last moment at which the store was known to hold every revision. Absent until the first such moment. */
  caughtUpAt?: string;
  stored?: Required<Point>;
  /** The last stretch that cannot be restored, if this pod has seen one. */
  gap?: { after?: Required<Point>; until: Required<Point>; cause: string };
  /** Why the last attempt to read or store has failed. Absent once an attempt has succeeded. */
  problem?: string;
}

export type FailureCode = "foreign-store" | "store" | "etcd" | "target" | "damaged" | "keys" | "room" | "other";

/** The agent's last line on stdout, after which it exits with 0 or 1. It logs to stderr. */
export type AgentReport<Name extends TaskName = TaskName> =
  { result: AgentTasks[Name]["result"] } | { failure: { code: FailureCode; message: string } };
