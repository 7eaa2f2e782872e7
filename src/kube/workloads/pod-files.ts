import type { V1PodSpec } from "@kubernetes/client-node";

export type FileKind = "ConfigMap" | "Secret";
type Rename = (kind: FileKind, name: string) => string;

/** Every place in a pod that names a ConfigMap or a Secret. */
function referencesIn(pod: V1PodSpec): { kind: FileKind; holder: object | undefined; field: string }[] {
  const volumes = pod.volumes ?? [];
  const projections = volumes.flatMap(({ projected }) => projected?.sources ?? []);
  const containers = [...(pod.initContainers ?? []), ...pod.containers];
  const whole = containers.flatMap(({ envFrom = [] }) => envFrom);
  const single = containers.flatMap(({ env = [] }) => env.map(({ valueFrom }) => valueFrom));
  const at = (kind: FileKind, field: string, holders: (object | undefined)[]) =>
    holders.map((holder) => ({ kind, holder, field }));
  return [
    ...at("ConfigMap", "name", [
      ...[...volumes, ...projections].map(({ configMap }) => configMap),
      ...whole.map(({ configMapRef }) => configMapRef),
      ...single.map((source) => source?.configMapKeyRef),
    ]),
    ...at(
      "Secret",
      "secretName",
      volumes.map(({ secret }) => secret),
    ),
    ...at("Secret", "name", [
      ...projections.map(({ secret }) => secret),
      ...whole.map(({ secretRef }) => secretRef),
      ...single.map((source) => source?.secretKeyRef),
    ]),
  ];
}

/** The names of the ConfigMaps or Secrets that a pod reads, as volumes or as variables. */
export function filesOf(pod: V1PodSpec | undefined, kind: string): string[] {
  return (pod ? referencesIn(pod) : []).flatMap((reference) => {
    const name: unknown = reference.holder && Reflect.get(reference.holder, reference.field);
    return reference.kind === kind && typeof name === "string" ? [name] : [];
  });
}

/** The ConfigMaps and Secrets without which the pod cannot start. */
export function requiredFilesOf(pod: V1PodSpec | undefined): { kind: FileKind; name: string }[] {
  return (pod ? referencesIn(pod) : []).flatMap(({ kind, holder, field }) => {
    const name: unknown = holder && !Reflect.get(holder, "optional") && Reflect.get(holder, field);
    return typeof name === "string" ? [{ kind, name }] : [];
  });
}

/** A copy of the pod in which the names of ConfigMaps and Secrets are replaced. */
export function withFilesRenamed(pod: V1PodSpec, rename: Rename): V1PodSpec {
  const copy = structuredClone(pod);
  for (const { kind, holder, field } of referencesIn(copy)) {
    const name: unknown = holder && Reflect.get(holder, field);
    if (holder && typeof name === "string") Reflect.set(holder, field, rename(kind, name));
  }
  return copy;
}
