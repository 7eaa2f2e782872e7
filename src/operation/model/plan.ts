import type { Credential } from "../../credentials/index.ts";
import type { FieldPath } from "../../imports/findings.ts";
import type { FieldChange } from "../../kube/apply/diff.ts";
import type { PodServer } from "../../kube/connection/forwarded.ts";
import type { ObjectType } from "../../kube/kinds.ts";
import type { KubeObject, Live, ObjectRef } from "../../kube/objects.ts";
import type { PodCall } from "../../kube/reader.ts";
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
  /** It never had our marks, and the component knows it for a former installer's or for its own programs'. */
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
  /** For an object that copies values from the live one: what it is without them. Copying is then no change. */
  intent?: KubeObject;
  /** A user's object: fields that it does not mention stay with whoever set them. */
  partial?: boolean;
  /** Masks the `data` of a ConfigMap like a Secret's. */
  sensitive?: boolean;
  /** Further fields to mask, as paths. */
  secretFields?: readonly (readonly string[])[];
  /**
   * Whether pods get a change of it under a new name, so that the former ones can still restart. Default: for a
   * ConfigMap. Not for keys and certificates, which the former pods need renewed too.
   */
  configuration?: boolean;
  /** Whether a change of an immutable field may delete and create it. Default: for kinds where nothing is lost. */
  replaceable?: boolean;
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
  /** The desired object was the same as before: someone had edited or deleted the live one. */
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
  /** Set if `resource` is only the regular plural of this kind, and its API group has yet to be asked. */
  guessedFrom?: ObjectType;
}

export interface WriterOptions {
  /** Whom to act as. */
  as?: { user: string; group: string };
  /** The writes put back what the task has taken away, and so are also sent while the run is being stopped. */
  undoing?: boolean;
}

/** A task's writes to one cluster. Each throws unless one of the task's `effects` covers it. */
export interface TaskWriter {
  create(object: KubeObject): Promise<Live>;
  /** Needs the effect `create` if the object is absent, and otherwise `change`. */
  apply(object: KubeObject): Promise<Live>;
  /** A merge patch of this very object. With `metadata.resourceVersion` in it, also of this very version. */
  patch(live: Live<object>, patch: { metadata?: object; [field: string]: unknown }): Promise<Live>;
  /** Deletes this very version of the object, or fails with 409. Says whether it is gone already. */
  delete(live: Live<object>): Promise<{ gone: boolean }>;
  /** Makes the server store the object again, whoever owns it. */
  rewrite(live: Live<object>): Promise<void>;
  /** Lends `work` a port-forward, for calls that change something in the pod's program. `detail` is the effect's. */
  call<T>(server: PodServer, detail: string, work: (call: PodCall) => Promise<T>): Promise<T>;
}

export interface WaitOptions extends Pick<PollOptions, "pauseMs" | "patience"> {
  /** Its pods are followed during the wait. A pod that cannot run ends the wait with an error that gives the cause. */
  workload?: ClusterRef;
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
  /** Reads it again, for `live` too. */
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

/** Work that is not the applying of an object. It must be safe to repeat. */
export interface Task<State> {
  title: string;
  /** Every write that it makes or may make. With one that is certain, the task counts as a change in `plan`. */
  effects?: readonly Effect[];
  /** Further effects, which depend on what the run writes before the task. Called once, in the preview. */
  effectsAfter?(changes: readonly (Change & { fields: readonly FieldChange[] })[]): readonly Effect[];
  needs?: readonly Permission[];
  /** Giving `{ pending }` ends the run in a healthy state, with that left for the next one. */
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
}

export async function objectsOf({ objects = [] }: Wave, live: LiveObjects): Promise<readonly Desired[]> {
  return typeof objects === "function" ? objects(live) : objects;
}

/** One complete, healthy desired state. */
export interface Stage<State = unknown> {
  /** For a later stage, this is also what `pending` lists if the run ends before it. */
  title: string;
  /** Runs before the state is stored, for a check that needs a pod. It may throw a `Refusal`, and cannot save a state. */
  precheck?: Task<State>;
  /** Stored before the first wave. JSON. */
  state: State;
  waves: readonly Wave<State>[];
  /** The exports of a run that ends with this stage. The engine adds `pending`. */
  exports(live: LiveObjects): object;
  /**
   * Stored last of all, if the run ends with this stage. `exported`: the exports were written somewhere.
   * `saved` is `state`, or what one of the stage's tasks has stored since.
   */
  finalState?(exported: boolean, saved: State): State;
  /**
   * Why the rest cannot be decided yet. The run then applies this stage, prunes and exports nothing, and observes and
   * decides again; it fails with this text if that gives a stage of the same title. Later stages are only a forecast.
   */
  preliminary?: string;
  /** A new key stays unused until exports that hold it have been kept. */
  awaitsExport?: boolean;
  /** A warning for a run that ends with this stage and keeps no exports. */
  unexported?: string;
  /** What must wait for the user or for another run, if the run ends with this stage. */
  pending?: readonly string[];
  /** As the plan's, for whoever builds a stage. */
  losses?: readonly Loss[];
  /** Puts these into the inventory although they are not desired, so that they are pruned if they are ours or adopted. */
  claim?: readonly ClusterRef[];
  /**
   * Drops these from the inventory without deleting them, because they have become the user's.
   * `field` is the import that refers to one. That import is bad input if the stage also writes the object whole.
   */
  release?: readonly (ClusterRef & { field?: FieldPath })[];
}

/** For `status`: what the component knows of an object beyond its readiness. */
export interface Check extends ClusterRef, Observation {
  /** Shown while it is ready. */
  detail: string;
  /** For a backup: when the last good one ended, or null if none has. */
  lastBackup?: Date | null;
}

export interface Plan<State = unknown> {
  /**
   * The first stage always runs. Each further one, a step of a rotation, starts once the one before has rolled out
   * and its old pods are gone, and only if it fits the deadline. The last one that ran is pruned to and exported.
   */
  stages: readonly [Stage<State>, ...Stage<State>[]];
  /** Live objects at desired places that the component knows for a former installer's, although nothing of it runs. */
  adopts?: readonly ClusterRef[];
  version?: { desired: string; live?: string };
  credentials?: readonly Credential[];
  checks?: readonly Check[];
  /** What only the component can know to be a loss or an accident. The engine adds what deletions take along. */
  losses?: readonly Loss[];
  /** Keys and certificates that this run makes, renews or rotates, a sentence each. */
  keyChanges?: readonly string[];
  /** Set if every run changes something, as with `certificateRotation.rotate`; `watch` refuses with this text. */
  neverSettles?: string;
}

export interface Deletion<State = unknown> {
  /** Runs before the first object goes. */
  task?: Task<State>;
  /** As a plan's. */
  losses?: readonly Loss[];
  /** Removed after the inventory. */
  alsoRemove?: readonly Removal[];
  /** In the inventory, but left in place. */
  spare?: readonly ClusterRef[];
  /** Stored before the first object goes, so that a resumed run knows that the guard was passed. */
  stateWhileDeleting?: State;
  /** What stays stored afterwards. Undefined removes the state and the Lease. */
  stateAfter?: State;
}
