import coerce from "semver/functions/coerce.js";
import parse from "semver/functions/parse.js";
import valid from "semver/functions/valid.js";
import type { FieldPath } from "./findings.ts";
import type { Input } from "./format.ts";

/** A version is also used as an image's tag, which can be no longer. */
const MAX_LENGTH = 128;

/** Whether the text is a semantic version, with or without a leading `v`, and with no space around it. */
export function isVersion(text: string): boolean {
  return text.length <= MAX_LENGTH && text === text.trim() && valid(text) !== null;
}

/** Whether the two differ at most in a leading `v`. A descriptor's versions need not be semantic, so this compares text. */
export function sameVersion(one: string, other: string): boolean {
  return one.replace(/^v/, "") === other.replace(/^v/, "");
}

/** `v1.2.3` for the tag `1.2.3`. Undefined for a tag with a suffix such as `-dev`, which may be built from any version. */
export function plainVersion(tag: string | undefined): string | undefined {
  const version = parse(tag);
  return version?.prerelease.length === 0 && version.build.length === 0 ? `v${version.version}` : undefined;
}

/** `v1.2.3` for `1.2.3-dev`. Text that holds no version is returned as it is. */
export function releaseOf(version: string): string {
  const release = coerce(version);
  return release ? `v${release.version}` : version;
}

/** Whether the tag is a plain version that differs from `version`. */
export function contradicts(tag: string | undefined, version: string): boolean {
  const named = plainVersion(tag);
  return named !== undefined && named !== releaseOf(version);
}

/**
 * For a component whose `version` selects an image: reports an error if neither the image's tag nor the descriptor has
 * that version.
 */
export function checkPickedVersion(
  { descriptor, findings }: Pick<Input<unknown>, "descriptor" | "findings">,
  { imported, resource, tag }: { imported: string | undefined; resource: string; tag: string | undefined },
): void {
  if (imported === undefined || !isVersion(imported) || !contradicts(tag, imported)) return;
  // The descriptor's component may have version numbers of its own, which differ from the image's tags.
  if (descriptor.versionsHolding(resource).some((listed) => sameVersion(listed, imported))) return;
  findings.error(["version"], `is ${imported}, but the image ${resource} has the tag ${tag}; correct one of them`);
}

export interface VersionSource {
  /** The version that the imports give, if any. */
  imported: string | undefined;
  /** The name of the image resource. The version is read from its component, or from its tag. */
  resource: string;
  component?: string;
  /** Where the imports give the version; `["version"]` by default. */
  path?: FieldPath;
}

/**
 * The version to deploy: from the imports, else from the descriptor's component, else from the image's tag. It keeps
 * its spelling. If there is no version, reports an error and returns undefined. Pass the result on to
 * `descriptor.image`.
 */
export function versionToDeploy(
  { descriptor, findings }: Pick<Input<unknown>, "descriptor" | "findings">,
  { imported, resource, component, path = ["version"] }: VersionSource,
): string | undefined {
  if (imported !== undefined) {
    if (isVersion(imported)) return imported;
    findings.error(path, "must be a semantic version such as v1.2.3");
    return undefined;
  }
  const versions = descriptor.versionsHolding(resource, component);
  if (versions.length > 1) {
    findings.error(
      path,
      `is required, because the component descriptor holds several versions: ${versions.join(", ")}`,
    );
    return undefined;
  }
  const [listed] = versions;
  if (listed !== undefined && isVersion(listed)) return listed;

  const image = descriptor.image(resource, { component });
  if (image === undefined) return undefined;
  if (image.tag !== undefined && isVersion(image.tag)) return image.tag;
  findings.error(
    path,
    `is required, because neither the component's version (${listed || "none"}) nor the tag of image ` +
      `${resource} (${image.tag ?? "none"}) is a semantic version such as v1.2.3`,
  );
  return undefined;
}
