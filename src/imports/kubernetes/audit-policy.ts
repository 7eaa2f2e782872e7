import type { FieldPath, Findings } from "../findings.ts";

interface AuditRule {
  nonResourceURLs?: string[];
  namespaces?: string[];
  resources?: { group?: string; resources?: string[]; resourceNames?: string[] }[];
}

/**
 * Checks Kubernetes' rules for an audit policy that the schema cannot express. The group `*` needs Kubernetes 1.36. For
 * an older server, pass `anyGroupNeeds`: the versions that accept `*`, for the message.
 */
export function checkAuditRule(rule: AuditRule, path: FieldPath, findings: Findings, anyGroupNeeds?: string): void {
  const { nonResourceURLs = [], resources = [], namespaces = [] } = rule;
  if (nonResourceURLs.length > 0 && resources.length + namespaces.length > 0) {
    findings.error([...path, "nonResourceURLs"], "cannot be in one rule with resources or namespaces");
  }
  for (const [index, url] of nonResourceURLs.entries()) {
    if (!/^(\*|\/[^*]*\*?)$/.test(url)) {
      findings.error([...path, "nonResourceURLs", index], "must start with / and may have * only at its end");
    }
  }
  for (const [index, { group = "", ...named }] of resources.entries()) {
    const at = [...path, "resources", index, "group"];
    if (group === "*") {
      if (anyGroupNeeds) findings.error(at, `can be * only in ${anyGroupNeeds}; list the groups`);
    } else if (!/^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$/.test(group)) {
      findings.error(at, "must be an API group without a version, or empty");
    }
    if (named.resourceNames?.length && !named.resources?.length) {
      findings.error([...path, "resources", index, "resourceNames"], "needs at least one entry in resources");
    }
  }
}
