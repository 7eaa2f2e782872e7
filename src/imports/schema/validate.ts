import type { CompiledSchema } from "../../../schemas/index.js";
import { setValueAt, valueAt } from "../document/field-access.ts";
import { formatPath, type FieldPath, type Findings } from "../findings.ts";
import { describeViolations, type Fault } from "./violations.ts";

function faultsOf(imports: unknown, { validate }: CompiledSchema): Fault[] {
  if (validate(imports)) return [];
  const faults = describeViolations(validate.errors ?? [], imports);
  if (faults.length === 0) throw new Error("the imports do not fit their schema, and no reason was given");
  return faults;
}

/** The smallest imports that have this value at this path. */
function holding(path: FieldPath, value: unknown): unknown {
  return path.reduceRight((inner, step) => (typeof step === "number" ? [inner] : { [step]: inner }), value);
}

/** Checks the items of a Kubernetes `List` as if they stood in the list that holds the outermost `List`. */
function faultsOfItems(imports: unknown, path: FieldPath, compiled: CompiledSchema): Fault[] {
  const home = path.slice(0, path.indexOf("items") - 1);
  const prefix = formatPath(home);
  return faultsOf(holding(home, valueAt(imports, path)), compiled)
    .filter((fault) => formatPath(fault.path.slice(0, home.length)) === prefix)
    .map((fault) => ({ ...fault, path: [...path, ...fault.path.slice(home.length)] }));
}

/**
 * Reports the values that the schema refuses, replaces them with defaults, and returns their paths. `faulty` lists the
 * fields that have been reported already. `objectLists` lists the `items` field of each Kubernetes `List`.
 */
export function validateImports(
  imports: unknown,
  compiled: CompiledSchema,
  findings: Findings,
  { faulty, objectLists }: { faulty: readonly FieldPath[]; objectLists: readonly FieldPath[] },
): FieldPath[] {
  const faults = [
    ...faultsOf(imports, compiled),
    ...objectLists.flatMap((path) => faultsOfItems(imports, path, compiled)),
  ];
  if (faults.length === 0) return [];
  // If a required field is misspelt, the misspelling has been reported. Do not also report the field as missing.
  const misspelt = faulty.filter((path) => valueAt(imports, path) === undefined);
  const reported = new Set([...findings.errors.map(({ path }) => path), ...misspelt].map(formatPath));
  for (const { path, message } of faults) {
    if (!reported.has(formatPath(path))) findings.error(path, message);
    if (typeof valueAt(imports, path) !== "string") setValueAt(imports, path, undefined);
  }
  compiled.validate(imports);
  return faults.map(({ path }) => path);
}
