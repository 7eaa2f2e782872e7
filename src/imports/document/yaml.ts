import { dump, DUMP_SCHEMA, defineScalarTag, NOT_RESOLVED, parseEvents, YAMLException } from "js-yaml";
import type { DumpOptions } from "js-yaml";
import { syntaxHint } from "./pasted.ts";
import { DocumentError, isNull, LimitError, limits, toValue } from "./tree.ts";
import type { Tree } from "./tree.ts";
import { hasMoreLines, holdsMoreValues } from "./yaml-count.ts";
import { resolvePlain } from "./yaml-scalar.ts";
import { TreeBuilder } from "./yaml-tree.ts";

/** Reads one YAML or JSON document as Kubernetes would; an empty text gives null. Throws a `DocumentError`. */
export function parseYaml(text: string): unknown {
  return toValue(parseTree(text));
}

/** Like `parseYaml`, but keeps each value's line number and original text. */
export function parseTree(text: string): Tree {
  return onlyDocument(parseTrees(text));
}

export function onlyDocument([first, second]: readonly Tree[]): Tree {
  if (second) throw new DocumentError("holds more than one YAML document", second.line);
  return first ?? { kind: "scalar", value: null, text: "" };
}

/**
 * Parses every document that is not empty. `valuesBefore` is the number of values already read from other texts, which
 * count towards the limit.
 */
export function parseTrees(text: string, valuesBefore = 0): Tree[] {
  if (hasMoreLines(text, limits.lines)) throw new LimitError(`has more than ${limits.lines} lines`);
  const source = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  if (holdsMoreValues(source, limits.values - valuesBefore)) {
    const others = valuesBefore > 0 ? ", together with the input before it" : "";
    throw new LimitError(`holds more than ${limits.values} values${others}`);
  }
  try {
    const events = parseEvents(source, { maxDepth: limits.depth + 2 });
    return new TreeBuilder(source, events).documents().filter((tree) => !isNull(tree));
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The parser's error quotes the text, which may hold a secret, so it is not kept as the cause.
    const line = error.mark && error.mark.line + 1;
    if (error.reason.includes("maxDepth"))
      throw new LimitError(`is nested more than ${limits.depth} levels deep`, line);
    throw new DocumentError(describeSyntaxError(error) + syntaxHint(source, error.mark?.line ?? 0), line);
  }
}

function describeSyntaxError({ reason, mark }: YAMLException): string {
  // Cut off the part of the reason that quotes the text. That part starts at a colon or a quotation mark.
  const general = reason.replace(/(: | ").*/s, "");
  return `is not valid YAML or JSON: ${general}${mark ? ` (column ${mark.column + 1})` : ""}`;
}

/** Writes YAML that means the same to Kubernetes and to 1.1 and 1.2 parsers. Undefined fields are left out. */
export function toYaml(value: unknown, layout: Pick<DumpOptions, "flowLevel" | "sortKeys"> = {}): string {
  // Makes the writer also quote the few strings that only Go takes for numbers, such as `0X1F` and `1_0e3`.
  const goNumber = defineScalarTag("!go-number", {
    implicit: true,
    resolve: (text) => (typeof resolvePlain(text) === "number" ? 0 : NOT_RESOLVED),
    identify: () => false,
  });
  const schema = DUMP_SCHEMA.withTags(goNumber);
  return dump(value, { schema, lineWidth: -1, noRefs: true, skipInvalid: true, quoteStyle: "double", ...layout });
}
