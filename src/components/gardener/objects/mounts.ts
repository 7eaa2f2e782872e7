import type { V1ConfigMap, V1Secret, V1ServiceAccountTokenProjection, V1Volume } from "@kubernetes/client-node";
import { posix } from "node:path";
import type { Manifest } from "../../../kube/objects.ts";
import { secret } from "../../../manifests/objects.ts";
import { configMapVolume, secretVolume } from "../../../manifests/pod.ts";
import type { Material } from "./material.ts";
import { PROJECTED_TOKEN_FILE, kubeconfigSecret, workloadName, type Role } from "../names.ts";
import type { Settings } from "../settings/model.ts";
import { metadataOf } from "./placement.ts";

/** A folder in a program's container. */
export interface Mount {
  path: string;
  volume: V1Volume;
  /** The object of ours that fills it. A change in its data rolls the pods. */
  source?: Manifest<V1Secret> | Manifest<V1ConfigMap>;
  writable?: boolean;
  /** Its Secret holds settings, which the former pods must keep. */
  configuration?: boolean;
}

/** A folder below the program's own, `/etc/gardener-<role>`. */
export function folderOf(role: Role, name: string): string {
  return `/etc/${workloadName(role)}/${name}`;
}

export function mounted(source: NonNullable<Mount["source"]>, path: string): Mount {
  const { name } = source.metadata;
  return { path, source, volume: source.kind === "Secret" ? secretVolume(name) : configMapVolume(name) };
}

export function mountedSettings(source: Manifest<V1Secret>, path: string): Mount {
  return { ...mounted(source, path), configuration: true };
}

export function projectedTokens(name: string, path: string, tokens: V1ServiceAccountTokenProjection[]): Mount {
  const sources = tokens.map((serviceAccountToken) => ({ serviceAccountToken }));
  return { path, volume: { name, projected: { sources } } };
}

/** Undefined in a single cluster, where a program uses its pod's token. */
export function kubeconfigFile({ garden }: Settings, role: Role): string | undefined {
  return garden === "garden" ? `${folderOf(role, "kubeconfig")}/${kubeconfigSecret(role).key}` : undefined;
}

/** What a program reaches the virtual garden with. */
export function accessMounts(settings: Settings, { kubeconfigs }: Pick<Material, "kubeconfigs">, role: Role): Mount[] {
  if (settings.garden === "runtime") return [];
  const { name, key } = kubeconfigSecret(role);
  const text = kubeconfigs[role];
  if (text === undefined) throw new Error(`there is no kubeconfig for ${workloadName(role)}`);
  const kubeconfig = mountedSettings(secret(metadataOf(role, name), { [key]: text }), folderOf(role, "kubeconfig"));
  if (settings.programs[role].access.type !== "projectedToken") return [kubeconfig];

  const { audience, expirationSeconds = 43_200 } = settings.imports.virtualGarden.credentials;
  const { dir, base } = posix.parse(PROJECTED_TOKEN_FILE);
  const token = { path: base, expirationSeconds, ...(audience && { audience }) };
  return [kubeconfig, projectedTokens("service-account-token", dir, [token])];
}
