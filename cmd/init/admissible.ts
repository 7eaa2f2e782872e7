import { valueAt } from "../../src/imports/document/field-access.ts";
import { InputError, type FieldPath, type Finding } from "../../src/imports/findings.ts";
import { isFields } from "../../src/kube/json.ts";

/** Nothing nearer to the top is given up: without it, the imports would describe another installation. */
const LEAST_DEPTH = 3;

export interface Admitted<Loaded> {
  imports: object;
  loaded: Loaded;
  /** Why each field was left out. */
  omitted: Finding[];
}

/** The faulty field or, for one that is missing, the block that needs it. */
function culprit(imports: object, path: FieldPath): FieldPath {
  return path.length === 0 || valueAt(imports, path) !== undefined ? path : culprit(imports, path.slice(0, -1));
}

function without(value: unknown, [step, ...rest]: FieldPath): unknown {
  const entries = (Array.isArray(value) || isFields(value) ? Object.entries(value) : []).flatMap(([key, item]) => {
    if (key !== String(step)) return [[key, item] as const];
    return rest.length === 0 ? [] : [[key, without(item, rest)] as const];
  });
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** Leaves out one refused field after the other, until `load` accepts the rest. Throws the errors that this cannot cure. */
export async function admissible<Loaded>(
  imports: object,
  load: (imports: object) => Promise<Loaded>,
): Promise<Admitted<Loaded>> {
  try {
    return { imports, loaded: await load(imports), omitted: [] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const finding = error.findings.find(({ path }) => culprit(imports, path).length >= LEAST_DEPTH);
    if (!finding) throw error;
    const rest = await admissible(without(imports, culprit(imports, finding.path)) as object, load).catch(() => {
      throw error;
    });
    return { ...rest, omitted: [finding, ...rest.omitted] };
  }
}
