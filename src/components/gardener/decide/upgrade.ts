import compare from "semver/functions/compare.js";
import minorOf from "semver/functions/minor.js";
import { releaseOf } from "../../../imports/index.ts";
import { Refusal } from "../../../operation/index.ts";
import { ROLES, workloadName } from "../names.ts";
import type { LiveVersions } from "../observe/versions.ts";
import { gardenKubernetesMinors, OLDEST_RUNTIME_MINOR, type GardenerVersion } from "../settings/versions.ts";

const GARDENLET_LAG = 2;
const MOST_NAMED = 5;

function someOf(names: string[]): string {
  return (
    names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "")
  );
}

function sameMinor(one: string, other: string): boolean {
  const line = (version: string): string => releaseOf(version).replace(/\.\d+$/, "");
  return line(one) === line(other);
}

function downgradeFaults({ text }: GardenerVersion, { running, asked }: LiveVersions, allowed: boolean): string[] {
  const from = running.apiserver;
  if (from === undefined || compare(text, from) >= 0) return [];
  const fault = `${workloadName("apiserver")} runs ${from}, and Gardener cannot be downgraded to ${text}`;
  if (!sameMinor(text, from)) {
    return [`${fault}. Deploy ${from} or newer; --allow-downgrade goes back only within a minor version.`];
  }
  // A Deployment that asks for it already is the work of a run that was allowed to, and was interrupted.
  if (allowed || asked.apiserver === text) return [];
  return [`${fault} unless you pass --allow-downgrade. Otherwise deploy ${from} or newer.`];
}

function skipFaults({ text, minor }: GardenerVersion, { running }: LiveVersions): string[] {
  const programs = ROLES.flatMap((role) =>
    running[role] ? [{ name: workloadName(role), version: running[role] }] : [],
  );
  const behind = programs.find(({ version }) => minor > minorOf(version) + 1);
  if (!behind) return [];
  const next = `v1.${minorOf(behind.version) + 1}`;
  return [
    `${behind.name} runs ${behind.version}, and Gardener cannot skip a minor version on the way to ${text}. Deploy ${next} first.`,
  ];
}

export function gardenletFaults(
  { text, minor }: GardenerVersion,
  gardenlets: LiveVersions["gardenlets"] = [],
): string[] {
  const named = (test: (version: string) => boolean): string =>
    someOf(gardenlets.filter(({ version }) => test(version)).map(({ seed, version }) => `${seed} (${version})`));
  const old = named((version) => minorOf(version) < minor - GARDENLET_LAG);
  const ahead = named((version) => compare(version, text) > 0);
  return [
    ...(old
      ? [
          `With ${text}, gardenlets must be v1.${minor - GARDENLET_LAG} or newer. First upgrade those of the Seeds ${old}.`,
        ]
      : []),
    ...(ahead ? [`No gardenlet may be newer than the API server's ${text}, but those of the Seeds ${ahead} are.`] : []),
  ];
}

/** Refuses a change of version that Gardener does not support. `registered`: the Gardener API has an APIService. */
export function checkUpgrade(
  version: GardenerVersion,
  live: LiveVersions,
  registered: boolean,
  allowDowngrade = false,
): void {
  const faults = [
    ...downgradeFaults(version, live, allowDowngrade),
    ...skipFaults(version, live),
    ...gardenletFaults(version, live.gardenlets),
  ];
  if (live.presets.length > 0) {
    faults.push(
      `${version.text} no longer serves OpenID Connect presets. Move their settings into the Shoots, and delete ${someOf(live.presets)}.`,
    );
  }
  const from = live.running.apiserver;
  const begins = from !== undefined && version.minor > minorOf(from) && live.asked.apiserver !== version.text;
  if (faults.length === 0 && begins && registered && !live.gardenlets) {
    faults.push(
      `The Gardener API is down, so the gardenlets' versions cannot be checked. Repair it at ${from} before upgrading to ${version.text}.`,
    );
  }
  if (faults.length > 0) throw new Refusal(faults.join("\n"));
}

/** Whether the run goes back without knowing the gardenlets' versions. With the API down, there is no other way. */
export function goesBackUnchecked(
  { text }: GardenerVersion,
  { running, announced, gardenlets }: LiveVersions,
): boolean {
  return !gardenlets && [running.apiserver, announced].some((from) => from !== undefined && compare(text, from) < 0);
}

/** Gives a warning for a garden newer than documented, and refuses one that is too old. */
export function checkKubernetes(version: GardenerVersion, gardenMinor: number): string | undefined {
  const { oldest, newest } = gardenKubernetesMinors(version);
  if (gardenMinor < oldest) {
    throw new Refusal(
      `The garden runs Kubernetes 1.${gardenMinor}, and Gardener ${version.text} needs 1.${oldest} or newer. Upgrade that cluster first.`,
    );
  }
  return gardenMinor > newest
    ? `The garden runs Kubernetes 1.${gardenMinor}; Gardener documents up to 1.${newest}.`
    : undefined;
}

/** The admission controller's pods sleep before they stop, which older releases refuse halfway through a run. */
export function checkRuntimeKubernetes(minor: number): void {
  if (minor >= OLDEST_RUNTIME_MINOR) return;
  throw new Refusal(
    `The runtime cluster runs Kubernetes 1.${minor}, and the admission controller's pods need 1.${OLDEST_RUNTIME_MINOR} or newer. Upgrade that cluster first.`,
  );
}

/** Whether the other programs must wait for the API server, because they may never be ahead of it. */
export function isUpgrading({ text }: GardenerVersion, { asked, announced }: LiveVersions): boolean {
  return [...Object.values(asked), announced].some((version) => version !== undefined && version !== text);
}
