import {
  formatImage,
  imageReference,
  parseImage,
  releaseOf,
  type FieldPath,
  type Image,
} from "../../../../imports/index.ts";
import type { Input } from "../../../../imports/index.ts";
import type { Imports } from "../../../../../schemas/gardener/types.ts";

const PUBLISHED = {
  etcd: { repository: "gcr.io/etcd-development/etcd" },
  "kube-apiserver": { repository: "registry.k8s.io/kube-apiserver" },
  "kube-controller-manager": { repository: "registry.k8s.io/kube-controller-manager" },
  rclone: { repository: "docker.io/rclone/rclone", tag: "1.73.3" },
} satisfies Record<string, Image>;

type Resource = keyof typeof PUBLISHED;

/** The descriptor's image of that name, or else the published one, after registry overrides. */
export function readImage({ imports, descriptor, findings }: Input<Imports>, resource: Resource): Image {
  const listed = (descriptor.hasImage(resource) && descriptor.image(resource)) || PUBLISHED[resource];
  const overridden = imageReference(listed, imports.registryOverrides);
  const image = parseImage(overridden);
  if (!image)
    findings.error(
      ["registryOverrides"],
      `turns ${formatImage(listed)} into ${overridden}, which is no image reference`,
    );
  return image ?? listed;
}

/** The version that the imports or these images ask for, if any do. Tags such as `3.6.5-0` count as their release. */
export function readVersion(
  { findings }: Input<Imports>,
  { imported, path }: { imported: string | undefined; path: FieldPath },
  images: Partial<Record<Resource, Image>>,
): string | undefined {
  const pinned = Object.entries(images).filter(([, { tag, digest }]) => tag ?? digest);
  const tagged = pinned.flatMap(([resource, { tag = "" }]) =>
    /^v?\d+\.\d+\.\d+($|[-+_])/.test(tag) ? [{ resource, tag, release: releaseOf(tag.replace(/_.*/, "")) }] : [],
  );
  const version = imported === undefined ? tagged[0]?.release : releaseOf(imported);
  const other = tagged.find(({ release }) => release !== version);
  if (other)
    findings.error(
      path,
      `is ${version}, but the image ${other.resource} has the tag ${other.tag}; correct one of them`,
    );
  if (version === undefined && pinned[0])
    findings.error(path, `is required, because the image ${pinned[0][0]} names no version`);
  return version;
}

export function imageAt(image: Image, version: string): string {
  return formatImage((image.tag ?? image.digest) ? image : { ...image, tag: version });
}
