import type { V1KeyToPath, V1ServiceAccountTokenProjection, V1Volume } from "@kubernetes/client-node";
import type { ConfigMap, Secret } from "./objects.ts";

/** A folder in a container. The pod gets its volume, and the container its `volumeMount`. */
export interface Mount {
  path: string;
  volume: V1Volume;
  writable?: boolean;
  /** The Secret or ConfigMap behind the volume. A change in its data restarts the pods. */
  source?: Secret | ConfigMap;
}

export interface MountOptions {
  /** The volume's name. Default: the object's. */
  volume?: string;
  optional?: boolean;
  defaultMode?: number;
  /** File names by key. Default: every key, under its own name. */
  files?: Record<string, string>;
}

/** A Secret or ConfigMap, read-only, whose changes roll the pods. */
export function mount(source: Secret | ConfigMap, path: string, options?: MountOptions): Mount {
  const volumeOf = source.kind === "Secret" ? secretVolume : configMapVolume;
  return { path, source, volume: volumeOf(source.metadata.name, options) };
}

/** An empty folder that the container may write to. */
export function scratchMount(name: string, path: string): Mount {
  return { path, volume: { name, emptyDir: {} }, writable: true };
}

export function secretVolume(secretName: string, { volume = secretName, ...options }: MountOptions = {}): V1Volume {
  return { name: volume, secret: { secretName, ...projection(options) } };
}

export function configMapVolume(name: string, { volume = name, ...options }: MountOptions = {}): V1Volume {
  return { name: volume, configMap: { name, ...projection(options) } };
}

/** Tokens of the pod's account, which the kubelet renews. */
export function tokenVolume(name: string, tokens: V1ServiceAccountTokenProjection[]): V1Volume {
  return { name, projected: { sources: tokens.map((serviceAccountToken) => ({ serviceAccountToken })) } };
}

function projection({ files, ...options }: MountOptions): MountOptions & { items?: V1KeyToPath[] } {
  return { ...options, ...(files && { items: Object.entries(files).map(([key, path]) => ({ key, path })) }) };
}
