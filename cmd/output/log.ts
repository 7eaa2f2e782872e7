import type { Reporter } from "../../src/operation/model/reporter.ts";

/** Everything that is written to stderr. */
export interface Log {
  reporter: Reporter;
  error(text: string): void;
  /** Ends the current step, so that a result can be printed below it. */
  settle(succeeded: boolean): void;
  close(): Promise<void>;
}
