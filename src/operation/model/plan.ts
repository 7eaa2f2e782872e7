import type { Credential } from "../../credentials/index.ts";
import type { FieldPath } from "../../imports/findings.ts";
import type { FieldChange } from "../../kube/apply/diff.ts";
import type { PodServer } from "../../kube/connection/forwarded.ts";
import type { ObjectType } from "../../kube/kinds.ts";
import type { KubeObject, Live, ObjectRef } from "../../kube/objects.ts";
import type { ClusterReader, PodCall } from "../../kube/reader.ts";
import type { Readiness } from "../../kube/readiness.ts";
import type { Attempt, PollOptions } from "../../kube/wait.ts";
import type { Observation } from "./evidence.ts";
import type { Loss } from "./loss.ts";
import type { ClusterName } from "./places.ts";
import type { Effect } from "./effect.ts";
import type { TaskReader } from "./task-reader.ts";

export type { ClusterName, Credential };

export interface ClusterRef {
  cluster: ClusterName;
  ref: ObjectRef;
}

export interface Removal extends ClusterRef {
  /**
   * The object never had our marks. The component knows that a former installer, or one of its own programs, created
   * it.
   */
  unmarked?: boolean;
}

/** Stands in a preview for a value that only the cluster can supply, such as a new Service's address. */
export const NOT_YET_KNOWN = "(known once applied)";

/**
 * - `owned`: applied, repaired, and pruned or deleted when no longer desired.
 * - `kept`: applied and repaired, but never pruned or deleted.
 * - `created`: made if absent, and otherwise left alone for good. For Namespaces and CRDs.
 * - `borrowed`: someone else's. The given fields are merged into it; it must exist.
 * - `status`: the given `status` is merged into the status subresource, after the wave's other objects.
 *   A list replaces the live list whole.
 */
export type Ownership = "owned" | "kept" | "created" | "borrowed" | "status";

export interface Desired {
  cluster: ClusterName;
  object: KubeObject;
  /** Default `owned`. */
  ownership?: Ownership;
  /** Dotted paths, such as `spec.replicas`, that are sent on creation and then belong to others. */
  leave?: readonly string[];
  /**
   * For an object that copies values from the live one: the object without those values. Copying them then does not
   * count as a change.
   */
  intent?: KubeObject;
  /** The object as the wave's task leaves it, if the task sets a field of `leave`. `render` shows this object. */
  eventual?: KubeObject;
  /** A user's object: fields that it does not mention stay with whoever set them. */
  partial?: boolean;
  /**
   * Other objects that admission reads when it judges this one. If the run writes such an object first, a dry run's
   * answer may not hold. With `removes`, that write can remove only these objections, and adds none unless `adds` is set.
   */
  admittedWith?: readonly { ref: ObjectRef; removes?(objection: string): boolean; adds?: boolean }[];
  /** Masks the `data` of a ConfigMap like a Secret's. */
  sensitive?: boolean;
  /** The paths of fields that hold a chart or its values. No schema says what is secret there, so names decide. */
  chartFields?: readonly (readonly string[])[];
  /**
   * Whether pods get changed content under a new name, so that the old pods can still restart. Default: true for a
   * ConfigMap. Do not set it for keys and certificates: the old pods need their renewal too.
   */
  configuration?: boolean;
  /**
   * Whether the object may be deleted and created again to change an immutable field. Default: true for kinds where
   * nothing is lost.
   */
  replaceable?: boolean;
  /**
   * For a PriorityClass: whether the cluster has pods of a lower priority that a roll-out must not evict. Asked only
   * when a workload of this class changes.
   */
  outranksTenants?(cluster: ClusterReader): Promise<boolean>;
  /**
   * What the wave waits for. Default: the roll-out of a Deployment or DaemonSet, an available APIService,
   * an established CRD. `false` waits for nothing.
   */
  ready?: false | ((live: Live) => Readiness);
}

/** The clusters as the run knows them now: all that was read, applied or awaited so far. */
export interface LiveObjects {
  get<Model = Record<string, unknown>>(cluster: ClusterName, ref: ObjectRef): Live<Model> | undefined;
  /** What the run has written so far or, in a preview, would have. */
  readonly changes: readonly Change[];
  /** True while the run only looks ahead: applied objects are not in `get`, and tasks have not run. */
  readonly preview: boolean;
}

export type Outcome = "created" | "changed" | "replaced" | "unchanged" | "deleted";

export interface Change extends ClusterRef {
  outcome: Outcome;
  /** The desired object has not changed: someone had edited or deleted the live object. */
  drifted?: boolean;
}

export interface Permission {
  cluster: ClusterName;
  verb: string;
  group: string;
  /** Plural, with its subresource if any: `serviceaccounts/token`. */
  resource: string;
  namespace?: string;
  name?: string;
  /**
   * Set if `resource` is only a guess at this kind's plural. The API server has not been asked for the real name yet.
   */
  guessedFrom?: ObjectType;
}

export interface WriterOptions {
  /** Whom to act as. */
  as?: { user: string; group: string };
  /** The writes restore something that the task has removed, so they are sent even while the run is being stopped. */
  undoing?: boolean;
}

/** A task's writes to one cluster. Each throws unless one of the task's `effects` covers it. */
export interface TaskWriter {
  create(object: KubeObject): Promise<Live>;
  /** Needs the effect `create` if the object is absent, and otherwise `change`. */
  apply(object: KubeObject): Promise<Live>;
  /**
   * A merge patch that applies only to the object with this UID. With `metadata.resourceVersion` in it, only to this
   * version.
   */
  patch(live: Live<object>, patch: { metadata?: object; [field: string]: unknown }): Promise<Live>;
  /** Deletes exactly this version of the object, or fails with 409. Says whether the object is already gone. */
  delete(live: Live<object>): Promise<{ gone: boolean }>;
  /** Makes the server store the object again, whoever owns it. */
  rewrite(live: Live<object>): Promise<void>;
  /**
   * Runs `work` with a port-forward, for calls that change something in the pod's program. `detail` must equal that of
   * the effect.
   */
  call<T>(server: PodServer, detail: string, work: (call: PodCall) => Promise<T>): Promise<T>;
}

export interface WaitOptions extends Pick<PollOptions, "pauseMs" | "patience"> {
  /** Its pods are followed during the wait. A pod that cannot run ends the wait with an error that gives the cause. */
  workload?: ClusterRef;
  /** Whether the pod of this name is expected to fail for now, and so does not end the wait. */
  mayFail?: (pod: string) => boolean;
}

export interface TaskContext<State> {
  read(id: ClusterName): TaskReader;
  write(id: ClusterName, options?: WriterOptions): TaskWriter;
  live: LiveObjects;
  signal: AbortSignal;
  /** False under `--no-wait`. */
  wait: boolean;
  remainingMs(): number;
  progress(text: string): void;
  warn(text: string): void;
  /** Prints a result of the task, and adds it to the steps in the history. */
  note(text: string): void;
  /** For losses that only the task can find. Throws, with the code to give, unless the user has confirmed them. */
  confirm(losses: readonly Loss[]): void;
  /** Reads the object again, and updates `live`. */
  refresh(target: ClusterRef): Promise<Live | undefined>;
  /** Watches one object until it is ready. Undefined if `withinMs` passes first. */
  waitFor(target: ClusterRef, ready: (live: Live) => Readiness, withinMs?: number): Promise<Live | undefined>;
  /**
   * The one way to wait for anything else. Repeats `attempt`, and shows its reason as progress, until it gives
   * undefined. Gives the last reason if the patience runs out first.
   */
  waitUntil(options: WaitOptions, attempt: Attempt): Promise<string | undefined>;
  saveState(state: State): Promise<void>;
}

/** Work other than applying an object. It must be safe to repeat. */
export interface Task<State> {
  title: string;
  /** Every write that the task makes or may make. If one of them is certain, the task counts as a change in `plan`. */
  effects?: readonly Effect[];
  /** Further effects, which depend on what the run writes before the task. Called once, in the preview. */
  effectsAfter?(changes: readonly (Change & { fields: readonly FieldChange[] })[]): readonly Effect[];
  needs?: readonly Permission[];
  /** Returning `{ pending }` ends the run in a healthy state, and leaves that work to the next run. */
  run(context: TaskContext<State>): Promise<{ pending: string } | void>;
}

/**
 * What `--no-wait` does with a wave. By default it applies the wave and does not wait for it.
 * - `wait`: it waits all the same, because later waves cannot be built without this one.
 * - `stop`: the wave needs the earlier waves to be ready. If they are not, the run ends here.
 * - `skip`: the same, but only this wave is left out.
 */
export type NoWaitRule = { action: "wait" } | { action: "stop" | "skip"; pending: string };

/** In this order: `remove`, then `objects` concurrently, then the wait for them, then `task`. */
export interface Wave<State = unknown> {
  /** One of the component's `waves`. The inventory stores it, so a wave with objects that we own must have one. */
  name?: string;
  /** What the run prints. */
  title: string;
  /** Deleted if they exist and are ours. */
  remove?: readonly Removal[];
  /**
   * A function is called in the preview and again when the wave starts, and must name the same objects both times.
   * An object may recur in later waves; it is written only when it differs.
   */
  objects?: readonly Desired[] | ((live: LiveObjects) => readonly Desired[] | Promise<readonly Desired[]>);
  task?: Task<State>;
  noWait?: NoWaitRule;
  /** The task adds pods to the wave's workload, which serves without them. */
  addsPods?: boolean;
}

export async function objectsOf({ objects = [] }: Wave, live: LiveObjects): Promise<readonly Desired[]> {
  return typeof objects === "function" ? objects(live) : objects;
}

/** One complete, healthy desired state. */
export interface Stage<State = unknown> {
  /** If the run ends before a later stage, `pending` lists that stage's title. */
  title: string;
  /** Runs before the state is stored, for a check that needs a pod. It may throw a `Refusal`, and cannot save a state. */
  precheck?: Task<State>;
  /** Stored before the first wave. JSON. */
  state: State;
  waves: readonly Wave<State>[];
  /** The exports of a run that ends with this stage. The engine adds `pending`. */
  exports(live: LiveObjects): object;
  /** Set if the keys must not be written in the open. Gives what is written in place of these exports. */
  sealExports?(exports: object, live: LiveObjects): Promise<object>;
  /**
   * Stored last of all, if the run ends with this stage. `exported`: the exports were written somewhere.
   * `saved` is `state`, or what one of the stage's tasks has stored since.
   */
  finalState?(exported: boolean, saved: State): State;
  /**
   * Set if the rest of the plan cannot be decided yet, with the reason. The run applies this stage, without pruning or
   * exporting, and then observes and decides again. If that gives a stage with the same title, the run fails with this
   * text. Later stages are only a forecast.
   */
  preliminary?: string;
  /** A new key stays unused until exports that contain it have been written to a safe place. */
  awaitsExport?: boolean;
  /** A warning for a run that ends with this stage and does not write its exports to a safe place. */
  unexported?: string;
  /** What must wait for the user or for another run, if the run ends with this stage. */
  pending?: readonly string[];
  /** The same as `Plan.losses`, for code that builds a single stage. */
  losses?: readonly Loss[];
  /**
   * Objects to add to the inventory although they are not desired, so that they are pruned if they are ours or adopted.
   */
  claim?: readonly ClusterRef[];
  /**
   * Objects to drop from the inventory without deleting them, because they now belong to the user. `field` is the
   * import that refers to the object. That import is an error if the stage also writes the whole object.
   */
  release?: readonly (ClusterRef & { field?: FieldPath })[];
}

/** For `status`: what the component knows of an object beyond its readiness. */
export interface Check extends ClusterRef, Observation {
  /** Shown while the object is ready. */
  detail: string;
  /** For a backup: when the last good one ended, or null if none has. */
  lastBackup?: Date | null;
  /** The same, for the scheduled verification of a backup. */
  lastVerification?: Date | null;
  /** For continuous backup: how far the store is behind etcd, or null if that is not known. */
  lagSeconds?: number | null;
  /** For a claim with backups: its room after the last backup. */
  room?: { freeBytes: number; totalBytes: number };
}

export interface Plan<State = unknown> {
  /**
   * The first stage always runs. Each further stage is a step of a rotation. It starts once the previous stage has
   * rolled out and its old pods are gone, and only if it fits the deadline. The last stage that ran decides what is
   * pruned and exported.
   */
  stages: readonly [Stage<State>, ...Stage<State>[]];
  /**
   * Live objects with desired names that the component knows to come from a former installer, although none of that
   * installer's workloads runs.
   */
  adopts?: readonly ClusterRef[];
  /** API groups that are not built into Kubernetes, and whose server is known to honour the dry run of a deletion. */
  dryRunGroups?: readonly string[];
  version?: { desired: string; live?: string };
  credentials?: readonly Credential[];
  checks?: readonly Check[];
  /** Losses and likely accidents that only the component can detect. The engine adds what deletions take along. */
  losses?: readonly Loss[];
  /** Keys and certificates that this run makes, renews or rotates, a sentence each. */
  keyChanges?: readonly string[];
  /** Those of the stages' `pending` that the next plan will not have again, although the user has yet to do them. */
  toldOnce?: readonly string[];
  /** Set if every run changes something, as with `certificateRotation.rotate`; `watch` refuses with this text. */
  neverSettles?: string;
}

export interface Deletion<State = unknown> {
  /** Runs before the first object is deleted. */
  task?: Task<State>;
  /** The same as `Plan.losses`. */
  losses?: readonly Loss[];
  /** Removed after the inventory. */
  alsoRemove?: readonly Removal[];
  /** In the inventory, but left in place. */
  spare?: readonly ClusterRef[];
  /** Stored before the first object is deleted, so that a resumed run knows that the guard was passed. */
  stateWhileDeleting?: State;
  /** What stays stored afterwards. Undefined removes the state and the Lease. */
  stateAfter?: State;
}
