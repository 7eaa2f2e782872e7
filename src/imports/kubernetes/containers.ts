import { posix } from "node:path";
import { amountOf } from "../../kube/quantity.ts";
import type { FieldPath, Findings } from "../findings.ts";

type Amounts = Record<string, string>;

/**
 * Merges the imported resources over the default requests. A default request is lowered to the limit if it exceeds the
 * limit.
 */
export function readResources(
  { requests: given = {}, limits }: { requests?: Amounts; limits?: Amounts } = {},
  defaults: Amounts,
  path: FieldPath,
  findings: Findings,
): { requests: Amounts; limits?: Amounts } {
  const requests = { ...defaults, ...given };
  for (const [name, limit] of Object.entries(limits ?? {})) {
    if (!(amountOf(requests[name]) > amountOf(limit))) continue;
    if (name in given) findings.error([...path, "requests", name], `is more than its limit, ${limit}`);
    else requests[name] = limit;
  }
  for (const [side, values] of Object.entries({ requests: given, limits })) {
    for (const name of Object.keys(values ?? {})) {
      if (/^(cpu|memory|ephemeral-storage|hugepages-\w+|[\w.-]+\/[\w.-]+)$/.test(name)) continue;
      findings.error([...path, side, name], "is not a resource name; the usual names are cpu and memory");
    }
  }
  return { requests, ...(limits && { limits }) };
}

interface FurtherVolumes {
  additionalVolumes?: { name: string }[];
  additionalVolumeMounts?: { name: string; mountPath: string }[];
}

/**
 * Checks additional volumes and mounts. `isOurs` recognises the names of the pod's own volumes. `folders` lists their
 * mount paths, each with a closing slash.
 */
export function checkVolumes(
  { additionalVolumes: volumes = [], additionalVolumeMounts: mounts = [] }: FurtherVolumes,
  ours: { path: FieldPath; isOurs(name: string): boolean; folders: readonly string[] },
  findings: Findings,
): void {
  for (const [index, { name, ...sources }] of volumes.entries()) {
    const path = [...ours.path, "additionalVolumes", index];
    if (Object.keys(sources).length > 1) findings.error(path, "has more than one source");
    if (ours.isOurs(name))
      findings.error([...path, "name"], "is reserved for one of Groundwork's own volumes; choose another name");
    if (volumes.findIndex((other) => other.name === name) < index) findings.error([...path, "name"], "is used twice");
  }
  const folders = mounts.map(({ mountPath }) => posix.join(mountPath, "/"));
  for (const [index, { name }] of mounts.entries()) {
    const path = [...ours.path, "additionalVolumeMounts", index];
    const folder = folders[index] ?? "";
    if (!volumes.some((volume) => volume.name === name))
      findings.error([...path, "name"], "is not in additionalVolumes");
    if (folders.indexOf(folder) < index) findings.error([...path, "mountPath"], "is used twice");
    const taken = ours.folders.find((one) => one.startsWith(folder) || folder.startsWith(one));
    if (taken) findings.error([...path, "mountPath"], `collides with Groundwork's own mounts in ${taken}`);
  }
}
