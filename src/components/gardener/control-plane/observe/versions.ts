import type { V1ConfigMap, V1Deployment } from "@kubernetes/client-node";
import compare from "semver/functions/compare.js";
import parse from "semver/functions/parse.js";
import { GARDENER_INFO, has, SETTINGS_API } from "../../../../gardener-api/index.ts";
import { contradicts, parseImage, plainVersion, releaseOf } from "../../../../imports/index.ts";
import {
  configMapRef,
  deploymentReadiness,
  describeRef,
  mainContainer,
  refOf,
  type ClusterReader,
  type Live,
} from "../../../../kube/index.ts";
import { VERSION_ANNOTATION } from "../../common/names.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { apiServiceRef, type Role } from "../names.ts";
import { ROLES } from "../programs/index.ts";
import { isAvailable, type Installation } from "./installation.ts";
import { listSeeds } from "./seeds.ts";

export interface LiveVersions {
  /** What each Deployment asks for. */
  asked: Partial<Record<Role, string>>;
  /** What each program last ran on all of its pods. */
  running: Partial<Record<Role, string>>;
  /** What `gardener-info` tells gardenlets. */
  announced: string | undefined;
  /** The version that all programs last ran, according to the state. */
  recorded?: string;
  /** Read only before a change of version. Undefined if the Gardener API could not be asked. */
  gardenlets?: { seed: string; version: string }[];
  presets: string[];
}

function versionIn(text: string | undefined): string | undefined {
  const version = parse(text);
  return version ? `v${version.version}` : undefined;
}

function newer(a: string | undefined, b: string | undefined): string | undefined {
  return a && b ? (compare(a, b) < 0 ? b : a) : (a ?? b);
}

/** What a Deployment says of its version. */
interface VersionMarks {
  annotated: string | undefined;
  tag: string | undefined;
}

function marksOf(live: Live<V1Deployment> | undefined): VersionMarks {
  return {
    annotated: versionIn(live?.metadata.annotations?.[VERSION_ANNOTATION]),
    tag: parseImage(mainContainer(live)?.image ?? "")?.tag,
  };
}

/**
 * The recorded version, unless the image tags clearly name another. If one tag agrees with the record, the record
 * counts, and the other images were changed by hand.
 */
function corrected(version: string | undefined, deployments: readonly VersionMarks[]): string | undefined {
  if (version === undefined) return undefined;
  const tags = deployments
    .filter(({ annotated }) => annotated === version)
    .flatMap(({ tag }) => plainVersion(tag) ?? []);
  return tags.includes(releaseOf(version)) ? version : (tags[0] ?? version);
}

function versionAsked(
  role: Role,
  { annotated, tag }: VersionMarks,
  deployments: readonly VersionMarks[],
): string | undefined {
  if (annotated === undefined) return versionIn(tag);
  // The version that the API server has run limits the next version, whoever set its image.
  return role === "apiserver" && contradicts(tag, annotated) ? plainVersion(tag) : corrected(annotated, deployments);
}

export async function gardenletsOf(garden: ClusterReader): Promise<LiveVersions["gardenlets"]> {
  const seeds = await listSeeds(garden);
  return seeds?.flatMap(({ metadata, status }) => {
    const version = versionIn(status?.gardener?.version);
    return version ? [{ seed: metadata.name, version }] : [];
  });
}

async function presetsOf(garden: ClusterReader): Promise<string[]> {
  if (!isAvailable(await garden.get(apiServiceRef(SETTINGS_API)))) return [];
  const query = { apiVersion: "settings.gardener.cloud/v1alpha1", limit: 3, metadataOnly: true };
  const kinds = ["OpenIDConnectPreset", "ClusterOpenIDConnectPreset"];
  const lists = await Promise.all(kinds.map((kind) => garden.list({ ...query, kind })));
  return lists.flatMap((items = []) => items.map((item) => describeRef(refOf(item))));
}

export async function observeVersions(
  { version }: ControlPlaneSettings,
  garden: ClusterReader,
  { state, deployments, coreApi }: Installation,
): Promise<LiveVersions> {
  const info = await garden.get<V1ConfigMap>(configMapRef(GARDENER_INFO.namespace, GARDENER_INFO.name));
  const announcedText = versionIn(/^version: *["']?([^\s"']+)/m.exec(info?.data?.[GARDENER_INFO.key] ?? "")?.[1]);
  const marks = ROLES.map((role) => marksOf(deployments[role]));
  const announced = corrected(announcedText, marks);
  const recorded = corrected(state?.version, marks);
  const versions: LiveVersions = { asked: {}, running: {}, announced, recorded, presets: [] };
  for (const role of ROLES) {
    const live = deployments[role];
    const asked = versionAsked(role, marksOf(live), marks);
    const rolledOut = live && deploymentReadiness(live).state === "ready";
    const earlier = role === "apiserver" ? newer(recorded, announced) : live && recorded;
    versions.asked[role] = asked;
    // Until a roll-out is complete, the former version counts as running, so going back is no downgrade.
    versions.running[role] =
      (rolledOut ? asked : undefined) ?? earlier ?? (state?.served === false ? undefined : asked);
  }

  const changing = (versions.asked.apiserver ?? versions.running.apiserver) !== version.text;
  if (!changing || !isAvailable(coreApi)) return versions;
  const [gardenlets, presets] = await Promise.all([
    gardenletsOf(garden),
    has(version, "settingsGroup") ? [] : presetsOf(garden),
  ]);
  return { ...versions, gardenlets, presets };
}
