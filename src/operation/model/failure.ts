import { InputError } from "../../imports/findings.ts";
import { messageOf } from "../../kube/errors.ts";
import type { Component } from "./component.ts";
import type { Change, ClusterRef } from "./plan.ts";
import { Refusal } from "./refusal.ts";

/** The run reached its deadline, and nothing else had gone wrong. */
export class DeadlineError extends Error {
  override readonly name = "DeadlineError";
}

/** Another run held the Lease until the deadline. */
export class LeaseHeld extends DeadlineError {}

export type FailureKind = "input" | "refused" | "failed" | "deadline";

export function kindOf(error: unknown): FailureKind {
  if (error instanceof Failure || error instanceof PartsFailure) return error.kind;
  if (error instanceof InputError) return "input";
  if (error instanceof Refusal) return "refused";
  const causes: unknown[] = error instanceof AggregateError ? error.errors : [error];
  return causes.every((cause) => cause instanceof DeadlineError) ? "deadline" : "failed";
}

/** How far a run came. */
export interface Progress {
  /** One entry for each object that the run has dealt with. */
  changes: readonly Change[];
  /** Desired objects that it has not applied. Undefined if it ended before it had decided. */
  unapplied: readonly ClusterRef[] | undefined;
}

/** How one part of a landscape has ended. */
export type PartResult<T> = { name: string; component: Component } & ({ value: T } | { error: unknown });

/** Some parts of a landscape have failed. Its message holds no secret value. */
export class PartsFailure<T = unknown> extends Error {
  override readonly name = "PartsFailure";
  readonly kind: FailureKind;
  readonly results: readonly PartResult<T>[];

  constructor(results: readonly PartResult<T>[], hasWritten: boolean) {
    const failed = results.filter((result) => "error" in result);
    const names = failed.map(({ name }) => name).join(", ");
    const summary = `Failed: ${names}.`;
    super([...failed.map(({ name, error }) => `${name}: ${messageOf(error)}`), summary].join("\n"));
    this.results = results;
    const [kind = "failed", other] = new Set(failed.map(({ error }) => kindOf(error)));
    // Bad input and a refusal both promise that nothing was written, so after a write the kind is "failed".
    this.kind = other || (hasWritten && kind !== "deadline") ? "failed" : kind;
  }
}

/** What every operation throws. Its message holds no secret value; its `cause` may. */
export class Failure extends Error implements Progress {
  override readonly name = "Failure";
  readonly kind: FailureKind;
  readonly changes: readonly Change[];
  readonly unapplied: readonly ClusterRef[] | undefined;
  readonly component: Component;

  constructor(message: string, cause: unknown, component: Component, { changes, unapplied }: Progress) {
    super(message, { cause });
    this.component = component;
    this.kind = kindOf(cause);
    this.changes = changes;
    this.unapplied = unapplied;
  }
}
