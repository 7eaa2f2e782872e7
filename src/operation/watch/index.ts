import { scopeOf, sleep } from "../../kube/abort.ts";
import { listSome } from "../../kube/list-some.ts";
import { openClusterWatch, type ClusterWatch } from "./cluster-watch.ts";
import { Failure } from "../model/failure.ts";
import { excluding } from "../state/inventory.ts";
import type { Check, Credential, Desired } from "../model/plan.ts";
import { tasksOf } from "../prepare/preview.ts";
import { isWriting } from "../tasks/run.ts";
import { prepare } from "../prepare/index.ts";
import {
  keepsExports,
  NeverSettles,
  reconcile,
  type Reconciled,
  type ReconcileOptions,
} from "../commands/reconcile.ts";
import { SILENT } from "../model/reporter.ts";
import { withSession, type RunInput } from "../session/session.ts";
import type { LiveCache } from "../session/live-cache.ts";

export interface WatchOptions extends ReconcileOptions {
  signal: AbortSignal;
  /** Calls the listener with each new valid set of imports. */
  onInput(listener: (input: RunInput) => void): void;
  reconciled(result: Reconciled, input: RunInput): void;
  failed(error: unknown, retryInMs: number): void;
  credentials(credentials: readonly Credential[]): void;
  checks?(checks: readonly Check[]): void;
  /** Delays a reconcile until fewer than the maximum number of parts are running. */
  inTurn?<T>(work: () => Promise<T>): Promise<T>;
}

/** Changes this close together are one burst. */
const BURST_MS = 50;
const LONGEST_BURST_MS = 2_000;
const FIRST_BACK_OFF_MS = 1_000;
const LONGEST_BACK_OFF_MS = 5 * 60_000;
/** After failures, even a change waits up to this long, because the failing run itself may have made that change. */
const LONGEST_HOLD_MS = 10_000;
/** The interval of a read-only check for what no watch shows: a revoked token, or the next step of a rotation. */
const CHECK_MS = 10 * 60_000;
const SOONEST_CHECK_MS = 1_000;
const PENDING_CHECK_MS = 30_000;

export function backOffMs(failures: number): number {
  return Math.min(FIRST_BACK_OFF_MS * 2 ** (failures - 1), LONGEST_BACK_OFF_MS);
}

/**
 * The time until the next check. A renewal that was already due at `lookedMs` has been tried. One that became due after
 * that still counts.
 */
export function untilNextCheck(credentials: readonly Credential[], lookedMs: number, nowMs: number): number {
  const renewals = credentials.flatMap(({ renewAt }) =>
    renewAt && renewAt.getTime() >= lookedMs ? [renewAt.getTime() - nowMs] : [],
  );
  return Math.max(SOONEST_CHECK_MS, Math.min(CHECK_MS, ...renewals));
}

class Watch {
  readonly #options: WatchOptions;
  #input: RunInput;
  #clusters: ClusterWatch;
  #newInput: RunInput | undefined;
  /** Ends the reconcile or the pause under way. */
  #interrupt = (): void => {};
  #failures = 0;

  constructor(input: RunInput, options: WatchOptions) {
    this.#options = options;
    this.#input = input;
    this.#clusters = openClusterWatch(input, options);
    options.onInput((next) => {
      this.#newInput = next;
      this.#interrupt();
    });
  }

  async run(): Promise<void> {
    const { signal, reporter } = this.#options;
    try {
      for (let first = true; ; first = false) {
        const pauseMs = await this.#reconcile(first);
        const reason = await this.#idle(pauseMs).catch((error: unknown) =>
          signal.aborted ? undefined : Promise.reject(error),
        );
        if (reason === undefined) return;
        reporter.info(`Reconcile, because ${reason}`);
      }
    } finally {
      this.#clusters.close();
    }
  }

  /** Gives the time until the next retry or check. */
  async #reconcile(first: boolean): Promise<number> {
    const options = this.#options;
    if (this.#newInput) {
      this.#clusters.close();
      this.#input = this.#newInput;
      this.#newInput = undefined;
      this.#failures = 0;
      this.#clusters = openClusterWatch(this.#input, options);
    }
    const scope = scopeOf(options.signal);
    this.#interrupt = () => scope.abort(new Error("the imports have changed"));
    let seen: { cache: LiveCache; desired: readonly Desired[] } | undefined;
    try {
      const work = (): Promise<Reconciled> =>
        reconcile(this.#input, {
          ...options,
          signal: scope.signal,
          continuous: true,
          onRead: (cache, desired) => (seen = { cache, desired }),
        });
      const result = await (options.inTurn?.(work) ?? work());
      this.#failures = 0;
      options.reconciled(result, this.#input);
      const credentials = result.plan.credentials ?? [];
      options.credentials(credentials);
      options.checks?.(result.plan.checks ?? []);
      if (result.pending.length > 0) return PENDING_CHECK_MS;
      // Check again soon, to learn the dates of new credentials and to find an edit that was made while the run waited.
      const wrote = result.changes.some(({ outcome }) => outcome !== "unchanged");
      const { looked, ended } = result.times;
      return wrote ? SOONEST_CHECK_MS : untilNextCheck(credentials, looked.getTime(), ended.getTime());
    } catch (error) {
      if (options.signal.aborted || (first && error instanceof Failure && error.cause instanceof NeverSettles))
        throw error;
      if (this.#newInput) return 0;
      options.failed(error, backOffMs(++this.#failures));
      return backOffMs(this.#failures);
    } finally {
      scope.end();
      if (seen) this.#clusters.expect(seen.cache, seen.desired);
    }
  }

  /** Writes nothing. Gives the reason for the next reconcile. */
  async #idle(firstPauseMs: number): Promise<string> {
    const { watcher } = this.#clusters;
    const holdMs = this.#failures > 0 ? Math.min(firstPauseMs, LONGEST_HOLD_MS) : 0;
    let wakeAt = performance.now() + firstPauseMs;
    if (!this.#newInput) await this.#pause(holdMs, false);
    for (;;) {
      if (this.#newInput) return "the imports have changed";
      if (watcher.changed().length > 0) await this.#waitForQuiet();
      const changed = watcher.changed().map((subject) => subject.replace(/^\w+\/[^/]*\//, ""));
      if (changed.length > 0) return `${listSome(changed, 1)} changed`;
      if (performance.now() < wakeAt) {
        await this.#pause(wakeAt - performance.now(), true);
        continue;
      }
      if (this.#failures > 0) return "the last reconcile failed";
      const next = await this.#check();
      if (typeof next === "string") return next;
      wakeAt = performance.now() + next;
    }
  }

  async #waitForQuiet(): Promise<void> {
    const until = performance.now() + LONGEST_BURST_MS;
    while ((await this.#pause(BURST_MS, true)) && !this.#newInput && performance.now() < until);
  }

  /** Pauses. True if the pause was ended early, by new imports or, with `untilChange`, by a change. */
  async #pause(ms: number, untilChange: boolean): Promise<boolean> {
    const { signal } = this.#options;
    const { eventStream } = this.#clusters.watcher;
    const scope = scopeOf(signal);
    const wake = (this.#interrupt = (): void => scope.abort());
    if (untilChange) eventStream.on("change", wake);
    const cutShort = await sleep(ms, scope.signal).then(
      () => false,
      () => true,
    );
    eventStream.off("change", wake);
    scope.end();
    signal.throwIfAborted();
    return cutShort;
  }

  /** Gives a reason to reconcile, or the time until the next check. */
  async #check(): Promise<string | number> {
    const prepared = await withSession(this.#input, { ...this.#options, reporter: SILENT }, async (session) => ({
      ...(await prepare(session)),
      ended: session.now(),
    })).catch(() => undefined);
    this.#options.signal.throwIfAborted();
    if (!prepared) return "a check of the clusters failed";
    const { plan, preview, store, context, ended } = prepared;
    this.#options.credentials(plan.credentials ?? []);
    this.#options.checks?.(plan.checks ?? []);
    // If there is nowhere to export to, the state never records an export. That is no reason to reconcile.
    const changes = keepsExports(this.#options) ? preview.changes : excluding(preview.changes, [store.place]);
    const [{ preliminary }, ...later] = plan.stages;
    const steps = later.length > 0 || preliminary !== undefined || tasksOf(preview.stages).some(isWriting);
    const work = steps || changes.some(({ outcome }) => outcome !== "unchanged");
    return work
      ? plan.keyChanges?.length
        ? "a renewal or rotation is due"
        : "a check found work to do"
      : untilNextCheck(plan.credentials ?? [], context.now.getTime(), ended.getTime());
  }
}

/** Reconciles now, and again on drift, on changed input and when a renewal is due. It ends when the signal fires. */
export function watch(input: RunInput, options: WatchOptions): Promise<void> {
  return new Watch(input, options).run();
}
