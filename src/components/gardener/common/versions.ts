// The choice of etcd's version and of Kubernetes' version.
import compare from "semver/functions/compare.js";
import minorOf from "semver/functions/minor.js";
import satisfies from "semver/functions/satisfies.js";
import valid from "semver/functions/valid.js";
import { refusedChangeReason } from "../../../gardener-api/index.ts";
import { Findings, type FieldPath } from "../../../imports/index.ts";
import type { Live } from "../../../kube/index.ts";
import { Refusal } from "../../../operation/index.ts";
import { VERSION_ANNOTATION } from "./names.ts";

/** A stored format. */
export interface Versions {
  /** The version that was last requested. It stays until another version is requested. */
  version: string;
  /** The version that all pods last ran. */
  ran?: string;
}

export interface VersionDecision extends Versions {
  /** Set if this run begins, or continues, an upgrade to the next minor version. */
  minorUpgrade: "begins" | "continues" | undefined;
}

export interface VersionRules {
  name: string;
  field: FieldPath;
  /** For a new installation whose imports name no version. */
  default: string;
  /** A semver range. */
  supported: string;
  /** By minor version: the oldest release from which the upgrade to that minor version is safe. */
  oldestBeforeMinor?: Record<number, string>;
}

interface KnownVersions {
  /** From the imports or the component descriptor. */
  wanted: string | undefined;
  stored: Versions | undefined;
  workload: Live<object> | undefined;
  /** What all pods run now, if that can be seen. */
  running: string | undefined;
}

/** Why the program may not go from one version to the other. Undefined if it may. */
export function refusedVersionReason(
  rules: VersionRules,
  from: string,
  to: string,
  allowDowngrade: boolean,
): string | undefined {
  const reason = refusedChangeReason({ program: rules.name, from, to }, { allowDowngrade });
  if (reason) return reason;
  const needed = minorOf(to) > minorOf(from) ? rules.oldestBeforeMinor?.[minorOf(to)] : undefined;
  if (!needed || compare(from, needed) >= 0) return undefined;
  return `${rules.name} runs ${from}, and needs ${needed} or newer before ${to}. Deploy ${needed} first.`;
}

/** The version that a run has last applied to this workload. */
export function annotatedVersion(workload: Live<object> | undefined): string | undefined {
  const text = workload?.metadata.annotations?.[VERSION_ANNOTATION];
  return text && valid(text) ? text : undefined;
}

export function decideVersion(
  rules: VersionRules,
  { wanted, stored, workload, running }: KnownVersions,
  { allowDowngrade, findings }: { allowDowngrade: boolean; findings: Findings },
): VersionDecision {
  const applied = annotatedVersion(workload);
  const version = wanted ?? applied ?? stored?.version ?? rules.default;
  if (!satisfies(version, rules.supported)) {
    findings.error(rules.field, `is ${version}, and Groundwork deploys ${rules.name} ${rules.supported}`);
  }
  findings.throwIfErrors();

  const ran = running ?? stored?.ran;
  const isResumed = applied === version;
  const reason = ran && refusedVersionReason(rules, ran, version, allowDowngrade || isResumed);
  if (reason) throw new Refusal(reason);
  if (ran === undefined || minorOf(version) <= minorOf(ran)) return { version, ran, minorUpgrade: undefined };
  return { version, ran, minorUpgrade: isResumed ? "continues" : "begins" };
}
