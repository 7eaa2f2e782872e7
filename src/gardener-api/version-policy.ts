// Which versions Groundwork deploys, and which changes of version it makes.
import compare from "semver/functions/compare.js";
import majorOf from "semver/functions/major.js";
import minorOf from "semver/functions/minor.js";
import { releaseOf, versionToDeploy, type Input } from "../imports/index.ts";
import { GARDENER_COMPONENT } from "./names.ts";
import { SUPPORTED_MINORS, type GardenerVersion } from "./versions.ts";

/** How many minor versions a gardenlet may be behind Gardener's API server. */
export const MAX_GARDENLET_LAG = 2;

/** Such as `v1.149` for `v1.149.3`, or `v1.150` with an offset of 1. */
function minorLine(version: string, offset = 0): string {
  return `v${majorOf(version)}.${minorOf(version) + offset}`;
}

/**
 * The Gardener version to deploy: the imported one, or else the one that the component descriptor gives for `resource`.
 * Reports a version outside the supported range. `found` is the version as the input spells it. If the input gives
 * none, `version` is the newest supported one, so that the other checks can go on.
 */
export function readGardenerVersion(
  input: Pick<Input<unknown>, "descriptor" | "findings" | "allow">,
  { imported, resource }: { imported: string | undefined; resource: string },
): { version: GardenerVersion; found: string | undefined } {
  const { findings, allow } = input;
  const { oldest, newest } = SUPPORTED_MINORS;
  const found = versionToDeploy(input, { imported, resource, component: GARDENER_COMPONENT });
  const text = `v${found?.replace(/^v/, "") ?? `1.${newest}.0`}`;
  const major = majorOf(text);
  const minor = major > 1 ? Infinity : minorOf(text);

  const isTooOld = major < 1 || minor < oldest;
  if (isTooOld || minor > newest) {
    const source = imported === undefined ? ", which the component descriptor gives," : "";
    const problem = `Gardener ${text}${source} is outside the supported versions, v1.${oldest} to v1.${newest}`;
    const remedy = isTooOld ? `reach v1.${oldest} with Gardener's Helm chart first, or pass` : "to try it anyway, pass";
    if (allow.unsupportedVersion) findings.warn(["version"], problem);
    else findings.error(["version"], `${problem}; ${remedy} --allow-unsupported-version`);
  }
  return { version: { text, minor }, found };
}

/** A change of version of one of Gardener's programs, of Kubernetes or of etcd. */
export interface VersionChange {
  /** The subject of the message, such as `etcd` or `gardener-scheduler`. */
  program: string;
  from: string;
  to: string;
}

export interface DowngradeOptions {
  /** Allows an earlier patch release of the same minor version. */
  allowDowngrade: boolean;
  /** Treats `v1.2.3-dev` as `v1.2.3`. */
  ignoreSuffix?: boolean;
}

/** Why the change is refused, if it skips a minor version. Each minor migrates only what the one before it has stored. */
export function skippedMinorReason({ program, from, to }: VersionChange): string | undefined {
  const next = minorLine(from, 1);
  if (compare(`${minorLine(to)}.0`, `${next}.0`) <= 0) return undefined;
  return `${program} runs ${from}, and cannot skip a minor version on the way to ${to}. Deploy ${next} first.`;
}

/** Why the change is refused, if it is a downgrade that is not allowed. */
export function downgradeReason(
  { program, from, to }: VersionChange,
  { allowDowngrade, ignoreSuffix = false }: DowngradeOptions,
): string | undefined {
  const order = ignoreSuffix ? compare(releaseOf(to), releaseOf(from)) : compare(to, from);
  if (order >= 0) return undefined;
  const problem = `${program} runs ${from}, and cannot be downgraded to ${to}`;
  if (minorLine(to) !== minorLine(from)) {
    return (
      `${problem}, which is an earlier minor version. ` +
      `Deploy ${from} or newer; --allow-downgrade goes back only within a minor version.`
    );
  }
  return allowDowngrade
    ? undefined
    : `${problem} unless you pass --allow-downgrade. Otherwise deploy ${from} or newer.`;
}

/** Why the change is refused, by either rule. */
export function refusedChangeReason(change: VersionChange, options: DowngradeOptions): string | undefined {
  return downgradeReason(change, options) ?? skippedMinorReason(change);
}

/** Whether a gardenlet of this version works with Gardener's API server of that version. If not, the gardenlet exits. */
export function gardenletSkew(gardenlet: string, apiServer: string): "supported" | "too-new" | "too-old" {
  if (compare(gardenlet, apiServer) > 0) return "too-new";
  return minorOf(apiServer) - minorOf(gardenlet) > MAX_GARDENLET_LAG ? "too-old" : "supported";
}
