import type { Imports } from "../../../../schemas/gardener/types.ts";
import {
  formatImage,
  imageReference,
  parseImage,
  releaseOf,
  type FieldPath,
  type Image,
  type Input,
} from "../../../imports/index.ts";

export const PUBLISHED = {
  etcd: { repository: "gcr.io/etcd-development/etcd" },
  "kube-apiserver": { repository: "registry.k8s.io/kube-apiserver" },
  "kube-controller-manager": { repository: "registry.k8s.io/kube-controller-manager" },
  rclone: { repository: "docker.io/rclone/rclone", tag: "1.73.3" },
  node: { repository: "docker.io/library/node", tag: "24.13.0-alpine" },
} satisfies Record<string, Image>;

type Resource = keyof typeof PUBLISHED;

export function withRegistryOverrides({ imports, findings }: Input<Imports>, listed: Image): Image {
  const overridden = imageReference(listed, imports.registryOverrides);
  const image = parseImage(overridden);
  if (!image) {
    findings.error(
      ["registryOverrides"],
      `turns ${formatImage(listed)} into ${overridden}, which is no image reference`,
    );
  }
  return image ?? listed;
}

/** The image of that name in the component descriptor, or else the published image. */
export function readGardenImage(input: Input<Imports>, resource: Resource): Image {
  const { descriptor } = input;
  return withRegistryOverrides(
    input,
    (descriptor.hasImage(resource) && descriptor.image(resource)) || PUBLISHED[resource],
  );
}

/** The version that the imports or these images ask for, if any do. Tags such as `3.6.5-0` count as their release. */
export function readImageVersion(
  { findings }: Input<Imports>,
  { imported, path }: { imported: string | undefined; path: FieldPath },
  images: Partial<Record<Resource, Image>>,
): string | undefined {
  const pinned = Object.entries(images).filter(([, { tag, digest }]) => tag ?? digest);
  const tagged = pinned.flatMap(([resource, { tag = "" }]) =>
    /^v?\d+\.\d+\.\d+($|[-+_])/.test(tag) ? [{ resource, tag, release: releaseOf(tag) }] : [],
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
