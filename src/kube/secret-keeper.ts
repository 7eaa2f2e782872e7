import { setAt, stepsOf } from "./apply/field-sets.ts";
import { isPerson, otherEntries } from "./apply/managers.ts";
import type { Live, ManagedFieldsEntry } from "./objects.ts";

/** Matches an annotation with a tool's own domain prefix, and not one of Kubernetes' own. */
const TOOL_ANNOTATION = /^(?!([^/]+\.)?(kubernetes|k8s)\.io\/)[^/]+\.[^/]+\//;
/** Matches annotations that name the source of a copied Secret, whichever manager wrote them. */
const COPY = /\/(reflects|replicate-from|replicated-(at|from)|origin)$/;

/** The programs that have written a Secret's data, or this key of it. */
export function writersOf(secret: Live<object>, key?: string): ManagedFieldsEntry[] {
  const wrote = ({ fieldsV1 }: ManagedFieldsEntry): boolean =>
    ["data", "stringData"].some((map) => setAt(fieldsV1, stepsOf(key === undefined ? [map] : [map, key])));
  return otherEntries(secret).filter((entry) => !isPerson(entry) && wrote(entry));
}

/**
 * Names the tool that keeps a Secret up to date, if any. Such a tool annotates the Secret with what it wrote or where
 * it came from. A script that created the Secret once does not.
 */
export function secretManagerOf(secret: Live<object>): string | undefined {
  const notes = Object.keys(secret.metadata.annotations ?? {}).filter((key) => TOOL_ANNOTATION.test(key));
  const writers = writersOf(secret);
  const isSetByWriter = (key: string): boolean =>
    writers.some(({ fieldsV1 }) => setAt(fieldsV1, stepsOf(["metadata", "annotations", key])));
  const note = notes.find((key) => COPY.test(key) || isSetByWriter(key));
  return note && `the tool that uses its annotation ${note}`;
}
