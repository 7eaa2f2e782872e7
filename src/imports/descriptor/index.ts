import { isDeepStrictEqual } from "node:util";
import { imageAccess, isImageResource } from "./access.ts";
import { componentsIn } from "./layout.ts";
import type { ComponentVersion, Resource } from "./layout.ts";
import { documentFinding, readText } from "../document/file.ts";
import type { Finding, Findings } from "../findings.ts";
import type { Descriptor, Image } from "../format.ts";
import { nearestName } from "../schema/nearest.ts";
import { child, DocumentError, originOf, showKey, textAt } from "../document/tree.ts";
import { isVersion, sameVersion } from "../version.ts";
import { parseTrees } from "../document/yaml.ts";

interface Candidate extends Resource {
  owner: ComponentVersion;
}

/** Replaces a descriptor whose fault has been reported already. Lookups in it report no further errors. */
export const UNREADABLE: Descriptor = { image: () => undefined, hasImage: () => true, versionsHolding: () => [] };

export async function readDescriptor(file: string, findings: Findings): Promise<Descriptor> {
  try {
    return parseDescriptor(await readText(file), findings, file);
  } catch (error) {
    findings.errors.push(documentFinding(error, "the component descriptor", file));
    return UNREADABLE;
  }
}

/** Throws a `DocumentError` if the text is no descriptor. Faults in a resource are reported when it is looked up. */
export function parseDescriptor(text: string, findings: Findings, file?: string): Descriptor {
  const components = parseTrees(text).flatMap((tree) => componentsIn(tree));
  if (components.length === 0) throw new DocumentError("holds no component");

  const scope = (component: string | undefined) => {
    const named = components.filter(({ name }) => name === component);
    return named.length > 0 ? named : components;
  };
  const imagesOf = (owners: ComponentVersion[]) =>
    owners.flatMap((owner) =>
      owner.resources.filter(({ tree }) => isImageResource(tree)).map((found) => ({ ...found, owner })),
    );
  const candidates = (resource: string, component?: string) =>
    imagesOf(scope(component)).filter(({ name }) => name === resource);
  const at = ({ path, tree }: Resource, field: string[], message: string): Finding => ({
    path: [...path, ...field],
    message,
    file,
    line: originOf(tree, field).line,
  });

  function reportMissing(resource: string, component: string | undefined, version: string | undefined): void {
    const owners = scope(component);
    if (candidates(resource, component).length > 0) {
      const message = `the component descriptor has no image resource named ${resource} in version ${version}`;
      return void findings.errors.push({ path: [], file, message });
    }
    const sameName = owners
      .flatMap(({ resources }) => resources)
      .find(({ name, tree }) => name === resource && !isImageResource(tree));
    if (sameName) return void findings.errors.push(at(sameName, ["type"], `must be ociImage for resource ${resource}`));
    const nearest = nearestName(
      resource,
      imagesOf(owners).map(({ name }) => name),
    );
    const where = owners === components ? "" : ` in component ${component}`;
    const message = `the component descriptor has no image resource named ${resource}${where}`;
    findings.errors.push({
      path: [],
      file,
      message: message + (nearest ? `; the nearest is ${showKey(nearest)}` : ""),
    });
  }

  function image(
    resource: string,
    { component, version }: { component?: string; version?: string } = {},
  ): Image | undefined {
    const chosen = choose(candidates(resource, component), scope(component), version);
    const [first] = chosen;
    if (!first) return void reportMissing(resource, component, version);

    const accessOf = ({ tree, owner }: Candidate) => imageAccess(tree, owner);
    const access = accessOf(first);
    const conflicting = chosen.find((other) => !isDeepStrictEqual(accessOf(other), access));
    if (conflicting) {
      const owners = [...new Set(chosen.map(({ owner }) => `${owner.name} ${owner.version}`))].join(", ");
      const remedy =
        version === undefined ? "keep only one of them" : `keep only one of them, or only one of version ${version}`;
      return void findings.errors.push(
        at(conflicting, [], `is one of several different images named ${resource} (in ${owners}); ${remedy}`),
      );
    }
    if ("problem" in access) {
      return void findings.errors.push(at(first, access.field, `${access.problem} (resource ${resource})`));
    }
    const { tag, digest } = access.image;
    if (!tag && !digest)
      findings.warnings.push(
        at(first, ["access"], `image ${resource} has neither tag nor digest, so nodes pull "latest"`),
      );
    const stated = [first.owner.version, tag ?? ""].filter(isVersion);
    if (
      version !== undefined &&
      first.owner.name === component &&
      stated.length > 0 &&
      !stated.some((other) => sameVersion(other, version))
    ) {
      findings.warnings.push(
        at(first, [], `image ${resource} belongs to version ${stated[0]}, but is deployed as ${version}`),
      );
    }
    return access.image;
  }

  return {
    image,
    hasImage: (resource) => candidates(resource).length > 0,
    versionsHolding: (resource, component) =>
      [...new Set(candidates(resource, component).map(({ owner }) => owner.version))].sort(),
  };
}

/**
 * Chooses among images of the same name: first those of the wanted version, then those that are not for a single
 * platform.
 */
function choose(all: Candidate[], owners: ComponentVersion[], version: string | undefined): Candidate[] {
  const is = (stated: string | undefined) =>
    version !== undefined && stated !== undefined && sameVersion(stated, version);
  // If the descriptor has the wanted version of a component, never fall back to an image of another version.
  const wanted = new Set(owners.filter((owner) => is(owner.version)).map(({ name }) => name));
  const preferences: ((candidate: Candidate) => boolean)[] = [
    ({ owner }) => is(owner.version),
    ({ tree }) => is(textAt(tree, "extraIdentity", "version") ?? textAt(tree, "version")),
    ({ tree }) => !child(tree, "extraIdentity", "architecture") && !child(tree, "extraIdentity", "platform"),
  ];
  return preferences.reduce(
    (left, prefer) => (left.some(prefer) ? left.filter(prefer) : left),
    all.filter(({ owner }) => is(owner.version) || !wanted.has(owner.name)),
  );
}
