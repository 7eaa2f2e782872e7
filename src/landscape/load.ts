// Turns an imports file into its parts. Gardener's imports are a landscape if they have a key from the table of parts.
import { gardener } from "../components/gardener/index.ts";
import { child, originOf, toValue, type Mapping, type Tree } from "../imports/document/tree.ts";
import { Findings, InputError, type FieldPath, type Finding } from "../imports/findings.ts";
import { checkImports, readInput, type InputSource } from "../imports/load.ts";
import { tidyFindings } from "../imports/report.ts";
import type { ClusterReader } from "../kube/reader.ts";
import type { Component } from "../operation/model/component.ts";
import type { InstalledPart } from "../operation/model/later-parts.ts";
import { withConfirmations, type Part, type Parts } from "../operation/parts/list.ts";
import type { RunInput } from "../operation/session/session.ts";
import { components } from "./components.ts";
import { controlPlanePart, foundationOf, outputsOf } from "./control-plane/index.ts";
import type { ControlPlaneOutputs } from "./model/outputs.ts";
import { withKeys, type PartImports, type PartKind } from "./model/part-kind.ts";
import { PART_KINDS } from "./table.ts";
import { excuseFor, skippedName, type PartsSource } from "./unused-sources.ts";

type ImportsFile = Awaited<ReturnType<typeof readInput<Component>>>;

/** What the loading of all parts shares. The errors are collected, so that one run reports those of every part. */
interface Loading {
  file: ImportsFile;
  source: InputSource;
  errors: Finding[];
}

/** The import `confirm`. Every component has it, and only the engine reads it. Its schema has been checked. */
function confirmationCodes(tree: Tree): string[] {
  const given = child(tree, "confirm");
  return given ? [toValue(given) as string | string[]].flat() : [];
}

function isPartKey(key: string): boolean {
  return PART_KINDS.some((kind) => kind.key === key);
}

async function installedIn(garden: ClusterReader): Promise<InstalledPart[]> {
  return (await Promise.all(PART_KINDS.map((kind) => kind.installedIn(garden)))).flat();
}

function collectInto(errors: Finding[], relocate = (finding: Finding): Finding => finding) {
  return (error: unknown): undefined => {
    if (!(error instanceof InputError)) throw error;
    errors.push(...error.findings.map(relocate));
    return undefined;
  };
}

/** Undefined if the part's imports have an error. */
async function loadPart(
  { file, source, errors }: Loading,
  kind: PartKind,
  imports: PartImports,
  controlPlane: ControlPlaneOutputs,
): Promise<RunInput | undefined> {
  const { tree, pathOf } = imports;
  const { garden, runtime, deployed } = controlPlane;
  const { clusters, provided } = kind.inputs?.(imports, controlPlane) ?? {};
  // A finding names a field as the landscape's file has it, unless it is about the descriptor.
  const relocate = (finding: Finding): Finding => {
    const isInImports =
      finding.path.length > 0 && (finding.file === undefined || finding.file !== source.descriptorPath);
    return isInImports ? { ...finding, path: pathOf(finding.path) } : finding;
  };
  const input = await checkImports(
    { format: kind.component, tree, secrets: file.secrets, findings: new Findings() },
    { ...source, givenAs: undefined, offline: false, clusters: { garden, ...clusters }, provided },
  ).catch(collectInto(errors, relocate));
  if (!input) return undefined;
  return {
    ...input,
    confirm: confirmationCodes(tree),
    warnings: kind.sharesImports ? [] : input.warnings.map(relocate),
    locate: (path) => ({ ...input.locate(path), path: pathOf(path) }),
    forwarded: deployed && { garden: { host: runtime, deployed } },
    standalone: kind.notesStandalone ? false : undefined,
  };
}

async function loadLandscape(file: ImportsFile, tree: Mapping, source: PartsSource): Promise<Parts> {
  const errors: Finding[] = [];
  const refuse = (path: FieldPath, message: string): void => {
    errors.push({ path, message, ...originOf(tree, path) });
  };
  const rows = PART_KINDS.map((kind) => ({ kind, cuts: kind.cut(tree, refuse) }));
  const ownImports = withKeys(tree, (key) => !isPartKey(key));
  const first = await checkImports({ ...file, tree: ownImports }, source).catch(collectInto(errors));
  const controlPlane = outputsOf(first);

  const groups: Part[][] = [];
  const skipped: string[] = [];
  for (const { kind, cuts } of rows) {
    const inputs: (RunInput | undefined)[] = [];
    for (const imports of cuts) {
      const name = skippedName(kind, imports, file.excused ?? [], source);
      if (name) skipped.push(name);
      inputs.push(name ? undefined : await loadPart({ file, source, errors }, kind, imports, controlPlane));
    }
    errors.push(...(kind.check?.(inputs, controlPlane) ?? []));
    const group = inputs.flatMap((input) =>
      input ? { name: kind.nameOf(input), input, provided: "garden", ...kind.traitsOf?.(input) } : [],
    );
    if (group.length > 0) groups.push(group);
  }
  if (!first || errors.length > 0) throw new InputError(tidyFindings(errors, file.secrets));

  const listed = [...groups.flat().map(({ name }) => name), ...skipped];
  const part = controlPlanePart(first, { installedIn, listed });
  return { groups: [[part], ...groups], foundation: foundationOf(part) };
}

async function loadOneComponent(file: ImportsFile, source: InputSource): Promise<Parts> {
  const input = await checkImports(file, source);
  if (input.format === gardener) return { groups: [[controlPlanePart(input, { installedIn, listed: [] })]] };
  const standalone = PART_KINDS.find(({ component }) => component === input.format)?.notesStandalone;
  return { groups: [[{ name: input.format.name, input: { ...input, standalone } }]] };
}

/** Reads and checks all input of all parts, without the network. Throws one `InputError` with everything that is wrong. */
export async function loadParts(source: PartsSource): Promise<Parts> {
  const file = await readInput(components, { ...source, excuse: excuseFor(source) });
  const { format, tree } = file;
  const isLandscape = format === gardener && tree.kind === "mapping" && [...tree.fields.keys()].some(isPartKey);
  const parts = isLandscape ? await loadLandscape(file, tree, source) : await loadOneComponent(file, source);
  return withConfirmations(parts, confirmationCodes(tree), "confirm");
}
