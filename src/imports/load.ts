import { setImmediate } from "node:timers/promises";
import { loadSchema } from "../../schemas/index.js";
import { readDescriptor, UNREADABLE } from "./descriptor/index.ts";
import { publishedDescriptor, withImages } from "./descriptor/published.ts";
import { overlapping, valueAt } from "./document/field-access.ts";
import { documentFinding, folderOf, readText } from "./document/file.ts";
import { Findings, InputError } from "./findings.ts";
import type { FieldPath, Finding, Locate } from "./findings.ts";
import type { Allowances, Descriptor, ImportsFormat } from "./format.ts";
import type { ClusterAccess } from "./kubeconfig/index.ts";
import { credentialsOf, localAccess } from "./kubeconfig/local-access.ts";
import { insertClusters, targetPaths, type GivenClusters } from "./kubeconfig/given.ts";
import { readImports, type Layers, type MergedImports } from "./layers/index.ts";
import { normalise } from "./schema/normalise.ts";
import { tidyFindings } from "./report.ts";
import { resolveTarget } from "./kubeconfig/target.ts";
import type { ResolvedTarget } from "./kubeconfig/target.ts";
import { originOf } from "./document/tree.ts";
import type { Unfilled } from "./schema/unfilled.ts";
import { validateImports } from "./schema/validate.ts";
import { parseTree } from "./document/yaml.ts";

export interface InputSource extends Layers, GivenClusters {
  /** Without one, the imports need a `version`. */
  descriptorPath?: string;
  targetPath?: string;
  allow: Allowances;
  provided?: unknown;
}

export interface LoadedInput<F extends ImportsFormat> {
  format: F;
  settings: unknown;
  /** The clusters that the imports use, by name, with the state's cluster first. */
  clusters: Record<string, ClusterAccess>;
  warnings: Finding[];
  locate: Locate;
  /** Values that must never be printed. */
  secrets: string[];
  /** The secrets that came from a variable or a file's text. They are masked everywhere, however short they are. */
  sourced?: readonly string[];
  /** The secret fields that are null, empty or a placeholder. Such a value may never replace a live value. */
  unfilled: Unfilled[];
}

/** Reads and checks all input without the network. Throws one `InputError` with everything that is wrong. */
export async function loadInput<F extends ImportsFormat>(
  formats: readonly F[],
  source: InputSource,
): Promise<LoadedInput<F>> {
  return checkImports(await readInput(formats, source), source);
}

/**
 * The first half of `loadInput`: reads and merges the imports. If that fails, the error also lists the descriptor's
 * faults.
 */
export async function readInput<F extends ImportsFormat>(
  formats: readonly F[],
  source: InputSource,
): Promise<MergedImports<F>> {
  try {
    return await readImports(formats, source);
  } catch (error) {
    if (!(error instanceof InputError) || source.descriptorPath === undefined) throw error;
    const findings = new Findings();
    await readDescriptor(source.descriptorPath, findings);
    throw new InputError([...error.findings, ...findings.errors]);
  }
}

/** The second half of `loadInput`: checks the merged imports, and makes the component's settings from them. */
export async function checkImports<F extends ImportsFormat>(
  { format, tree, identities, ...merged }: MergedImports<F>,
  source: InputSource,
): Promise<LoadedInput<F>> {
  // A landscape may have hundreds of parts. Between them, a signal or the deadline can end the run.
  await setImmediate();
  const { allow, descriptorPath } = source;
  const findings = new Findings((path) => (tree.file === undefined ? {} : originOf(tree, path)));
  findings.errors.push(...merged.findings.errors);
  findings.warnings.push(...merged.findings.warnings);
  const compiled = await loadSchema(format.name, "imports");
  const {
    value: imports,
    unfilled,
    targets,
    faulty,
    kept,
    emptySources,
    objectLists,
    sourced,
    ...found
  } = normalise(tree, compiled.schema, findings, allow.unknownFields, format.publicFields);
  const given = insertClusters(imports, source, format, compiled, findings);
  const refused = validateImports(imports, compiled, findings, { faulty, objectLists });
  for (const { owner, name, value } of kept) owner[name] = value;

  // The remaining checks expect valid imports. With invalid imports they run as far as they can, and only their new
  // findings are reported.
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
    const { file } = originOf(tree, [...path, "spec", "config", "kubeconfig"]);
    return access && localAccess(access, folderOf(file), path, later);
  };
  const paths = targetPaths(format, ({ used }) => attempt(() => used?.(imports) !== false) ?? false);
  const reached = paths.flatMap(([name, path]) => {
    const access = given[name] ?? accessAt(path);
    return access ? [[name, access] as const] : [];
  });
  const listed = await descriptorFor(format, imports, descriptorPath, later);
  const descriptor = withImages(listed, imports, later);
  const { provided } = source;
  const settings = attempt(() =>
    format.configure({ imports, descriptor, findings: later, allow, emptySources, identities, provided }),
  );

  const accesses = [
    ...reached.map(([, access]) => access),
    ...targets.map((target) => resolveTarget(target, [], new Findings())),
  ];
  const secrets = [
    ...merged.secrets,
    ...found.secrets,
    ...accesses.flatMap((known) => (known ? credentialsOf(known) : [])),
  ];
  const overlapsFault = overlapping([...faulty, ...refused]);
  const isNew = ({ file, path }: Finding) => (file && file === descriptorPath) || !overlapsFault(path);
  const errors = [...findings.errors, ...later.errors.filter(isNew)];
  if (errors.length > 0 || reached.length < paths.length) throw new InputError(tidyFindings(errors, secrets, sourced));
  return {
    format,
    settings,
    clusters: Object.fromEntries(reached),
    warnings: tidyFindings([...findings.warnings, ...later.warnings], secrets, sourced),
    locate: findings.locate,
    secrets: [...new Set(secrets)],
    sourced,
    unfilled,
  };
}

async function descriptorFor(
  format: ImportsFormat,
  imports: unknown,
  path: string | undefined,
  findings: Findings,
): Promise<Descriptor> {
  if (format.withoutImages) return UNREADABLE;
  return path ? readDescriptor(path, findings) : publishedDescriptor(format, imports, findings);
}

/** Reads the file at `TARGET_PATH`. A fault in it is reported only if a Target needs the file. */
async function readResolvedTarget(path: string): Promise<ResolvedTarget> {
  try {
    return { tree: parseTree(await readText(path)) };
  } catch (error) {
    return { problem: documentFinding(error, path, undefined).message };
  }
}
