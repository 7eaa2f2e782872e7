import type { Finding } from "../imports/findings.ts";
import type { GardenerExports, ObjectChange, Progress } from "./api.ts";

export type ErrorKind = "input" | "refused" | "failed" | "deadline" | "aborted";

/**
 * The error with which every function of the library rejects. It is safe to log, because it prints no secret values.
 */
export class OperationError extends Error implements Progress {
  override readonly name = "OperationError";
  /** After `input`, nothing was written. After `deadline` and `aborted`, a retry may succeed. */
  readonly kind: ErrorKind;
  /** The errors in the input, each with its field path. */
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

  /**
   * The keys and certificates that the run stored before it failed. This is a getter, so that they are not logged with
   * the error.
   */
  get exports(): GardenerExports | undefined {
    return this.#exports;
  }
}
