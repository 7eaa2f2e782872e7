import type { FieldPath } from "../findings.ts";
import { child, DocumentError, itemsAt, textAt } from "../document/tree.ts";
import type { Tree } from "../document/tree.ts";

export interface ComponentVersion {
  name: string;
  version: string;
  /** The OCM repository that holds the component, as a registry's host with any path below it. */
  repository: string | undefined;
  resources: Resource[];
}

export interface Resource {
  name: string;
  tree: Tree;
  path: FieldPath;
}

/** The components of a v2 list, a single v2 descriptor or a v3alpha1 ComponentVersion. Throws a `DocumentError`. */
export function componentsIn(tree: Tree, path: FieldPath = []): ComponentVersion[] {
  if (tree.kind === "list") return tree.items.flatMap((item, index) => componentsIn(item, [...path, index]));
  for (const name of ["components", "items"]) {
    const list = child(tree, name);
    if (list?.kind === "list") return componentsIn(list, [...path, name]);
  }
  const v2 = child(tree, "component");
  if (v2?.kind === "mapping") return [component(v2, v2, v2, [...path, "component"])];
  if (textAt(tree, "kind") === "ComponentVersion") {
    return [component(child(tree, "metadata"), tree, child(tree, "spec"), [...path, "spec"])];
  }
  const layouts =
    "a v2 list (components), a single v2 descriptor (component) or an ocm.software/v3alpha1 ComponentVersion";
  throw new DocumentError(`must be ${layouts}`, tree.line, path);
}

function component(
  identity: Tree | undefined,
  origin: Tree,
  body: Tree | undefined,
  path: FieldPath,
): ComponentVersion {
  const resources = child(body, "resources");
  if (resources && resources.kind !== "list")
    throw new DocumentError("must be a list", resources.line, [...path, "resources"]);
  return {
    name: textAt(identity, "name") ?? "",
    version: textAt(identity, "version") ?? "",
    repository: repositoryOf(itemsAt(origin, "repositoryContexts").at(-1)),
    resources: itemsAt(resources).map((tree, index) => ({
      name: textAt(tree, "name") ?? "",
      tree,
      path: [...path, "resources", index],
    })),
  };
}

function repositoryOf(context: Tree | undefined): string | undefined {
  const base = textAt(context, "baseUrl")?.replace(/^[a-z]+:\/\//i, "");
  return base && `${base}/${textAt(context, "subPath") ?? ""}`.split("/").filter(Boolean).join("/");
}
