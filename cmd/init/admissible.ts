import { valueAt } from "../../src/imports/document/field-access.ts";
import { InputError, type FieldPath, type Finding } from "../../src/imports/findings.ts";
import { isFields } from "../../src/kube/json.ts";

/** Fields above this depth are never left out, because the imports would then describe a different installation. */
const MIN_DEPTH = 3;

export interface Admitted<Loaded> {
  imports: object;
  loaded: Loaded;
  /** Why each field was left out. */
  omitted: Finding[];
}

/** The invalid field or, if the field is missing, the block that requires it. */
function fieldToOmit(imports: object, path: FieldPath): FieldPath {
  return path.length === 0 || valueAt(imports, path) !== undefined ? path : fieldToOmit(imports, path.slice(0, -1));
}

function without(value: unknown, [step, ...rest]: FieldPath): unknown {
  const entries = (Array.isArray(value) || isFields(value) ? Object.entries(value) : []).flatMap(([key, item]) => {
    if (key !== String(step)) return [[key, item] as const];
    return rest.length === 0 ? [] : [[key, without(item, rest)] as const];
  });
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/**
 * Leaves out rejected fields one by one, until `load` accepts the rest. Throws the original error if that does not
 * help.
 */
export async function admissible<Loaded>(
  imports: object,
  load: (imports: object) => Promise<Loaded>,
): Promise<Admitted<Loaded>> {
  try {
    return { imports, loaded: await load(imports), omitted: [] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const finding = error.findings.find(({ path }) => fieldToOmit(imports, path).length >= MIN_DEPTH);
    if (!finding) throw error;
    const rest = await admissible(without(imports, fieldToOmit(imports, finding.path)) as object, load).catch(() => {
      throw error;
    });
    return { ...rest, omitted: [finding, ...rest.omitted] };
  }
}
