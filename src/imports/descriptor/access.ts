import type { Image } from "../format.ts";
import { parseImage } from "../image.ts";
import { child, showKey, textAt } from "../document/tree.ts";
import type { Tree } from "../document/tree.ts";
import type { ComponentVersion } from "./layout.ts";

/** A resource's image, or the field and the problem that make the resource unusable. */
export type Access = { image: Image } | { field: string[]; problem: string };

const MANIFEST_TYPE =
  /^application\/vnd\.(oci\.image\.(manifest|index)|docker\.distribution\.manifest(\.list)?)\.v\d\+json$/;

const plainType = (tree: Tree | undefined): string | undefined =>
  textAt(tree, "type")?.trim().replace(/\/v1$/, "").toLowerCase();

/** Charts and bills of materials reuse an image's name, so the type must say that it is an image. */
export function isImageResource(resource: Tree): boolean {
  return ["ociimage", "ociartifact"].includes(plainType(resource) ?? "ociimage");
}

/** Where a resource's image can be pulled from. */
export function imageAccess(resource: Tree, owner: ComponentVersion): Access {
  const access = child(resource, "access");
  switch (plainType(access) ?? "ociartifact") {
    case "ociartifact":
    case "ociregistry":
    case "ociimage":
      return imageAt(resource, ["access", "imageReference"]);
    case "relativeocireference": {
      const [host] = owner.repository?.split("/") ?? [];
      if (host) return imageAt(resource, ["access", "reference"], (path) => `${host}/${path.replace(/^\//, "")}`);
      return {
        field: ["access"],
        problem: "is relative, but the last of the component's repositoryContexts names no registry",
      };
    }
    case "localblob":
      if (child(access, "globalAccess", "imageReference"))
        return imageAt(resource, ["access", "globalAccess", "imageReference"]);
      return localImage(resource, owner);
    default:
      return {
        field: ["access", "type"],
        problem: `is ${showKey(textAt(access, "type") ?? "")}, which is not an image reference; use ociArtifact with an imageReference`,
      };
  }
}

/** OCM stores a local image's manifest in the component's own repository, where nodes can pull it by its digest. */
function localImage(resource: Tree, { name, repository }: ComponentVersion): Access {
  const mediaType = textAt(resource, "access", "mediaType");
  if (!textAt(resource, "access", "localReference") || (mediaType !== undefined && !MANIFEST_TYPE.test(mediaType))) {
    const remedy = "transfer the component to an OCI registry with its resources";
    return {
      field: ["access"],
      problem: `is a local blob that names no image manifest, so no node can pull it; ${remedy}`,
    };
  }
  if (!repository) {
    const remedy = "add the registry that holds the component to its repositoryContexts, as baseUrl";
    return {
      field: ["access"],
      problem: `is a local blob, and the descriptor names no registry that a node can pull it from; ${remedy}`,
    };
  }
  const home = `${repository}/component-descriptors/${name.toLowerCase()}`;
  return imageAt(resource, ["access", "localReference"], (digest) => `${home}@${digest}`);
}

/** OCM allows a scheme, and two slashes between the host and the repository. */
const withoutScheme = (reference: string) => reference.replace(/^(https?|oci):\/\//i, "").replace("//", "/");

function imageAt(resource: Tree, field: string[], complete = withoutScheme): Access {
  const reference = textAt(resource, ...field)?.trim();
  if (reference === undefined) return { field, problem: "is required" };
  const image = parseImage(complete(reference));
  if (!image)
    return {
      field,
      problem: "must be an image reference such as registry.example/name:v1.2.3 or …/name@sha256:<64 hex digits>",
    };

  // Only this algorithm's digest is that of the image's manifest.
  if (textAt(resource, "digest", "normalisationAlgorithm") !== "ociArtifactDigest/v1") return { image };
  const algorithm = textAt(resource, "digest", "hashAlgorithm")?.replace("-", "").toLowerCase();
  const value = textAt(resource, "digest", "value")
    ?.replace(/^sha\d+:/, "")
    .toLowerCase();
  const digest = parseImage(`image@${algorithm}:${value}`)?.digest;
  if (digest === undefined)
    return {
      field: ["digest"],
      problem: "must have a hashAlgorithm such as SHA-256 and a hexadecimal value of its length",
    };
  if (image.digest?.startsWith(`${algorithm}:`) && image.digest !== digest) {
    return {
      field: ["digest", "value"],
      problem: "differs from the digest in the image reference; correct one of them",
    };
  }
  return { image: { digest, ...image } };
}
