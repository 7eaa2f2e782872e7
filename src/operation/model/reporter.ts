import { describeRef } from "../../kube/objects.ts";
import type { Change } from "./plan.ts";

/** What a run reports while it works. No text holds a secret value. */
export interface Reporter {
  /** A step begins. The previous step has succeeded. */
  step(title: string): void;
  /** What the step is waiting for, or how far it has come. Undefined removes the subject from the display. */
  progress(subject: string, state: string | undefined): void;
  changed(change: Change, cluster: string): void;
  info(text: string): void;
  warn(text: string): void;
  /** If present, it is called for every request. */
  debug?(text: string): void;
}

export const SILENT: Reporter = { step() {}, progress() {}, changed() {}, info() {}, warn() {} };

/** winston's logger and `console` both fit. */
export interface Logger {
  debug(message: string): unknown;
  info(message: string): unknown;
  warn(message: string): unknown;
}

/** One plain line for each thing that happens. */
export function loggingReporter(logger: Logger): Reporter {
  const states = new Map<string, string | undefined>();
  return {
    step: (title) => logger.info(title),
    progress: (subject, state) => {
      if (state !== undefined && state !== states.get(subject)) logger.info(`${subject}: ${state}`);
      states.set(subject, state);
    },
    changed: ({ ref, outcome, drifted }, cluster) =>
      logger.info(`${cluster}: ${describeRef(ref)} ${outcome}${drifted ? " (repaired)" : ""}`),
    info: (text) => logger.info(text),
    warn: (text) => logger.warn(text),
  };
}
