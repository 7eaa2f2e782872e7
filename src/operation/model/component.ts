import type { ExportsOwner } from "../../exports/owner.ts";
import type { Findings } from "../../imports/findings.ts";
import type { ImportsFormat } from "../../imports/format.ts";
import type { Live, ObjectRef } from "../../kube/objects.ts";
import type { ClusterReader } from "../../kube/reader.ts";
import type { Description, RunningClusters } from "./description.ts";
import type { DiagnosisRules } from "./diagnosis.ts";
import type { DeployedCluster, Home } from "./places.ts";
import type { ClusterName, Credential, Deletion, Desired, ClusterRef, Plan } from "./plan.ts";

export type { DeployedCluster, Home };

/** What a component may look at. Every read is remembered, and `watch` reacts when its result changes. */
export interface ObserveContext<State> {
  /** Only for a component that has a runtime cluster. */
  readonly runtime: ClusterReader;
  /** Throws for a cluster that these imports do not use. */
  cluster(name: ClusterName): ClusterReader;
  /** Every cluster that the imports use, by name. */
  clusters: Readonly<Partial<Record<ClusterName, ClusterReader>>>;
  /** The deployed clusters that do not answer, each with the reason. Their readers find no objects. */
  down: ReadonlyMap<ClusterName, string>;
  /**
   * Earlier parts of the landscape have not made their changes yet, so something that is missing now may not be a
   * fault.
   */
  forecast: boolean;
  /** In such a forecast: the control plane changes earlier in this run, and will have the version of the imports. */
  followsFoundation?: boolean;
  /** What the last run stored; undefined before the first. */
  state: State | undefined;
  /** The objects that earlier runs applied and have not removed. */
  inventory: readonly ClusterRef[];
  /** For faults in referenced Secrets and other inputs, and for warnings. An error ends the run with exit code 2. */
  findings: Findings;
  /** By the runtime cluster's clock. */
  now: Date;
  /** Fires when the run is stopped. */
  signal: AbortSignal;
  /** Masks these texts in all output. For secret values that the imports do not hold in this form. */
  addSecrets(texts: readonly string[]): void;
  /** Masks the secret ones among a chart's values, also where the chart has reshaped them. */
  addChartValues(values: object): void;
}

export interface DeleteOptions {
  force: boolean;
  purge: boolean;
  /** What the other parts of the landscape delete in the same run. A guard ignores these objects. */
  leaving?: Leaving;
}

export interface Leaving {
  objects: readonly ObjectRef[];
  /** In the form that `installationOf` gives. */
  installations: readonly string[];
}

/** An object that shows that the component is installed, no matter who installed it. */
export interface Trace extends ClusterRef {
  /** Set if `delete` must refuse when this object exists and is not in the inventory. Otherwise `delete` only warns. */
  blocks?: { remedy: string; evenIfForced?: boolean };
}

/** What `delete` must check, in this order. It then removes the inventory and the state. */
export interface DeletionRules<Settings, State> {
  /** The objects that show an installation. They keep `delete` from reporting success when its inventory lacks them. */
  traces(settings: Settings, context: ObserveContext<State>): readonly Trace[] | Promise<readonly Trace[]>;

  /** Throws a `Refusal` if deleting would do harm. `--force` skips it. */
  guard?(settings: Settings, context: ObserveContext<State>, leaving?: Leaving): Promise<void>;

  /**
   * Objects outside the inventory that this deletion also removes, and that would otherwise stop another part's guard.
   */
  takes?(settings: Settings): readonly ObjectRef[];

  /** What else is deleted or kept. `unlisted` are the traces that exist and are not in the inventory. */
  plan?(
    settings: Settings,
    context: ObserveContext<State>,
    options: DeleteOptions & { unlisted: readonly ClusterRef[] },
  ): Promise<Deletion<State>>;
}

/**
 * For a component that applies the user's own objects. Before deleting such an object, the engine searches every kind
 * for dependents.
 */
export interface UsersObjects<Settings, State> {
  /**
   * What the cluster's controllers delete after this object, without an owner reference. `live` may have only its
   * metadata.
   */
  takesAlong?(live: Live, settings: Settings, context: ObserveContext<State>): Promise<ObjectRef[]>;
  /** Whether the object will stay, because its reference to this owner is removed before the owner goes. */
  isReleased?(dependent: Live, owner: Live, settings: Settings): boolean;
  /**
   * Whether a controller created this object and would create it again, so that deleting it is no loss. `live` has only
   * its metadata.
   */
  isDerived?(live: Live): boolean;
}

/** What the user gave to `init`. */
export interface StarterFlags {
  version: string;
  /** The Target of the virtual garden or the hosted cluster. */
  target: object | undefined;
  etcdUrl: string | undefined;
  /** With an etcd and a virtual garden of its own. */
  landscape: boolean;
}

/** What `init` writes for a component. */
export interface Starter {
  /** The component's name in the descriptor. */
  component: string;
  /** The published images by resource name. */
  images(version: string): Record<string, string>;
  /** The smallest valid imports, without `runtimeCluster`. */
  imports(given: StarterFlags): object;
  /** Which example values the user must replace, a sentence each. */
  advice(given: StarterFlags): string[];
  /**
   * For `--from-cluster`. It only reads. `version` is the version that the user gave, for images whose tags do not show
   * it.
   */
  describe?(clusters: RunningClusters, version: string | undefined): Promise<Description>;
}

/** How the engine tells this installation from another of the same component. */
export interface IdentityRules<Settings, State> {
  /** A name of the installation that survives the loss of all its clusters. Without it, the marks get a random id. */
  of?(state: State): string;

  /** For a component whose imports may give that name. Once they have given it, they must go on giving it. */
  imported?: {
    of(settings: Settings): string | undefined;
    /** Matches the names that the component generates by itself. */
    generated: RegExp;
    /** Whether the installation, with its name, was taken over from another installer. */
    wasAdopted?(state: State): boolean;
  };

  /** A cluster with none of the installation's objects counts as a replacement only if the user confirms that. */
  confirmsReplacement?: boolean;

  /** Whether a cluster with none of the installation's objects is the same as before, such as a restored garden. */
  isSameCluster?(name: ClusterName, context: ObserveContext<State>): Promise<boolean>;

  /**
   * Marks of format 1 are the same for all installations whose namespaces have the same name. When a cluster has only
   * such marks, this gives the evidence that its objects belong to another installation, if there is any.
   */
  foreignOwnerReason?(settings: Settings, context: ObserveContext<State>): Promise<string | undefined>;
}

/** What a component can report when there is no plan. */
export interface StatusRules<Settings, State> {
  /** For `status`: the plan's `credentials`, as far as the runtime cluster alone shows them. */
  readCredentials?(settings: Settings, context: ObserveContext<State>): Promise<Credential[]>;

  /** The statuses to write when `reconcile` fails, before or after its first write. The context reads everything anew. */
  describeFailure?(settings: Settings, context: ObserveContext<State>, error: Error): Promise<Desired[]>;
}

/** The component's own words for two remedies that the engine suggests. */
export interface Advice {
  /** For a damaged state that has no backup. It completes the sentence "delete it and run reconcile …". */
  withoutState?: string;
  /** For pods with a fixed user id: the import and value that let the platform choose the id. */
  withoutFixedUser?: string;
}

/** What only some components need. */
export interface Capabilities<Settings, State> {
  /** What `init` writes. */
  starter?: Starter;
  /** The clusters whose API server the component itself runs. The imports have no Target for them. */
  deploys?(settings: Settings): Record<ClusterName, DeployedCluster>;
  /** Offline checks for `validate` alone. A run makes them later, where a failure is also recorded as status. */
  validate?(settings: Settings, findings: Findings): Promise<void>;
  identity?: IdentityRules<Settings, State>;
  usersObjects?: UsersObjects<Settings, State>;
  exportsOwner?: ExportsOwner;
  /** It runs only as a later part of a landscape, so it has no schema for exports. */
  withoutExports?: boolean;
  status?: StatusRules<Settings, State>;
  /** For `diagnose`, which has no settings. */
  diagnosis?: DiagnosisRules;
  advice?: Advice;
}

/**
 * One thing that Groundwork can deploy. Beside these members it needs `name`, `block` and `configure`, which read its
 * imports. Any step may throw a `Refusal`.
 */
export interface Component<Imports = unknown, Settings = unknown, Observed = unknown, State = unknown>
  extends Omit<ImportsFormat<Imports, Settings>, "starter">, Capabilities<Settings, State> {
  home(settings: Settings): Home;

  /** The names of its waves, in the order in which they run. Deletion and pruning go through them in reverse. */
  waves: readonly string[];

  /** Reads, concurrently, all that `decide` needs. The engine itself reads the desired objects. */
  observe(settings: Settings, context: ObserveContext<State>): Promise<Observed>;

  /** Does no I/O. It is asynchronous only because generating a key is. */
  decide(settings: Settings, observed: Observed, at: { now: Date; findings: Findings }): Promise<Plan<State>>;

  deletion: DeletionRules<Settings, State>;
}
