import { child, type Field, type Mapping } from "../../imports/document/tree.ts";
import { withKeys, type PartImports, type PartKind } from "../model/part-kind.ts";

/** What an entry of `seeds` takes from the landscape, unless the entry sets it itself. */
const INHERITED = ["version", "registryOverrides", "imagePullSecrets", "imagePullPolicy"];

function importsOfSeed(landscape: Mapping, entry: Mapping, index: number): PartImports {
  const inherited = new Map<string, Field>(
    withKeys(landscape, (key) => INHERITED.includes(key) && !child(entry, key)).fields,
  );
  const images = landscape.fields.get("images");
  // The landscape's gardenlet image has the landscape's version, so an entry with its own version does not get it.
  if (images?.value.kind === "mapping" && !child(entry, "images") && !child(entry, "version")) {
    inherited.set("images", { ...images, value: withKeys(images.value, (key) => key === "gardenlet") });
  }
  return {
    tree: { ...entry, fields: new Map([...entry.fields, ...inherited]) },
    pathOf: (path) => (inherited.has(String(path[0])) ? path : ["seeds", index, ...path]),
  };
}

export const cutSeeds: PartKind["cut"] = (landscape, refuse) => {
  const list = child(landscape, "seeds");
  if (list && list.kind !== "list") refuse(["seeds"], "must be a list");
  const entries = list?.kind === "list" ? list.items : [];
  return entries.flatMap((entry, index) => {
    if (entry.kind !== "mapping") {
      refuse(["seeds", index], "must be a map");
      return [];
    }
    if (child(entry, "gardenCluster")) {
      refuse(["seeds", index, "gardenCluster"], "cannot be set, because every Seed uses the landscape's garden");
    }
    return importsOfSeed(landscape, entry, index);
  });
};
