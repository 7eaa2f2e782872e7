import type {
  V1EnvVar,
  V1PodSecurityContext,
  V1SecurityContext,
  V1Volume,
  V1VolumeMount,
} from "@kubernetes/client-node";

/** Text for a container's command, arguments or variables, where the kubelet would expand `$(NAME)` and `$$`. */
export function literal(text: string): string {
  return text.replaceAll("$", () => "$$");
}

/** One variable for each value that is set and not empty. */
export function literalEnv(values: Record<string, string | undefined>): V1EnvVar[] {
  return Object.entries(values).flatMap(([name, value]) => (value ? [{ name, value: literal(value) }] : []));
}

export function secretEnv(name: string, secret: string, key: string, optional = false): V1EnvVar {
  return { name, valueFrom: { secretKeyRef: { name: secret, key, ...(optional && { optional }) } } };
}

/** Meets the `restricted` pod security level. Without an id, the image or the platform chooses the user. */
export function restrictedPod(id?: number): V1PodSecurityContext {
  return {
    runAsNonRoot: true,
    ...(id !== undefined && { runAsUser: id, runAsGroup: id, fsGroup: id }),
    seccompProfile: { type: "RuntimeDefault" },
  };
}

export function restrictedContainer(): V1SecurityContext {
  return { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } };
}

interface VolumeOptions {
  optional?: boolean;
  defaultMode?: number;
  items?: { key: string; path: string }[];
}

export function secretVolume(name: string, secretName = name, options: VolumeOptions = {}): V1Volume {
  return { name, secret: { secretName, ...options } };
}

export function configMapVolume(name: string, configMapName = name, options: VolumeOptions = {}): V1Volume {
  return { name, configMap: { name: configMapName, ...options } };
}

export function readOnlyMount(name: string, mountPath: string): V1VolumeMount {
  return { name, mountPath, readOnly: true };
}
