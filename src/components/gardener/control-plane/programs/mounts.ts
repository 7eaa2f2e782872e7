import { posix } from "node:path";
import {
  mount,
  secret,
  tokenVolume,
  type Flags,
  type Mount as PlainMount,
  type Secret,
} from "../../../../manifests/index.ts";
import { VIRTUAL_GARDEN } from "../../common/names.ts";
import type { Material } from "../material.ts";
import { metadataOf } from "../metadata.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { kubeconfigSecret, PROJECTED_TOKEN_FILE, workloadName, type Role } from "../names.ts";

export interface Mount extends PlainMount {
  /** The Secret holds settings. A change gets a new name, so that the former pods keep the former settings. */
  configuration?: boolean;
}

/** A folder below the program's own, `/etc/gardener-<role>`. */
export function folderOf(role: Role, name: string): string {
  return `/etc/${workloadName(role)}/${name}`;
}

export function mountedSettings(source: Secret, path: string): Mount {
  return { ...mount(source, path), configuration: true };
}

/** Undefined in a single cluster, where a program uses its pod's token. */
export function kubeconfigFile({ garden }: ControlPlaneSettings, role: Role): string | undefined {
  return garden === VIRTUAL_GARDEN ? `${folderOf(role, "kubeconfig")}/${kubeconfigSecret(role).key}` : undefined;
}

/** The mounts with a program's credentials for the virtual garden. */
export function accessMounts(
  settings: ControlPlaneSettings,
  { kubeconfigs }: Pick<Material, "kubeconfigs">,
  role: Role,
): Mount[] {
  if (settings.garden === "runtime") return [];
  const { name, key } = kubeconfigSecret(role);
  const text = kubeconfigs[role];
  if (text === undefined) throw new Error(`there is no kubeconfig for ${workloadName(role)}`);
  const kubeconfig = mountedSettings(secret(metadataOf(role, name), { [key]: text }), folderOf(role, "kubeconfig"));
  if (settings.programs[role].access.type !== "projectedToken") return [kubeconfig];

  const { audience, expirationSeconds = 43_200 } = settings.imports.virtualGarden.credentials;
  const { dir, base } = posix.parse(PROJECTED_TOKEN_FILE);
  const token = { path: base, expirationSeconds, ...(audience && { audience }) };
  return [kubeconfig, { volume: tokenVolume("service-account-token", [token]), path: dir }];
}

/** Flags, and the folders that they point into. */
export interface Feature {
  flags: Flags;
  mounts: Mount[];
}
