import type { V1ConfigMap, V1Secret } from "@kubernetes/client-node";
import { digestOf } from "../../../kube/index.ts";
import { checksumOf } from "../../../manifests/index.ts";
import type { Workload } from "./workloads.ts";

const configHash = "operator.openshift.io/config-hash";
const specHash = "operator.openshift.io/spec-hash";

/** The ConfigMaps and Secrets that the volumes can refer to, by name. */
export type Mountable = Record<string, Pick<V1ConfigMap & V1Secret, "data" | "binaryData"> | undefined>;

/**
 * Adds two hashes to the workload: one of its spec, and one of the mounted files, which restarts the pods when a file
 * changes. While a required Secret is missing, the live hash of the files is kept: a new pod could not start, and the
 * old pods still work.
 */
export function withHashes(
  workload: Workload,
  mountable: Mountable,
  live: Pick<Workload, "spec"> | undefined,
): Workload {
  const hashed = structuredClone(workload);
  const template = hashed.spec?.template;
  const sources = (template?.spec?.volumes ?? []).flatMap(({ configMap, secret }) => {
    const name = configMap?.name ?? secret?.secretName;
    return name === undefined ? [] : { content: mountable[name], optional: secret?.optional };
  });
  const hash = sources.every(({ content, optional }) => content ?? optional)
    ? checksumOf(...sources.map(({ content }) => content))
    : live?.spec?.template.metadata?.annotations?.[configHash];
  if (template?.metadata && hash)
    template.metadata.annotations = { ...template.metadata.annotations, [configHash]: hash };
  hashed.metadata.annotations = { [specHash]: digestOf(hashed.spec) };
  return hashed;
}
