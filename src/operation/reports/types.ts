// What `--output json` prints, and what the library gives. No value in it is secret.

export type Outcome = "created" | "changed" | "replaced" | "unchanged" | "deleted";

export interface ObjectPlace {
  /** `runtime`; `second` for a virtual garden or a hosted cluster; `garden` and `seed` for a landscape's later parts. */
  cluster: string;
  ref: { apiVersion: string; kind: string; namespace?: string; name: string };
}

export interface ReportedChange extends ObjectPlace {
  outcome: Outcome;
  /** Someone had edited or deleted the object. */
  drifted?: boolean;
}

export interface PlannedChange extends ReportedChange {
  fields: { path: string; before?: unknown; after?: unknown }[];
  /** Only for Groundwork's own state, whose fields are never shown: what the change is for. */
  reason?: string;
}

/** A write of a step, beside the applying and pruning of objects. `*` in `ref` stands for any. */
export interface ReportedEffect extends ObjectPlace {
  /** `rewrite` stores an object again, unchanged. `call` asks the program in a pod to change something. */
  action: "create" | "change" | "delete" | "rewrite" | "call";
  detail?: string;
  /** In a plan: the run may find that it is not needed. */
  possible?: boolean;
  /** In a plan: why deleting this volume loses no data. */
  dataSafe?: string;
  /** After a run: how many such writes were made. */
  count?: number;
}

interface Changes<Change> {
  component: string;
  summary: Record<Outcome, number>;
  changes: Change[];
  effects: ReportedEffect[];
  /** Keys and certificates that are made, renewed or rotated, a sentence each. */
  keyChanges: string[];
  /** What is left for the user or for a later run. */
  pending: string[];
  warnings: string[];
}

export interface RunReport extends Changes<ReportedChange> {
  result: "reconciled" | "deleted";
}

interface Forecast extends Changes<PlannedChange> {
  /** Workloads whose pods would be replaced. */
  restarts: ObjectPlace[];
  /** The titles of a rotation's stages, and of the steps that write. */
  steps: string[];
  /** What the run would destroy, and changes that look like an accident. */
  losses: string[];
  /** Only with losses: the code that allows them, and whether this run was given it. */
  confirmation?: { code: string; given: boolean };
}

export interface PlanResult extends Forecast {
  result: "changes" | "no changes";
  /** How many changed objects the API servers have accepted in a dry run, and which ones they have not fully judged. */
  dryRun: { tried: number; notTried: (ObjectPlace & { reason: string })[] };
}

export type CredentialState = "valid" | "expires soon" | "renewal due" | "expired";

export interface StatusResult extends Forecast {
  result: "healthy" | "trouble";
  troubles: string[];
  /** Absent if the state could not be read. */
  installed?: boolean;
  version?: { desired: string; live?: string };
  health: (ObjectPlace & {
    readiness: { state: "ready" | "waiting" | "failed"; reason?: string };
    pods?: string;
    image?: string;
    detail?: string;
    /** What the verdict rests on, if the run has not checked the thing directly. */
    evidence?: { what: string; at?: string; shelfLifeMs: number; remedy?: string };
    /** For etcd's backup: when the last good one ended, or null if none has. */
    lastBackup?: string | null;
    /** The same, for the scheduled verification of a backup. */
    lastVerification?: string | null;
    /** For continuous backup: how far the store is behind etcd, or null if that is not known. */
    lagSeconds?: number | null;
    /** For a claim with backups: its room after the last backup. */
    room?: { freeBytes: number; totalBytes: number };
  })[];
  /** Times are in RFC 3339. */
  credentials: {
    name: string;
    kind: string;
    source: string;
    notAfter?: string;
    renewAt?: string;
    state: CredentialState;
  }[];
  /** What kept the run from comparing the clusters with the imports. */
  problems: string[];
}

export interface FailureResult {
  result: "failed";
  error: { kind: "input" | "refused" | "failed" | "deadline"; message: string };
  changes: ReportedChange[];
}

/** The objects by cluster. */
export type RenderResult = Record<string, Record<string, unknown>[]>;

/** For a file with `gardenContents` or `seeds`: each part's own report, under its name. */
export interface LandscapeResult<Report extends { result: string }> {
  result: Report["result"];
  component: string;
  parts: (Report & { part: string })[];
}

export interface LandscapeRenderResult {
  parts: { part: string; objects: RenderResult }[];
}
