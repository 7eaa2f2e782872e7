import type { V1ConfigMap, V1Deployment } from "@kubernetes/client-node";
import compare from "semver/functions/compare.js";
import parse from "semver/functions/parse.js";
import { parseImage } from "../../../imports/image.ts";
import { describeRef, refOf, type Live } from "../../../kube/objects.ts";
import type { ClusterReader } from "../../../kube/reader.ts";
import { readinessRule } from "../../../kube/readiness.ts";
import { configMapRef } from "../../common/builders.ts";
import { GARDENER_INFO, ROLES, type Role } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import { has, SETTINGS_API } from "../versions.ts";
import { apiServiceRef, isAvailable, type Installation } from "./installation.ts";
import { CORE_VERSION } from "./landscape.ts";

/** On each Deployment, because an image's tag need not be a version. */
export const VERSION_ANNOTATION = "groundwork/version";

export interface LiveVersions {
  /** What each Deployment asks for. */
  asked: Partial<Record<Role, string>>;
  /** What each program last ran on all of its pods. */
  running: Partial<Record<Role, string>>;
  /** What `gardener-info` tells gardenlets. */
  announced: string | undefined;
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

function versionAsked({ metadata, spec }: Live<V1Deployment>): string | undefined {
  const image = parseImage(spec?.template.spec?.containers[0]?.image ?? "");
  return versionIn(metadata.annotations?.[VERSION_ANNOTATION]) ?? versionIn(image?.tag);
}

async function gardenletsOf(garden: ClusterReader): Promise<LiveVersions["gardenlets"]> {
  const seeds = await garden.list<{ status?: { gardener?: { version?: string } } }>({
    apiVersion: CORE_VERSION,
    kind: "Seed",
  });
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
  { version }: Settings,
  garden: ClusterReader,
  { state, deployments, coreApi }: Installation,
): Promise<LiveVersions> {
  const info = await garden.get<V1ConfigMap>(configMapRef(GARDENER_INFO.namespace, GARDENER_INFO.name));
  const announced = versionIn(/^version: *["']?([^\s"']+)/m.exec(info?.data?.[GARDENER_INFO.key] ?? "")?.[1]);
  const versions: LiveVersions = { asked: {}, running: {}, announced, presets: [] };
  for (const role of ROLES) {
    const live = deployments[role];
    const asked = live && versionAsked(live);
    const rolledOut = live && readinessRule("Deployment")?.(live as Live).state === "ready";
    const earlier = role === "apiserver" ? newer(state?.version, announced) : live && state?.version;
    versions.asked[role] = asked;
    // Until a roll-out is complete, the way back stays open.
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
