import { setAt, stepsOf } from "./apply/field-sets.ts";
import { isPerson, otherEntries } from "./apply/managers.ts";
import type { Live, ManagedFieldsEntry } from "./objects.ts";

/** An annotation under a domain of some tool's own. */
const TOOLS_OWN = /^(?!([^/]+\.)?(kubernetes|k8s)\.io\/)[^/]+\.[^/]+\//;
/** How a copy names its source, whoever wrote that down. */
const COPY = /\/(reflects|replicate-from|replicated-(at|from)|origin)$/;

/** The programs that have written a Secret's data, or this key of it. */
export function writersOf(secret: Live<object>, key?: string): ManagedFieldsEntry[] {
  const wrote = ({ fieldsV1 }: ManagedFieldsEntry): boolean =>
    ["data", "stringData"].some((map) => setAt(fieldsV1, stepsOf(key === undefined ? [map] : [map, key])));
  return otherEntries(secret).filter((entry) => !isPerson(entry) && wrote(entry));
}

/** A tool that keeps a Secret current notes on it what it wrote, or from where. A script that made it once does not. */
export function secretKeeperOf(secret: Live<object>): string | undefined {
  const notes = Object.keys(secret.metadata.annotations ?? {}).filter((key) => TOOLS_OWN.test(key));
  const writers = writersOf(secret);
  const isWriters = (key: string): boolean =>
    writers.some(({ fieldsV1 }) => setAt(fieldsV1, stepsOf(["metadata", "annotations", key])));
  const note = notes.find((key) => COPY.test(key) || isWriters(key));
  return note && `the tool behind its annotation ${note}`;
}
