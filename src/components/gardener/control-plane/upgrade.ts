import compare from "semver/functions/compare.js";
import minorOf from "semver/functions/minor.js";
import {
  downgradeReason,
  gardenletSkew,
  kubernetesMinors,
  MAX_GARDENLET_LAG,
  skippedMinorReason,
  type GardenerVersion,
} from "../../../gardener-api/index.ts";
import { listSome } from "../../../kube/index.ts";
import { Refusal } from "../../../operation/index.ts";
import { workloadName } from "./names.ts";
import type { LiveVersions } from "./observe/versions.ts";
import { ROLES } from "./programs/index.ts";

const OLDEST_RUNTIME_MINOR = 30;
const MAX_NAMED = 5;

function downgradeFaults({ text }: GardenerVersion, { running, asked }: LiveVersions, allowed: boolean): string[] {
  if (running.apiserver === undefined) return [];
  // If the Deployment has this version already, a run that was allowed to downgrade has been interrupted.
  const allowDowngrade = allowed || asked.apiserver === text;
  const reason = downgradeReason(
    { program: workloadName("apiserver"), from: running.apiserver, to: text },
    { allowDowngrade },
  );
  return reason ? [reason] : [];
}

/** Names only the first program that would skip a minor version. */
function skipFaults({ text }: GardenerVersion, { running }: LiveVersions): string[] {
  const reasons = ROLES.flatMap((role) => {
    const from = running[role];
    return (from && skippedMinorReason({ program: workloadName(role), from, to: text })) || [];
  });
  return reasons.slice(0, 1);
}

export function gardenletFaults(
  { text, minor }: GardenerVersion,
  gardenlets: LiveVersions["gardenlets"] = [],
): string[] {
  const named = (skew: "too-old" | "too-new"): string => {
    const found = gardenlets.filter(({ version }) => gardenletSkew(version, text) === skew);
    return listSome(
      found.map(({ seed, version }) => `${seed} (${version})`),
      MAX_NAMED,
    );
  };
  const old = named("too-old");
  const ahead = named("too-new");
  return [
    ...(old
      ? [
          `With ${text}, gardenlets must be v1.${minor - MAX_GARDENLET_LAG} or newer. First upgrade those of the Seeds ${old}.`,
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
      `${version.text} no longer serves OpenID Connect presets. Move their settings into the Shoots, and delete ${listSome(live.presets, MAX_NAMED)}.`,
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

/**
 * Whether the run downgrades without knowing the gardenlets' versions. That is allowed while the Gardener API is down.
 */
export function isUncheckedDowngrade(
  { text }: GardenerVersion,
  { running, announced, gardenlets }: LiveVersions,
): boolean {
  return !gardenlets && [running.apiserver, announced].some((from) => from !== undefined && compare(text, from) < 0);
}

/** Gives a warning for a garden newer than documented, and refuses one that is too old. */
export function checkKubernetes(version: GardenerVersion, gardenMinor: number): string | undefined {
  const { oldest, newest } = kubernetesMinors(version);
  if (gardenMinor < oldest) {
    throw new Refusal(
      `The garden runs Kubernetes 1.${gardenMinor}, and Gardener ${version.text} needs 1.${oldest} or newer. Upgrade that cluster first.`,
    );
  }
  return gardenMinor > newest
    ? `The garden runs Kubernetes 1.${gardenMinor}; Gardener documents up to 1.${newest}.`
    : undefined;
}

/**
 * The admission controller's pods use the `sleep` lifecycle hook. An older Kubernetes would refuse that halfway through
 * a run.
 */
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
