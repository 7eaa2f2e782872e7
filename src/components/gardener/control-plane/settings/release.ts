import { GARDENER_COMPONENT } from "../../../../gardener-api/index.ts";
import { contradicts, isVersion, plainVersion, releaseOf, type Image } from "../../../../imports/index.ts";
import { withRegistryOverrides } from "../../common/images.ts";
import type { GardenerInput, ImageReferences } from "../model.ts";
import type { Role } from "../names.ts";
import { PROGRAMS, ROLES } from "../programs/index.ts";

export function readImages(input: GardenerInput, version: string | undefined): ImageReferences {
  const entries = ROLES.map((role) => [PROGRAMS[role].key, readImage(input, role, version)]);
  const images = Object.fromEntries(entries) as ImageReferences;
  const faulty = input.findings.errors.some(({ path }) => path[0] === "version");
  if (version !== undefined && !faulty) checkTags(input, version, images);
  return images;
}

/**
 * `version` must match the API server's tag. Another program may have another tag, as long as at least one image has
 * that version.
 */
function checkTags({ imports, findings }: GardenerInput, version: string, images: ImageReferences): void {
  const tags = ROLES.map((role) => ({ role, tag: images[PROGRAMS[role].key].tag ?? "" }));
  const conflicting = tags.find(({ tag }) => contradicts(tag, version));
  const isConfirmedByATag = tags.some(({ tag }) => plainVersion(tag) === releaseOf(version));
  if (conflicting && (conflicting.role === "apiserver" || !isConfirmedByATag)) {
    const source = imports.version === undefined ? " by the component descriptor" : "";
    return findings.error(
      ["version"],
      `is ${version}${source}, but the image ${conflicting.role} has the tag ${conflicting.tag}; ` +
        `set version to ${conflicting.tag}, or give images of ${version}`,
    );
  }
  for (const { role, tag } of tags.filter(({ tag }) => isVersion(tag) && releaseOf(tag) !== releaseOf(version))) {
    findings.warn(["version"], `Gardener ${version} is to be deployed, but the image ${role} has the tag ${tag}`);
  }
}

function readImage(input: GardenerInput, role: Role, version: string | undefined): Image {
  const listed = input.descriptor.image(role, { component: GARDENER_COMPONENT, version });
  return listed ? withRegistryOverrides(input, listed) : { repository: role };
}
