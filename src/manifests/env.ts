import type { V1EnvVar } from "@kubernetes/client-node";

/**
 * Escapes text for a container's command, arguments or variables, where the kubelet would expand `$(NAME)` and `$$`.
 */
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
