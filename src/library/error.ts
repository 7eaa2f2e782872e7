import type { Finding } from "../imports/findings.ts";
import type { GardenerExports, ObjectChange, Progress } from "./api.ts";

export type ErrorKind = "input" | "refused" | "failed" | "deadline" | "aborted";

/** What every function of the library rejects with. It is safe to log: printing it shows no secret value. */
export class OperationError extends Error implements Progress {
  override readonly name = "OperationError";
  /** Nothing was written for `input`; a retry may succeed after `deadline` and `aborted`. */
  readonly kind: ErrorKind;
  /** The faults of the input, each with its field path. */
  readonly findings: readonly Finding[];
  readonly applicationDeployed: boolean;
  readonly runtimeDeployed: boolean;
  readonly changes: ObjectChange[];
  readonly #exports: GardenerExports | undefined;

  constructor(
    kind: ErrorKind,
    message: string,
    details: Partial<Progress & { findings: readonly Finding[]; exports: GardenerExports }> = {},
  ) {
    super(message);
    this.kind = kind;
    this.findings = details.findings ?? [];
    this.applicationDeployed = details.applicationDeployed ?? false;
    this.runtimeDeployed = details.runtimeDeployed ?? false;
    this.changes = details.changes ?? [];
    this.#exports = details.exports;
  }

  /** The keys and certificates that the run had stored before it failed. A getter, so that logging leaves them out. */
  get exports(): GardenerExports | undefined {
    return this.#exports;
  }
}
