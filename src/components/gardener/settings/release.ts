import {
  contradicts,
  formatImage,
  imageReference,
  isVersion,
  parseImage,
  plainVersion,
  releaseOf,
  versionToDeploy,
} from "../../../imports/index.ts";
import type { Image } from "../../../imports/index.ts";
import { ROLES, type Role } from "../names.ts";
import { SUPPORTED_MINORS, type GardenerVersion } from "./versions.ts";
import { PROGRAM_FIELDS, type GardenerInput, type ImageReferences } from "./model.ts";

const COMPONENT = "github.com/gardener/gardener";

/** `found` is the version as the input spells it. Without one, the other checks go on as for the newest. */
export function readVersion(input: GardenerInput): { version: GardenerVersion; found: string | undefined } {
  const { imports, findings, allow } = input;
  const { oldest, newest } = SUPPORTED_MINORS;
  const found = versionToDeploy(input, { imported: imports.version, resource: "apiserver", component: COMPONENT });
  const text = `v${found?.replace(/^v/, "") ?? `1.${newest}.0`}`;
  const [major = 0, minor = 0] = text.slice(1).split(".").map(Number);

  if (major !== 1 || minor < oldest || minor > newest) {
    const source = imports.version === undefined ? ", which the component descriptor gives," : "";
    const problem = `Gardener ${text}${source} is outside the supported versions, v1.${oldest} to v1.${newest}`;
    const older = major < 1 || (major === 1 && minor < oldest);
    const remedy = older ? `reach v1.${oldest} with Gardener's Helm chart first, or pass` : "to try it anyway, pass";
    if (allow.unsupportedVersion) findings.warn(["version"], problem);
    else findings.error(["version"], `${problem}; ${remedy} --allow-unsupported-version`);
  }
  return { version: { text, minor: major > 1 ? Infinity : minor }, found };
}

export function readImages(input: GardenerInput, version: string | undefined): ImageReferences {
  const images = {
    apiServer: readImage(input, "apiserver", version),
    controllerManager: readImage(input, "controller-manager", version),
    scheduler: readImage(input, "scheduler", version),
    admissionController: readImage(input, "admission-controller", version),
  };
  const faulty = input.findings.errors.some(({ path }) => path[0] === "version");
  if (version !== undefined && !faulty) checkTags(input, version, images);
  return images;
}

/** The version is the API server's. Another program may run a fix of its own, as long as some image bears it out. */
function checkTags({ imports, findings }: GardenerInput, version: string, images: ImageReferences): void {
  const tags = ROLES.map((role) => ({ role, tag: images[PROGRAM_FIELDS[role].key].tag ?? "" }));
  const against = tags.find(({ tag }) => contradicts(tag, version));
  const borneOut = tags.some(({ tag }) => plainVersion(tag) === releaseOf(version));
  if (against && (against.role === "apiserver" || !borneOut)) {
    const source = imports.version === undefined ? " by the component descriptor" : "";
    return findings.error(
      ["version"],
      `is ${version}${source}, but the image ${against.role} has the tag ${against.tag}; ` +
        `set version to ${against.tag}, or give images of ${version}`,
    );
  }
  for (const { role, tag } of tags.filter(({ tag }) => isVersion(tag) && releaseOf(tag) !== releaseOf(version))) {
    findings.warn(["version"], `Gardener ${version} is to be deployed, but the image ${role} has the tag ${tag}`);
  }
}

function readImage({ imports, descriptor, findings }: GardenerInput, role: Role, version: string | undefined): Image {
  const listed = descriptor.image(role, { component: COMPONENT, version });
  if (!listed) return { repository: role };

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
