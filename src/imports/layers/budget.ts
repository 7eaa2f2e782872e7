import { setImmediate } from "node:timers/promises";
import { LimitError, limits, type Tree } from "../document/tree.ts";
import { parseTrees } from "../document/yaml.ts";

/** How long reading may go on before signals and timers get a turn. Parsing one file cannot be interrupted. */
const SLICE_MS = 20;

function exceeded(limit: string): LimitError {
  return new LimitError(`makes the imports, overlays and sources together exceed the limit of ${limit}`);
}

/**
 * Counts the imports, overlays and sources together against the limits. A source counts each time that it is named. The
 * methods throw a `LimitError` as soon as a limit is exceeded.
 */
export class Budget {
  #sources = 0;
  #bytes = 0;
  #values = 0;
  #characters = 0;
  #pausedAt = performance.now();

  /** Counts one use of a source. `within` is the number of sources that it is nested in. */
  addSource(within: number): void {
    if (++this.#sources > limits.sources) throw exceeded(`${limits.sources} uses of fromFile and fromEnv`);
    if (within > limits.depth) throw exceeded(`${limits.depth} nested sources`);
  }

  addText(text: string): void {
    this.#bytes += Buffer.byteLength(text);
    if (this.#bytes > limits.inputBytes) throw exceeded(`${limits.inputBytes / 2 ** 20} MiB`);
  }

  /** Parses the documents of a text. Throws before building them if they have too many values. */
  parse(text: string): Tree[] {
    return parseTrees(text, this.#values);
  }

  /** Counts a tree that stands `depth` levels below the top of the imports, with its aliases expanded. */
  addTree(tree: Tree, depth: number): void {
    if (depth > limits.depth) throw exceeded(`${limits.depth} levels`);
    this.#addValue(tree.kind === "scalar" ? tree.text : "");
    if (tree.kind === "list") for (const item of tree.items) this.addTree(item, depth + 1);
    if (tree.kind !== "mapping") return;
    for (const [key, { value }] of tree.fields) {
      this.#addValue(key);
      this.addTree(value, depth + 1);
    }
  }

  /** Lets a signal or the deadline end the run. Without this, work that never waits for I/O would block both. */
  async pause(): Promise<void> {
    if (performance.now() - this.#pausedAt < SLICE_MS) return;
    await setImmediate();
    this.#pausedAt = performance.now();
  }

  #addValue(text: string): void {
    this.#characters += text.length;
    if (++this.#values > limits.values) throw exceeded(`${limits.values} values`);
    if (this.#characters > limits.characters) throw exceeded(`${limits.characters} characters`);
  }
}
