// What came from `fromEnv`, or as the text of a `fromFile`, is secret by its origin, whichever field it went into.
import type { Reporter } from "../model/reporter.ts";
import { MASK, Redactor } from "./redactor.ts";

type Mask = (text: string) => string;

interface Input {
  sourced?: readonly string[];
}

/**
 * A mask for the fields of objects. It also hides very short values, which `mask` skips because they would match by
 * chance inside a sentence.
 */
export function hidingShortValues({ sourced }: Input, mask: Mask): Mask {
  const values = new Set(sourced);
  return (text) => (text !== "" && values.has(text) ? MASK : mask(text));
}

/** A mask for our own messages. They quote no secret field, but may quote any other field, such as a domain. */
export function sourcedMasker({ sourced = [] }: Input): Mask {
  const redactor = new Redactor();
  redactor.add(sourced);
  return redactor.masker();
}

/** Masks what a run logs. The names of steps and objects are not masked. */
export function maskingReporter(reporter: Reporter, mask: Mask): Reporter {
  return {
    step: (title) => reporter.step(title),
    progress: (subject, state) => reporter.progress(subject, state && mask(state)),
    changed: (change, cluster) => reporter.changed(change, cluster),
    info: (text) => reporter.info(mask(text)),
    warn: (text) => reporter.warn(mask(text)),
    debug: reporter.debug && ((text) => reporter.debug?.(text)),
  };
}
