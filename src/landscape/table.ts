import { admission } from "./admission/index.ts";
import { contents } from "./contents/index.ts";
import type { PartKind } from "./model/part-kind.ts";
import { seeds } from "./seeds/index.ts";

/**
 * The parts of a landscape that follow its control plane, in the order in which they run. `delete` goes the other way.
 * The parts of one row run side by side.
 */
export const PART_KINDS: readonly PartKind[] = [admission, contents, seeds];
