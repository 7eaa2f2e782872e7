import { valueAt } from "../document/field-access.ts";
import type { Findings } from "../findings.ts";
import type { Descriptor, ImportsFormat } from "../format.ts";
import { parseImage } from "../image.ts";
import { UNREADABLE } from "./index.ts";

/** Used when no descriptor is given: the images that upstream has published for the version in the imports. */
export function publishedDescriptor({ starter }: ImportsFormat, imports: unknown, findings: Findings): Descriptor {
  const version = valueAt(imports, ["version"]);
  if (typeof version !== "string" || !starter) {
    const message = `Name the component descriptor with --component-descriptor or COMPONENT_DESCRIPTOR_PATH, or set version in the imports.`;
    findings.errors.push({ path: [], message });
    return UNREADABLE;
  }
  const images = new Map(Object.entries(starter.images(version)));
  return {
    hasImage: (resource) => images.has(resource),
    versionsHolding: () => [],
    image: (resource) =>
      parseImage(images.get(resource) ?? "") ??
      void findings.error(["images", resource], "is required, since there is no component descriptor"),
  };
}

/** The descriptor, with the entries of the import `images` replacing its images. */
export function withImages(descriptor: Descriptor, imports: unknown, findings: Findings): Descriptor {
  const given = Object.entries(valueAt(imports, ["images"]) ?? {}).map(([resource, reference]) => {
    const image = parseImage(String(reference));
    if (!image)
      findings.error(["images", resource], "must be an image reference, such as registry.example/name:v1.2.3");
    return [resource, image] as const;
  });
  const images = new Map(given);
  return {
    hasImage: (resource) => images.has(resource) || descriptor.hasImage(resource),
    versionsHolding: (resource, component) => descriptor.versionsHolding(resource, component),
    image: (resource, within) => (images.has(resource) ? images.get(resource) : descriptor.image(resource, within)),
  };
}
