import type { ObserveContext } from "./component.ts";
import type { Task, TaskContext } from "./plan.ts";

/** A task that gives a result. It writes only what its `effects` declare, and cannot save a state. */
export interface ActionTask<Result> extends Pick<Task<never>, "title" | "effects" | "needs"> {
  run(context: TaskContext<never>): Promise<Result>;
}

/**
 * Work that a component offers outside a reconcile, such as taking a backup. It reaches only the cluster that holds the
 * state, so it also runs while the other clusters are down, and before the first installation.
 */
export interface Action<Settings, State, Result> {
  /**
   * If set, the action holds the Lease, and the history lists it under this name. Otherwise it neither waits for another
   * run nor holds one up, so every object that it creates needs a name of its own.
   */
  exclusiveAs?: "backup";
  /** Reads the cluster and decides, with no write. It may throw a `Refusal`. */
  plan(settings: Settings, context: ObserveContext<State>): Promise<ActionTask<Result>>;
}
