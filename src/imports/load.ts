import { loadSchema } from "../../schemas/index.js";
import type { CompiledSchema } from "../../schemas/index.js";
import { readDescriptor } from "./descriptor/index.ts";
import { overlap, setValueAt, valueAt } from "./document/field-access.ts";
import { documentFinding, folderOf, readText } from "./document/file.ts";
import { Findings, formatPath, InputError } from "./findings.ts";
import type { FieldPath, Finding, Locate } from "./findings.ts";
import type { Allowances, ImportsFormat } from "./format.ts";
import type { ClusterAccess } from "./kubeconfig/index.ts";
import { credentialsOf, localAccess } from "./kubeconfig/local-access.ts";
import { normalise } from "./schema/normalise.ts";
import { tidyFindings } from "./report.ts";
import { selectFormat } from "./select.ts";
import { respell } from "./schema/spellings.ts";
import { resolveTarget, targetOf } from "./kubeconfig/target.ts";
import type { ResolvedTarget } from "./kubeconfig/target.ts";
import { fromValue, lineOf, withoutNullItems } from "./document/tree.ts";
import type { Tree } from "./document/tree.ts";
import type { Unfilled } from "./schema/unfilled.ts";
import { describeViolations } from "./schema/violations.ts";
import { parseTree } from "./document/yaml.ts";

export interface InputSource {
  imports: { path: string } | { value: unknown };
  descriptorPath: string;
  targetPath?: string;
  allow: Allowances;
  /** Used in place of the imports' Targets, which may then be absent. */
  clusters?: Record<string, ClusterAccess | undefined>;
}

export interface LoadedInput<F extends ImportsFormat> {
  format: F;
  settings: unknown;
  /** Those that the imports use, by name, with `runtime` first. */
  clusters: Record<string, ClusterAccess>;
  warnings: Finding[];
  locate: Locate;
  /** Values that must never be printed. */
  secrets: string[];
  /** Secret fields that are null, empty or a placeholder. They may never replace a live value. */
  unfilled: Unfilled[];
}

const runtimePath = ["runtimeCluster"];

/** By cluster, where these imports hold its Target. */
function targetPaths({ clusters = {} }: ImportsFormat, imports: unknown): [string, FieldPath][] {
  return Object.entries(clusters).flatMap(([name, { path, used }]) =>
    used?.(imports) === false ? [] : [[name, path]],
  );
}

/** Reads and checks all input without the network. Throws one `InputError` with everything that is wrong. */
export async function loadInput<F extends ImportsFormat>(
  formats: readonly F[],
  source: InputSource,
): Promise<LoadedInput<F>> {
  const { allow, clusters } = source;
  const file = "path" in source.imports ? source.imports.path : undefined;
  const { format, written } = await readImports(formats, source, file);

  const findings = new Findings((path) => (file === undefined ? {} : { file, line: lineOf(tree, path) }));
  const tree: Tree = respell(written, format.spellings ?? [], findings, file);
  const compiled = await loadSchema(format.name, "imports");
  const {
    value: imports,
    secrets,
    unfilled,
    targets,
    faulty,
    kept,
  } = normalise(tree, compiled.schema, findings, allow.unknownFields);
  if (clusters) insertClusters(imports, clusters, format, compiled);
  faulty.push(...validate(imports, compiled, findings, faulty));
  for (const { owner, name, value } of kept) owner[name] = value;

  // The remaining checks expect valid imports. On others they run as far as they get, and say only what is new.
  const later = new Findings(findings.locate);
  const attempt = <T>(check: () => T): T | undefined => {
    try {
      return check();
    } catch (error) {
      if (findings.errors.length + later.errors.length === 0) throw error;
      return undefined;
    }
  };
  const resolved = source.targetPath ? await readResolvedTarget(source.targetPath) : undefined;
  const accessAt = (path: FieldPath) => {
    const access = resolveTarget(valueAt(imports, path), path, later, resolved);
    return access && localAccess(access, folderOf(file), path, later);
  };
  const paths: [string, FieldPath][] = [
    ["runtime", runtimePath],
    ...(attempt(() => targetPaths(format, imports)) ?? []),
  ];
  const reached = paths.flatMap(([name, path]) => {
    const access = clusters?.[name] ?? accessAt(path);
    return access ? [[name, access] as const] : [];
  });
  const descriptor = await readDescriptor(source.descriptorPath, later);
  const settings = attempt(() => format.configure({ imports, descriptor, findings: later, allow }));

  const accesses = [
    ...reached.map(([, access]) => access),
    ...targets.map((target) => resolveTarget(target, [], new Findings())),
  ];
  secrets.push(...accesses.flatMap((known) => (known ? credentialsOf(known) : [])));
  const isNew = (finding: Finding) => finding.file !== file || !faulty.some((path) => overlap(path, finding.path));
  const errors = [...findings.errors, ...later.errors.filter(isNew)];
  if (errors.length > 0 || reached.length < paths.length) throw new InputError(tidyFindings(errors, secrets));
  return {
    format,
    settings,
    clusters: Object.fromEntries(reached),
    warnings: tidyFindings([...findings.warnings, ...later.warnings], secrets),
    locate: findings.locate,
    secrets: [...new Set(secrets)],
    unfilled,
  };
}

async function readImports<F extends ImportsFormat>(
  formats: readonly F[],
  source: InputSource,
  file: string | undefined,
) {
  try {
    const { imports } = source;
    const written = withoutNullItems(
      "path" in imports ? parseTree(await readText(imports.path)) : fromValue(imports.value),
    );
    return { format: selectFormat(formats, written, file), written };
  } catch (error) {
    const subject = file === undefined ? "the imports object" : "the imports file";
    const findings = new Findings();
    findings.errors.push(...(error instanceof InputError ? error.findings : [documentFinding(error, subject, file)]));
    await readDescriptor(source.descriptorPath, findings);
    throw new InputError(findings.errors);
  }
}

/** Reports what the schema refuses, and puts defaults in place of those values. Gives their paths. */
function validate(
  imports: unknown,
  { validate }: CompiledSchema,
  findings: Findings,
  faulty: FieldPath[],
): FieldPath[] {
  if (validate(imports)) return [];
  const faults = describeViolations(validate.errors ?? [], imports);
  if (faults.length === 0) throw new Error("the imports do not fit their schema, and no reason was given");
  // A required field whose misspelling has been reported is not missed a second time.
  const misspelt = faulty.filter((path) => valueAt(imports, path) === undefined);
  const reported = new Set([...findings.errors.map(({ path }) => path), ...misspelt].map(formatPath));
  for (const { path, message } of faults) {
    if (!reported.has(formatPath(path))) findings.error(path, message);
    if (typeof valueAt(imports, path) !== "string") setValueAt(imports, path, undefined);
  }
  validate(imports);
  return faults.map(({ path }) => path);
}

function insertClusters(
  imports: unknown,
  clusters: NonNullable<InputSource["clusters"]>,
  format: ImportsFormat,
  { validate }: CompiledSchema,
): void {
  if (clusters.runtime) setValueAt(imports, runtimePath, targetOf(clusters.runtime));
  if (Object.entries(clusters).every(([name, access]) => name === "runtime" || !access)) return;
  // Which of the others are used may depend on defaults.
  validate(imports);
  for (const [name, path] of targetPaths(format, imports)) {
    if (clusters[name]) setValueAt(imports, path, targetOf(clusters[name]));
  }
}

/** A fault in this file matters only if a Target needs it. */
async function readResolvedTarget(path: string): Promise<ResolvedTarget> {
  try {
    return { tree: parseTree(await readText(path)) };
  } catch (error) {
    return { problem: documentFinding(error, path, undefined).message };
  }
}
