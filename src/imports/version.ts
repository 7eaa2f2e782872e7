import type { FieldPath } from "./findings.ts";
import type { Input } from "./format.ts";

const number = String.raw`(?:0|[1-9]\d{0,14})`;
const identifier = String.raw`(?:${number}|\d*[A-Za-z-][0-9A-Za-z-]*)`;
const semanticVersion = new RegExp(
  String.raw`^v?${number}\.${number}\.${number}(?:-${identifier}(?:\.${identifier})*)?(?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?$`,
);

/** Whether the text is a semantic version, with or without a leading `v`. */
export function isVersion(text: string): boolean {
  return text.length <= 128 && semanticVersion.test(text);
}

export function sameVersion(one: string, other: string): boolean {
  return one.replace(/^v/, "") === other.replace(/^v/, "");
}

/** `v1.2.3` for a tag that is a version and nothing else. A suffix such as `-dev` leaves room for doubt. */
export function plainVersion(tag: string | undefined): string | undefined {
  return tag !== undefined && isVersion(tag) && !/[-+]/.test(tag) ? releaseOf(tag) : undefined;
}

/** `v1.2.3` for `1.2.3-dev`. */
export function releaseOf(version: string): string {
  return `v${version.replace(/^v|[-+].*$/g, "")}`;
}

/** Whether an image with this tag plainly is of another version. */
export function contradicts(tag: string | undefined, version: string): boolean {
  const named = plainVersion(tag);
  return named !== undefined && named !== releaseOf(version);
}

/** For a component whose `version` picks an image: refuses one that neither the tag nor the descriptor bears out. */
export function checkPickedVersion(
  { descriptor, findings }: Pick<Input<unknown>, "descriptor" | "findings">,
  { imported, resource, tag }: { imported: string | undefined; resource: string; tag: string | undefined },
): void {
  if (imported === undefined || !isVersion(imported) || !contradicts(tag, imported)) return;
  // A component that bundles the image may count its versions in its own way.
  if (descriptor.versionsHolding(resource).some((listed) => sameVersion(listed, imported))) return;
  findings.error(["version"], `is ${imported}, but the image ${resource} has the tag ${tag}; correct one of them`);
}

export interface VersionSource {
  /** The version that the imports give, if any. */
  imported: string | undefined;
  /** The image resource whose component and tag tell the version. */
  resource: string;
  component?: string;
  /** Where the imports give the version; `["version"]` by default. */
  path?: FieldPath;
}

/**
 * The version to deploy, spelled as found: the imported one, else the component's, else the image's tag.
 * Gives undefined after reporting why there is none. Pass the result on to `descriptor.image`.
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
