// A variable or a file may be missing if the command does not use it. A pull request's check then needs no kubeconfig,
// and a run on one part needs no credentials of the other parts.
import { clusterRoles, flagWordOf } from "../imports/clusters.ts";
import { fromValue, type Mapping, type Tree } from "../imports/document/tree.ts";
import type { FieldPath, Finding } from "../imports/findings.ts";
import type { ImportsFormat } from "../imports/format.ts";
import { targetOf } from "../imports/kubeconfig/target.ts";
import type { Excuse } from "../imports/layers/index.ts";
import type { InputSource } from "../imports/load.ts";
import { digestOf } from "../kube/json.ts";
import type { PartImports, PartKind } from "./model/part-kind.ts";
import { PART_KINDS } from "./table.ts";

export interface PartsSource extends InputSource {
  /** The parts that the command works on. Default: all. */
  only?: readonly string[];
}

function startsWith(path: FieldPath, start: FieldPath): boolean {
  return start.every((step, index) => path[index] === step);
}

/** Whether the source stands inside the part. A source that stands for the whole part could hold any number of parts. */
function isWithin({ path }: Finding, kind: PartKind, { pathOf }: PartImports): boolean {
  const root = pathOf([]).length > 0 ? pathOf([]) : [kind.key];
  return path.length > root.length && startsWith(path, root);
}

/** The part's name, if one of its sources is missing and the command leaves the part out. Such a part is not loaded. */
export function skippedName(
  kind: PartKind,
  imports: PartImports,
  missing: readonly Finding[],
  { only = [] }: PartsSource,
): string | undefined {
  const name = kind.nameIn(imports);
  const isLeftOut = name !== undefined && only.length > 0 && !only.includes(name);
  return isLeftOut && missing.some((source) => isWithin(source, kind, imports)) ? name : undefined;
}

/** Gives the tree with this value at `path`, which must exist. */
function withTreeAt(tree: Tree, [step, ...rest]: FieldPath, value: Tree): Tree {
  if (step === undefined || tree.kind === "scalar") return value;
  if (tree.kind === "list") {
    return { ...tree, items: tree.items.map((item, index) => (index === step ? withTreeAt(item, rest, value) : item)) };
  }
  const fields: Mapping["fields"] = new Map(tree.fields);
  const field = fields.get(String(step));
  if (field) fields.set(String(step), { ...field, value: withTreeAt(field.value, rest, value) });
  return { ...tree, fields };
}

/** Stands for a cluster that is never asked. Two Targets get the same address only if they name the same source. */
function unreachableTarget({ message }: Finding): Tree {
  const name = digestOf(message).slice(0, 12);
  return fromValue(targetOf({ cluster: { server: `https://${name}.invalid` }, user: { token: `no-token-${name}` } }));
}

interface Cut {
  kind: PartKind;
  imports: PartImports;
}

/** The later parts of a landscape. Faults in their shape are reported when they are loaded. */
function cutsOf(format: ImportsFormat, tree: Tree): Cut[] {
  if (tree.kind !== "mapping") return [];
  const kinds = PART_KINDS.filter(({ component }) => component !== format);
  return kinds.flatMap((kind) => kind.cut(tree, () => {}).map((imports) => ({ kind, imports })));
}

/** Decides, for each missing source, whether the command can do without it. */
export function excuseFor(source: PartsSource): Excuse {
  const { offline = false, clusters = {} } = source;
  const unusedTargets = (format: ImportsFormat): FieldPath[] =>
    Object.entries(clusterRoles(format))
      .filter(([name]) => offline || clusters[name] || clusters[flagWordOf(format, name)])
      .map(([, { path }]) => path);

  let cuts: Cut[] | undefined;
  return (missing, { format, tree }) => {
    cuts ??= cutsOf(format, tree);
    const users = cuts.filter(({ kind, imports }) => isWithin(missing, kind, imports));
    const part = users.find(({ kind, imports }) => skippedName(kind, imports, [missing], source) === undefined);
    if (users.length > 0 && !part) return { tree };

    const partTargets = part && offline ? unusedTargets(part.kind.component).map(part.imports.pathOf) : [];
    const target = [...unusedTargets(format), ...partTargets].find((path) => startsWith(missing.path, path));
    if (!target) return undefined;
    const warning = offline ? `${missing.message}, so this kubeconfig is not checked` : undefined;
    return { tree: withTreeAt(tree, target, unreachableTarget(missing)), warning };
  };
}
