import { InputError } from "./findings.ts";
import type { Finding } from "./findings.ts";
import type { ImportsFormat } from "./format.ts";
import { nearestName } from "./schema/nearest.ts";
import { child, isNull, originOf } from "./document/tree.ts";
import type { Tree } from "./document/tree.ts";

/**
 * Selects the component's format by the top-level block in the imports. Throws an `InputError` unless exactly one
 * matches.
 */
export function selectFormat<F extends ImportsFormat>(formats: readonly F[], tree: Tree, file: string | undefined): F {
  const refusal = (finding: Finding) => new InputError([{ file, ...finding }]);
  const blocks = formats.map(({ block, alsoBy = block }) => alsoBy);
  const need = `one component's block: ${blocks.join(", ")}`;
  if (tree.kind !== "mapping") {
    const message = `the imports ${isNull(tree) ? "are empty" : "are not a map"}; they need runtimeCluster and ${need}`;
    throw refusal({ path: [], message });
  }

  const keysOf = ({ block, alsoBy = block, spellings = [] }: F) => [
    block,
    alsoBy,
    ...spellings.filter(({ within, current }) => within.length === 0 && current === block).map(({ old }) => old),
  ];
  const present = formats.filter((candidate) => keysOf(candidate).some((key) => child(tree, key)));
  const [format, second] = present.every(({ yields }) => yields) ? present : present.filter(({ yields }) => !yields);
  if (format && second) {
    const message = `cannot be given together with ${format.block}: an imports file holds one component, so give each its own file`;
    throw refusal({ path: [second.block], message, ...originOf(tree, [second.block]) });
  }
  if (format) return format;

  const guesses = [...tree.fields].flatMap(([key, field]) => {
    const block = nearestName(key, blocks);
    return block !== undefined && Math.abs(key.length - block.length) < 4
      ? [{ key, block, file: field.file, line: field.line }]
      : [];
  });
  const empty = guesses.find(({ key }) => blocks.includes(key));
  if (empty)
    throw refusal({
      path: [empty.key],
      file: empty.file,
      line: empty.line,
      message: "is empty; indent its fields below it, or write {}",
    });
  const [guess] = guesses;
  if (guess)
    throw refusal({
      path: [guess.key],
      file: guess.file,
      line: guess.line,
      message: `is not a known field; did you mean ${guess.block}?`,
    });
  throw refusal({ path: [], message: `the imports need ${need}` });
}
