import type { CompiledSchema } from "../../../schemas/index.js";
import { clusterRoles, flagWordOf } from "../clusters.ts";
import { setValueAt, valueAt } from "../document/field-access.ts";
import type { FieldPath, Findings } from "../findings.ts";
import type { ClusterRole, ImportsFormat } from "../format.ts";
import type { ClusterAccess } from "./index.ts";
import { targetOf } from "./target.ts";

export interface GivenClusters {
  /** Used in place of the imports' Targets, which may then be absent. By name, or by the word of its flag. */
  clusters?: Record<string, ClusterAccess | undefined>;
  /** The flag or option through which the user gave a cluster. It is named in the error about an unused cluster. */
  givenAs?(name: string): string;
  /** No cluster will be asked, so Targets may be absent. */
  offline?: boolean;
}

/** Replaces a missing Target in offline commands. Its host name never resolves. */
export const NOWHERE: ClusterAccess = { cluster: { server: "https://cluster.invalid" }, user: {} };

/** For each cluster that `counts`: where the imports hold its Target. The state's cluster comes first. */
export function targetPaths(format: ImportsFormat, counts: (role: ClusterRole) => boolean): [string, FieldPath][] {
  return Object.entries(clusterRoles(format)).flatMap(([name, role]) => (counts(role) ? [[name, role.path]] : []));
}

/** Puts the given clusters into the imports as Targets, and returns the clusters that were inserted. */
export function insertClusters(
  imports: unknown,
  { clusters = {}, givenAs, offline }: GivenClusters,
  format: ImportsFormat,
  { validate }: CompiledSchema,
  findings: Findings,
): Record<string, ClusterAccess> {
  const unused = new Set(Object.keys(clusters).filter((name) => clusters[name]));
  if (unused.size === 0 && !offline) return {};
  // Which clusters are used may depend on defaults.
  validate(imports);
  const isUsed = ({ used }: ClusterRole): boolean => {
    try {
      return used?.(imports) !== false;
    } catch {
      // The imports are invalid, and the schema check will report that.
      return true;
    }
  };
  const inserted = targetPaths(format, isUsed).flatMap(([name, path]) => {
    const key = [name, flagWordOf(format, name)].find((one) => unused.delete(one));
    const fallback = offline && valueAt(imports, path) === undefined ? NOWHERE : undefined;
    const access = key ? clusters[key] : fallback;
    if (access) setValueAt(imports, path, targetOf(access));
    return access ? [[name, access] as const] : [];
  });
  for (const name of givenAs ? unused : []) {
    findings.errors.push({ path: [givenAs?.(name) ?? name], message: "names a cluster that these imports do not use" });
  }
  return Object.fromEntries(inserted);
}
