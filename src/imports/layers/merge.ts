import { loadSchema, type Schema } from "../../../schemas/index.js";
import { child, isNull, itemsAt, textAt } from "../document/tree.ts";
import type { Field, List, Mapping, SourceName, Tree } from "../document/tree.ts";
import { InputError, type FieldPath, type Finding } from "../findings.ts";
import { allowsType, fieldSchema, itemSchema } from "../schema/walk.ts";
import { isSource, loadSource, sourceName, type SourceRights } from "./sources.ts";

/** One file's say on a value. */
interface Layer {
  tree: Tree;
  isOverlay: boolean;
  /** The sources through which it came. */
  via: readonly string[];
}

export interface Merged {
  tree: Tree;
  /** The text that came from sources. */
  secrets: string[];
  errors: Finding[];
}

function holdsSource(tree: Tree): boolean {
  if (tree.kind === "scalar") return false;
  if (tree.kind === "list") return tree.items.some(holdsSource);
  return isSource(tree) || [...tree.fields.values()].some(({ value }) => holdsSource(value));
}

/** Whether it is a Kubernetes `List` with no object in it, as `kubectl get` prints when it finds nothing. */
function isEmptyList(tree: Tree): boolean {
  const isList = textAt(tree, "kind")?.endsWith("List") === true && child(tree, "items")?.kind === "list";
  return isList && itemsAt(tree, "items").every(isEmptyList);
}

async function schemaOfPart(schema: Schema): Promise<Schema> {
  if (!schema["x-part"]) return schema;
  const [component, field] = schema["x-part"];
  const { schema: whole } = await loadSchema(component, "imports");
  return field === undefined ? whole : (fieldSchema(whole, field) ?? {});
}

/**
 * Lays the overlays over the first tree as Helm does: maps merge, anything else replaces, and null removes. Sources are
 * read on the way, except those that an overlay has replaced.
 */
export async function mergeLayers(
  trees: readonly [Tree, ...Tree[]],
  root: Schema,
  rights: SourceRights,
): Promise<Merged> {
  const secrets: string[] = [];
  const errors: Finding[] = [];

  /** The documents that it stands for: itself, unless it is a source. */
  async function opened(layer: Layer, schema: Schema, path: FieldPath): Promise<Layer[]> {
    const { tree, via } = layer;
    if (tree.kind !== "mapping" || !isSource(tree)) return [layer];
    try {
      const loaded = await loadSource(tree, schema, path, rights);
      if (via.includes(loaded.name)) {
        throw new InputError([{ path, message: `${loaded.name} includes itself`, file: tree.file, line: tree.line }]);
      }
      secrets.push(...loaded.secrets);
      const inner = loaded.trees.map((one) =>
        opened({ ...layer, tree: one, via: [...via, loaded.name] }, schema, path),
      );
      return (await Promise.all(inner)).flat();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(...error.findings);
      return [];
    }
  }

  async function single(layer: Layer, schema: Schema, path: FieldPath): Promise<Layer> {
    const documents = await opened(layer, schema, path);
    const [first = { ...layer, tree: { kind: "scalar", value: null, text: "" } }, second] = documents;
    const { file, line } = layer.tree;
    if (allowsType(schema, "array") && isSource(layer.tree) && documents.every(({ tree }) => tree.kind === "mapping")) {
      return { ...first, tree: { kind: "list", items: documents.map(({ tree }) => tree), file, line } };
    }
    if (second) errors.push({ path, message: "its source holds more than one YAML document", file, line });
    return first;
  }

  /** A source among the items gives as many as it has documents, or as its list has. */
  async function list(layer: Layer, tree: List, written: Tree, schema: Schema, path: FieldPath): Promise<Tree> {
    const each = await schemaOfPart(itemSchema(schema));
    const items: Tree[] = [];
    const emptySources: SourceName[] = [];
    const noteIfEmpty = (source: Tree, firstItem: number): void => {
      if (isSource(source) && items.slice(firstItem).every(isEmptyList)) emptySources.push(sourceName(source));
    };
    const add = async (item: Layer): Promise<void> => {
      const firstItem = items.length;
      for (const found of await opened(item, each, [...path, items.length])) {
        if (isSource(item.tree) && found.tree.kind === "list") {
          for (const one of found.tree.items) await add({ ...found, tree: one });
        } else {
          items.push(await merge([{ ...found, isOverlay: false }], each, [...path, items.length]));
        }
      }
      noteIfEmpty(item.tree, firstItem);
    };
    for (const item of tree.items) await add({ ...layer, tree: item });
    noteIfEmpty(written, 0);
    return { ...tree, items, emptySources };
  }

  async function mapping(
    maps: (Layer & { tree: Mapping })[],
    schema: Schema,
    path: FieldPath,
  ): Promise<Map<string, Field>> {
    const said = new Map<string, { field: Field; layers: Layer[] }>();
    for (const layer of maps) {
      for (const [name, field] of layer.tree.fields) {
        if (layer.isOverlay && isNull(field.value)) said.delete(name);
        else said.set(name, { field, layers: [...(said.get(name)?.layers ?? []), { ...layer, tree: field.value }] });
      }
    }
    const fields = new Map<string, Field>();
    for (const [name, { field, layers }] of said) {
      // A block that only holds anchors is read where they are used.
      const isAnchors = path.length === 0 && /^(x-|\.)/.test(name);
      const value = isAnchors ? field.value : await merge(layers, fieldSchema(schema, name) ?? {}, [...path, name]);
      fields.set(name, { ...field, value });
    }
    return fields;
  }

  async function merge(layers: readonly Layer[], given: Schema, path: FieldPath): Promise<Tree> {
    const [only] = layers;
    if (only && layers.length === 1 && !only.isOverlay && !holdsSource(only.tree)) return only.tree;
    const schema = await schemaOfPart(given);
    const maps: (Layer & { tree: Mapping })[] = [];
    for (const layer of layers.toReversed()) {
      const { tree, ...found } = await single(layer, schema, path);
      if (tree.kind === "mapping") maps.unshift({ ...found, tree });
      else if (maps.length > 0) break;
      else return tree.kind === "list" ? list({ ...found, tree }, tree, layer.tree, schema, path) : tree;
    }
    return { ...maps[0]?.tree, kind: "mapping", fields: await mapping(maps, schema, path) };
  }

  const layers = trees.map((tree, index) => ({ tree, isOverlay: index > 0, via: tree.file ? [tree.file] : [] }));
  return { tree: await merge(layers, root, []), secrets, errors };
}
