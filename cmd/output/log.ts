import type { Reporter } from "../../src/operation/model/reporter.ts";

/** All that goes to stderr. */
export interface Log {
  reporter: Reporter;
  error(text: string): void;
  /** Ends the step under way, so that a result can be printed below it. */
  settle(well: boolean): void;
  close(): Promise<void>;
}
