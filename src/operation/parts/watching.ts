import { scopeOf, type Scope } from "../../kube/abort.ts";
import { Slots } from "../../kube/connection/slots.ts";
import type { Check, Credential } from "../model/plan.ts";
import type { Reconciled, ReconcileOptions } from "../commands/reconcile.ts";
import { Refusal } from "../model/refusal.ts";
import { watch, type WatchOptions } from "../watch/index.ts";
import { gardenAvailability, installedParts, unusableReason } from "./foundation.ts";
import { groupsToRun, partsOf, reporterFor, SIDE_BY_SIDE, type Parts, type Part } from "./list.ts";
import { optionsOfLater } from "./writing.ts";

export interface PartsWatchOptions extends ReconcileOptions {
  signal: AbortSignal;
  /** Calls the listener with each new valid set of imports. */
  onInput(listener: (allParts: Parts) => void): void;
  reconciled(part: Part, result: Reconciled): void;
  failed(part: Part, error: unknown, retryInMs: number): void;
  credentials(part: Part, credentials: readonly Credential[]): void;
  checks?(part: Part, checks: readonly Check[]): void;
}

/**
 * Each part has its own watch. When the imports change, the watches of the later parts stop, and then start again in
 * order.
 */
class PartsWatch {
  readonly #options: PartsWatchOptions;
  readonly #slots = new Slots(SIDE_BY_SIDE);
  readonly #all: Scope;
  readonly #running = new Set<Promise<void>>();
  #allParts: Parts;
  #later: Scope | undefined;

  constructor(allParts: Parts, options: PartsWatchOptions) {
    this.#allParts = allParts;
    this.#options = options;
    this.#all = scopeOf(options.signal);
  }

  async run(): Promise<void> {
    const first = (): Part => partsOf(this.#allParts)[0] as Part;
    const options = this.#optionsOf(first, this.#all.signal, () => {
      if (this.#later) return;
      this.#later = scopeOf(this.#all.signal);
      const { signal } = this.#later;
      // Looking at the garden fails only if the watch is stopped.
      this.#rest(first(), signal).then(
        (groups) => signal.aborted || this.#start(signal, groups),
        () => {},
      );
    });
    const onInput: WatchOptions["onInput"] = (listener) =>
      this.#options.onInput((allParts) => {
        this.#later?.end();
        this.#allParts = allParts;
        this.#later = undefined;
        listener(first().input);
      });
    try {
      await watch(first().input, { ...options, onInput });
      if (!this.#options.signal.aborted) this.#all.signal.throwIfAborted();
    } finally {
      this.#all.end();
      // Each watch releases its Lease.
      await Promise.all(this.#running);
    }
  }

  async #rest(first: Part, signal: AbortSignal): Promise<Parts["groups"]> {
    const { groups, foundation } = this.#allParts;
    const rest = groups.map((group) => group.filter((part) => part !== first));
    if (!foundation || !rest.flat().some(({ dormant }) => dormant)) return groupsToRun(rest);
    return groupsToRun(rest, installedParts(await gardenAvailability(foundation, { ...this.#options, signal })));
  }

  /** The next group starts once every part of this one has had its first try. */
  #start(signal: AbortSignal, [group, ...next]: Parts["groups"]): void {
    const untried = new Set(group);
    for (const part of group ?? []) {
      const tried = (): void => {
        if (untried.delete(part) && untried.size === 0 && !signal.aborted) this.#start(signal, next);
      };
      const running = watch(
        part.input,
        this.#optionsOf(() => part, signal, tried),
      )
        .catch((error: unknown) => (signal.aborted ? undefined : this.#all.abort(error)))
        .finally(() => this.#running.delete(running));
      this.#running.add(running);
    }
  }

  /**
   * Checks that the garden is ours. If the first part is watched too, it has made this check before any later part
   * starts.
   */
  async #checkOwner(signal: AbortSignal): Promise<void> {
    const { foundation } = this.#allParts;
    if (!foundation || partsOf(this.#allParts).includes(foundation.part)) return;
    const garden = await gardenAvailability(foundation, { ...this.#options, signal });
    if (garden.state !== "serving") throw new Refusal(unusableReason(foundation, garden));
  }

  #optionsOf(part: () => Part, signal: AbortSignal, tried: () => void): WatchOptions {
    const options = this.#options;
    const isLater = part().provided !== undefined;
    return {
      ...(isLater ? optionsOfLater(options) : options),
      signal,
      reporter: this.#allParts.foundation ? reporterFor(options.reporter, part(), true) : options.reporter,
      inTurn: isLater ? (work) => this.#slots.run(() => this.#checkOwner(signal).then(work)) : undefined,
      onInput: () => {},
      credentials: (credentials) => options.credentials(part(), credentials),
      checks: (checks) => options.checks?.(part(), checks),
      reconciled: (result, input) => {
        options.reconciled(part(), result);
        if (input === part().input) tried();
      },
      failed: (error, retryInMs) => {
        options.failed(part(), error, retryInMs);
        if (isLater) tried();
      },
    };
  }
}

/** Keeps every part reconciled until the signal fires. */
export function watchParts(allParts: Parts, options: PartsWatchOptions): Promise<void> {
  return new PartsWatch(allParts, options).run();
}
