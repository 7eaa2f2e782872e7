import { InputError } from "./findings.ts";
import type { Finding } from "./findings.ts";
import type { ImportsFormat } from "./format.ts";
import { nearestName } from "./schema/nearest.ts";
import { child, isNull } from "./document/tree.ts";
import type { Tree } from "./document/tree.ts";

/** The one format whose block the imports hold. */
export function selectFormat<F extends ImportsFormat>(formats: readonly F[], tree: Tree, file: string | undefined): F {
  const refusal = (finding: Finding) => new InputError([{ file, ...finding }]);
  const blocks = formats.map(({ block }) => block);
  const need = `one component's block: ${blocks.join(", ")}`;
  if (tree.kind !== "mapping") {
    const message = `the imports ${isNull(tree) ? "are empty" : "are not a map"}; they need runtimeCluster and ${need}`;
    throw refusal({ path: [], message });
  }

  const keysOf = ({ block, spellings = [] }: F) => [
    block,
    ...spellings.filter(({ within, current }) => within.length === 0 && current === block).map(({ old }) => old),
  ];
  const [format, second] = formats.filter((candidate) => keysOf(candidate).some((key) => child(tree, key)));
  if (format && second) {
    const message = `cannot stand beside ${format.block}: an imports file holds one component, so give each its own file`;
    throw refusal({ path: [second.block], message, line: tree.fields.get(second.block)?.line });
  }
  if (format) return format;

  const guesses = [...tree.fields].flatMap(([key, { line }]) => {
    const block = nearestName(key, blocks);
    return block !== undefined && Math.abs(key.length - block.length) < 4 ? [{ key, block, line }] : [];
  });
  const empty = guesses.find(({ key }) => blocks.includes(key));
  if (empty)
    throw refusal({
      path: [empty.key],
      line: empty.line,
      message: "is empty; indent its fields below it, or write {}",
    });
  const [guess] = guesses;
  if (guess)
    throw refusal({
      path: [guess.key],
      line: guess.line,
      message: `is not a known field; did you mean ${guess.block}?`,
    });
  throw refusal({ path: [], message: `the imports need ${need}` });
}
