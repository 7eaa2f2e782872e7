import { clusterNames, markWordOf, stateClusterOf } from "../../imports/clusters.ts";
import { formatFinding } from "../../imports/findings.ts";
import { scopeOf, type Scope } from "../../kube/abort.ts";
import { Cluster } from "../../kube/cluster.ts";
import { messageOf } from "../../kube/errors.ts";
import { describeRef } from "../../kube/objects.ts";
import { ChangeSet, keyOf } from "../model/changes.ts";
import { connect, connectionTo, type Connections, type RunInput } from "./connections.ts";
import { labelOf } from "../model/clusters.ts";
import type { Component, Home } from "../model/component.ts";
import { DeadlineError, Failure } from "../model/failure.ts";
import type { Confirmation } from "../model/loss.ts";
import type { Identity } from "../model/identity.ts";
import type { RunOrigin } from "../model/origin.ts";
import type { Change, ClusterName, ClusterRef, Stage } from "../model/plan.ts";
import { Redactor } from "../redaction/redactor.ts";
import { maskingReporter, sourcedMasker } from "../redaction/sourced.ts";
import type { Reporter } from "../model/reporter.ts";
import { describeEffect, EffectLog, type Effect } from "../model/effect.ts";

export interface Tuning {
  /** How long the Lease stays valid after its holder has died. */
  leaseSeconds: number;
  /** The timeout of a request's first attempt. It doubles after each attempt that gets no answer. */
  requestTimeoutSeconds: number;
  /** How long a new pod may keep crashing or failing to start before the run fails. */
  podGraceSeconds: number;
}

export const DEFAULT_TUNING: Tuning = { leaseSeconds: 14, requestTimeoutSeconds: 5, podGraceSeconds: 30 };
export const DEFAULT_TIMEOUT_MS = 30 * 60_000;

export interface RunOptions {
  reporter: Reporter;
  /** One deadline for the whole run. */
  timeoutMs?: number;
  /** When the deadline's time begins, by `performance.now()`. Default: now. */
  startedAt?: number;
  /** Default true. */
  wait?: boolean;
  signal?: AbortSignal;
  tuning?: Partial<Tuning>;
  origin?: RunOrigin;
}

export type { RunInput };

/** What all steps of one run share: its clusters, its deadline, and the record of what it has done. */
export class Session {
  readonly input: RunInput;
  readonly component: Component;
  readonly home: Home;
  /** The cluster that holds the state and the Lease. */
  readonly stateCluster: ClusterName;
  readonly reporter: Reporter;
  readonly tuning: Tuning;
  readonly wait: boolean;
  readonly origin: RunOrigin;
  readonly redactor = new Redactor();
  /** Masks only what the imports give, directly or by a reference. */
  readonly imported = new Redactor();
  readonly changes = new ChangeSet();
  /** The titles of the writing tasks that have begun. */
  readonly tasks = new Set<string>();
  readonly effects = new EffectLog();
  readonly warnings = new Set<string>();
  /** The deployed clusters that did not answer at the last check, each with the reason. */
  readonly down = new Map<ClusterName, string>();
  /** The desired objects, once decided. */
  desired: readonly ClusterRef[] | undefined;
  /** The user's confirmation. It is set when the losses are checked, and cleared when the run has carried them out. */
  confirmed: Confirmation | undefined;
  /** For `delete`: the later parts of the landscape that are still installed. */
  leftBehind: readonly string[] | undefined;
  /** The run deletes the installation. */
  removesAll = false;
  /** The latest stage whose state is stored. */
  stage: Stage | undefined;
  /** Set once the Lease is held. From then on, each write first checks that the Lease is still ours. */
  beforeWrite: (() => Promise<void>) | undefined;
  #identity: Identity | undefined;
  readonly #scope: Scope;
  readonly #deadline: number;
  readonly #maskSourced: (text: string) => string;
  readonly #connections: Connections;
  #lastRetry: { at: number; message: string } | undefined;

  constructor(input: RunInput, options: RunOptions, connections: Connections) {
    const { timeoutMs = DEFAULT_TIMEOUT_MS, startedAt = performance.now() } = options;
    this.input = input;
    this.component = input.format;
    this.home = input.format.home(input.settings);
    this.stateCluster = stateClusterOf(input.format);
    this.#maskSourced = sourcedMasker(input);
    this.reporter = maskingReporter(options.reporter, this.#maskSourced);
    this.tuning = { ...DEFAULT_TUNING, ...options.tuning };
    this.wait = options.wait ?? true;
    this.origin = options.origin ?? {};
    this.#connections = connections;
    this.#deadline = startedAt + timeoutMs;
    this.#scope = scopeOf(options.signal);
    this.#scope.abortAfter(this.remainingMs(), () => this.#deadlineError(timeoutMs));
    this.addSecrets(input.secrets);
  }

  addSecrets(texts: readonly string[]): void {
    this.redactor.add(texts);
    this.imported.add(texts);
  }

  get signal(): AbortSignal {
    return this.#scope.signal;
  }

  /** The name in the marks on our objects. It distinguishes them from the objects of another installation. */
  get installation(): string {
    return `${this.home.namespace}/${this.home.name}`;
  }

  /** Known once the clusters' marks have been checked, which comes before any write. */
  get identity(): Identity {
    if (!this.#identity) throw new Error("the clusters have not been identified");
    return this.#identity;
  }

  identifyAs(id: string, adopted: readonly string[], inventory: readonly ClusterRef[] = []): void {
    this.#identity = {
      installation: this.installation,
      id,
      roleOf: (cluster) => this.roleOf(cluster),
      adopted: new Set(adopted),
      listed: new Set(inventory.map(keyOf)),
    };
  }

  /** By the clock of the state's cluster, because this machine's clock may be wrong. */
  now(): Date {
    return connectionTo(this.input, this.#connections, this.stateCluster).clock.now();
  }

  remainingMs(): number {
    return this.#deadline - performance.now();
  }

  abort(reason: Error): void {
    this.#scope.abort(reason);
  }

  /** The clusters that the imports use, with the state's cluster first. */
  get clusters(): ClusterName[] {
    return [...this.#connections.keys()];
  }

  /** All clusters except the state's cluster and those that are down. */
  get otherClusters(): ClusterName[] {
    return this.clusters.slice(1).filter((name) => !this.down.has(name));
  }

  /** The clusters whose API server is one of the component's own workloads. */
  get deployedClusters(): ClusterName[] {
    return Object.keys(this.component.deploys?.(this.input.settings) ?? {});
  }

  has(id: ClusterName): boolean {
    return this.#connections.has(id);
  }

  /** What the marks on this cluster's objects call it. Marks stay in the clusters, so these words never change. */
  roleOf(cluster: ClusterName): string {
    return markWordOf(this.component, cluster);
  }

  /** What messages call the cluster that a mark names. */
  labelOfRole(role: string): string {
    return this.label(clusterNames(this.component).find((name) => this.roleOf(name) === role) ?? role);
  }

  label(id: ClusterName): string {
    return labelOf(this.input, id);
  }

  cluster(id: ClusterName): Cluster {
    return new Cluster(connectionTo(this.input, this.#connections, id), {
      label: this.label(id),
      signal: this.signal,
      timeoutMs: this.tuning.requestTimeoutSeconds * 1000,
      beforeWrite: async () => this.beforeWrite?.(),
      onAnswer: this.reporter.debug,
      onWarning: (message) => this.warn(this.redactor.redact(message)),
      onPluginOutput: (message) => this.reporter.info(this.redactor.redact(`${this.label(id)}: ${message}`)),
      onRetry: (message, cause) => {
        this.#lastRetry = { at: performance.now(), message };
        this.reporter.progress(`retrying the ${this.label(id)}`, this.redactor.redact(cause));
      },
    });
  }

  /** Such as `runtime cluster: Deployment/garden/gardener-apiserver`. */
  describe({ cluster, ref }: ClusterRef): string {
    return `${this.label(cluster)}: ${describeRef(ref)}`;
  }

  record(change: Change): void {
    const known = this.changes.get(change)?.outcome;
    this.changes.record(change);
    if (change.outcome === "unchanged" || (change.outcome === "changed" && known === "created")) return;
    this.reporter.changed(change, this.label(change.cluster));
  }

  recordEffect(effect: Effect): void {
    if (this.effects.record(effect)) this.reporter.debug?.(`${this.label(effect.cluster)}: ${describeEffect(effect)}`);
  }

  /** Each distinct warning is reported once. */
  warn(text: string): void {
    const masked = this.#maskSourced(text);
    if (this.warnings.has(masked)) return;
    this.warnings.add(masked);
    this.reporter.warn(masked);
  }

  failure(error: unknown): Failure {
    const unapplied = this.desired?.filter((target) => !this.changes.get(target));
    return new Failure(this.redactor.redact(messageOf(error)), error, this.component, {
      changes: this.changes.all,
      unapplied,
    });
  }

  /** Runs the work, and turns whatever it throws into a `Failure`. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    try {
      for (const warning of this.input.warnings) this.warn(formatFinding(warning));
      return await work();
    } catch (error) {
      throw this.failure(error);
    } finally {
      this.#scope.end();
    }
  }

  #deadlineError(timeoutMs: number): DeadlineError {
    const retry = this.#lastRetry && performance.now() - this.#lastRetry.at < 70_000 ? this.#lastRetry : undefined;
    const cause = retry ? ` The last failed request was: ${retry.message}` : "";
    return new DeadlineError(`The deadline of ${timeoutMs / 1000} s passed. Run again, or raise --timeout.${cause}`);
  }
}

/** Runs one operation on connections of its own. */
export async function withSession<T>(
  input: RunInput,
  options: RunOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const connections = connect(input);
  try {
    const session = new Session(input, options, connections);
    return await session.run(() => work(session));
  } finally {
    for (const connection of connections.values()) connection.close();
  }
}
