import { child, isNull, originOf, type Field, type Mapping, type Tree } from "../imports/document/tree.ts";
import type { FieldPath, Findings } from "../imports/findings.ts";

/** What an entry of `seeds` takes from the landscape, unless it has its own. */
const INHERITED = ["version", "registryOverrides", "imagePullSecrets", "imagePullPolicy"];

/** The imports of one part, cut from a landscape's. */
export interface Cut {
  tree: Mapping;
  /** Where the landscape holds a field of this part. */
  pathOf(path: FieldPath): FieldPath;
}

export interface Landscape {
  controlPlane: Tree;
  contents: Cut | undefined;
  seeds: Cut[];
}

function picked(tree: Mapping, keep: (key: string) => boolean): Mapping {
  return { ...tree, fields: new Map([...tree.fields].filter(([key]) => keep(key))) };
}

function seedOf(whole: Mapping, entry: Mapping, index: number): Cut {
  const inherited = new Map<string, Field>(
    picked(whole, (key) => INHERITED.includes(key) && !child(entry, key)).fields,
  );
  const images = whole.fields.get("images");
  // The landscape's image is of the landscape's version.
  if (images?.value.kind === "mapping" && !child(entry, "images") && !child(entry, "version")) {
    inherited.set("images", { ...images, value: picked(images.value, (key) => key === "gardenlet") });
  }
  return {
    tree: { ...entry, fields: new Map([...entry.fields, ...inherited]) },
    pathOf: (path) => (inherited.has(String(path[0])) ? path : ["seeds", index, ...path]),
  };
}

/** Undefined for Gardener's imports with no further part. */
export function splitLandscape(tree: Tree, findings: Findings): Landscape | undefined {
  if (tree.kind !== "mapping" || !["gardenContents", "seeds"].some((key) => tree.fields.has(key))) return undefined;
  const refuse = (path: FieldPath, message: string): [] => (
    findings.errors.push({ path, message, ...originOf(tree, path) }),
    []
  );
  const contents = tree.fields.get("gardenContents");
  // Taking it for none would prune nothing, and so pass for done.
  if (contents && isNull(contents.value))
    refuse(["gardenContents"], "is empty; indent its fields below it, or write {}");
  const list = child(tree, "seeds");
  const entries = list?.kind === "list" ? list.items : list ? refuse(["seeds"], "must be a list") : [];
  return {
    controlPlane: picked(tree, (key) => key !== "gardenContents" && key !== "seeds"),
    contents: child(tree, "gardenContents") && {
      tree: picked(tree, (key) => key === "gardenContents" || key === "identity"),
      pathOf: (path) => path,
    },
    seeds: entries.flatMap((entry, index) => {
      if (entry.kind !== "mapping") return refuse(["seeds", index], "must be a map");
      if (child(entry, "gardenCluster"))
        refuse(["seeds", index, "gardenCluster"], "cannot be set: the garden is the landscape's");
      return seedOf(tree, entry, index);
    }),
  };
}
