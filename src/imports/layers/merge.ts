import { loadSchema, type Schema } from "../../../schemas/index.js";
import { isNull } from "../document/tree.ts";
import type { Field, List, Mapping, SourceName, Tree } from "../document/tree.ts";
import type { Finding } from "../findings.ts";
import { isEmptyList, listItemsSchema } from "../schema/object-lists.ts";
import { variantFor } from "../schema/variants.ts";
import { allowsType, fieldSchema, itemSchema } from "../schema/walk.ts";
import { Budget } from "./budget.ts";
import { isSource, sourceName, SourceReader, type Place, type SourceAccess } from "./sources.ts";

/** The value that one file gives for a field. */
interface Layer<T extends Tree = Tree> {
  tree: T;
  isOverlay: boolean;
  /** The file and the chain of sources that the value came through. */
  via: readonly string[];
  /** Whether the value is inside the content of a source. */
  isSourced?: boolean;
}

export interface Merged {
  tree: Tree;
  /** The text that came from sources. */
  secrets: string[];
  errors: Finding[];
  /** The errors about sources that give nothing. */
  missing: ReadonlySet<Finding>;
}

/** Caches the trees that contain a source, because the merge asks again at every level above the source. */
const holders = new WeakSet<Tree>();

function holdsSource(tree: Tree): boolean {
  if (tree.kind === "scalar") return false;
  if (holders.has(tree) || isSource(tree)) return true;
  const holds = (tree.kind === "list" ? tree.items : [...tree.fields.values()].map(({ value }) => value)).some(
    holdsSource,
  );
  if (holds) holders.add(tree);
  return holds;
}

async function schemaOfPart(schema: Schema): Promise<Schema> {
  if (!schema["x-part"]) return schema;
  const [component, field] = schema["x-part"];
  const { schema: whole } = await loadSchema(component, "imports");
  return field === undefined ? whole : (fieldSchema(whole, field) ?? {});
}

function below({ path, schema, inTarget }: Place, step: string | number, inner: Schema): Place {
  return { path: [...path, step], schema: inner, inTarget: inTarget || schema["x-target"] };
}

/**
 * Drops the layers that a later source replaces. A source replaces an earlier source. Credentials from a source replace
 * all earlier credentials, so that no key of one environment ends up in the Secret of another.
 */
function unreplaced(layers: readonly Layer[], schema: Schema): Layer[] {
  const lastSource = layers.findLastIndex(({ tree }) => isSource(tree));
  const lastSourced = layers.findLastIndex(({ tree, isSourced }) => isSourced || isSource(tree));
  return layers.filter(({ tree }, index) =>
    schema.writeOnly ? index >= lastSourced : index >= lastSource || !isSource(tree),
  );
}

/**
 * Merges the overlays over the first tree as Helm does: maps merge, null removes, and anything else replaces. Reads the
 * sources, except those that an overlay has replaced. Throws an `InputError` if the input exceeds a limit.
 */
export async function mergeLayers(
  trees: readonly [Tree, ...Tree[]],
  root: Schema,
  access: SourceAccess,
  budget = new Budget(),
): Promise<Merged> {
  const sources = new SourceReader(access, budget);

  /** Reads a source and returns its documents. A layer that is not a source is returned as it is. */
  async function readSource(layer: Layer, place: Place): Promise<Layer[]> {
    if (layer.tree.kind !== "mapping" || !isSource(layer.tree)) return [layer];
    const loaded = await sources.load(layer.tree, place, layer.via);
    const via = [...layer.via, loaded.name];
    const documents: Layer[][] = [];
    for (const tree of loaded.trees) documents.push(await readSource({ ...layer, tree, via, isSourced: true }, place));
    return documents.flat();
  }

  async function single(layer: Layer, place: Place): Promise<Layer> {
    const documents = await readSource(layer, place);
    const [first = { ...layer, tree: { kind: "scalar", value: null, text: "" } }, second] = documents;
    const { file, line } = layer.tree;
    const { path, schema } = place;
    if (allowsType(schema, "array") && isSource(layer.tree) && documents.every(({ tree }) => tree.kind === "mapping")) {
      return { ...first, tree: { kind: "list", items: documents.map(({ tree }) => tree), file, line } };
    }
    if (second) sources.errors.push({ path, message: "its source holds more than one YAML document", file, line });
    return first;
  }

  /**
   * Merges a list. A source among the items adds one item for each of its documents, or for each item of its own list.
   */
  async function list(layer: Layer<List>, written: Tree, place: Place): Promise<Tree> {
    const each = await schemaOfPart(itemSchema(place.schema));
    const items: Tree[] = [];
    const emptySources: SourceName[] = [];
    const noteIfEmpty = (source: Tree, firstItem: number): void => {
      if (isSource(source) && items.slice(firstItem).every(isEmptyList)) emptySources.push(sourceName(source));
    };
    const add = async (item: Layer): Promise<void> => {
      const firstItem = items.length;
      for (const found of await readSource(item, below(place, items.length, each))) {
        if (isSource(item.tree) && found.tree.kind === "list") {
          for (const one of found.tree.items) await add({ ...found, tree: one });
        } else {
          items.push(await merge([{ ...found, isOverlay: false }], below(place, items.length, each)));
        }
      }
      noteIfEmpty(item.tree, firstItem);
    };
    for (const item of layer.tree.items) await add({ ...layer, tree: item });
    noteIfEmpty(written, 0);
    return { ...layer.tree, items, emptySources };
  }

  async function mapping(maps: Layer<Mapping>[], place: Place): Promise<Map<string, Field>> {
    const byName = new Map<string, { owner: Mapping; field: Field; layers: Layer[] }>();
    for (const layer of maps) {
      for (const [name, field] of layer.tree.fields) {
        const layers = [...(byName.get(name)?.layers ?? []), { ...layer, tree: field.value }];
        if (layer.isOverlay && isNull(field.value)) byName.delete(name);
        else byName.set(name, { owner: layer.tree, field, layers });
      }
    }
    const fields = new Map<string, Field>();
    for (const [name, { owner, field, layers }] of byName) {
      // A top-level block for anchors is not merged here. Its sources are read where an alias uses them.
      const isAnchors = place.path.length === 0 && /^(x-|\.)/.test(name);
      const schema =
        listItemsSchema(owner, place.schema, name) ?? fieldSchema(variantFor(owner, place.schema), name) ?? {};
      const value = isAnchors ? field.value : await merge(layers, below(place, name, schema));
      fields.set(name, { ...field, value });
    }
    return fields;
  }

  async function merge(layers: readonly Layer[], given: Place): Promise<Tree> {
    await budget.pause();
    const [only] = layers;
    if (only && layers.length === 1 && !only.isOverlay && !holdsSource(only.tree)) return only.tree;
    const place = { ...given, schema: await schemaOfPart(given.schema) };
    const maps: Layer<Mapping>[] = [];
    for (const layer of unreplaced(layers, place.schema).toReversed()) {
      const { tree, ...found } = await single(layer, place);
      if (tree.kind === "mapping") maps.unshift({ ...found, tree });
      else if (maps.length > 0) break;
      else return tree.kind === "list" ? list({ ...found, tree }, layer.tree, place) : tree;
    }
    return { ...maps[0]?.tree, kind: "mapping", fields: await mapping(maps, place) };
  }

  const layers = trees.map((tree, index) => ({ tree, isOverlay: index > 0, via: tree.file ? [tree.file] : [] }));
  const tree = await merge(layers, { path: [], schema: root });
  return { tree, secrets: [...sources.secrets], errors: sources.errors, missing: sources.missing };
}
