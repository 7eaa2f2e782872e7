import type { V1MatchCondition, V1RuleWithOperations } from "@kubernetes/client-node";
import { RBAC_GROUP } from "../../../api-groups.ts";
import { ANY_HASH, type Exempt } from "../../../material.ts";

const GROUPS: Record<keyof Exempt, string> = {
  secrets: "",
  configmaps: "",
  serviceaccounts: "",
  leases: "coordination.k8s.io",
  clusterrolebindings: RBAC_GROUP,
};

// A request leaves out what is empty, and CEL fails on a field that is absent.
const OBJECT = '(has(request.namespace) ? request.namespace + "/" : "") + (has(request.name) ? request.name : "")';

/** Gardenlets and their extensions, which the restriction hooks exist to confine. */
const CONFINED_USER = [
  'request.userInfo.username.matches("^(gardener[.]cloud:|system:serviceaccount:[^:]+:extension-)")',
  '(has(request.userInfo.groups) && request.userInfo.groups.exists(g, g in ["gardener.cloud:system:seeds", "gardener.cloud:system:shoots"]))',
].join(" || ");

function isOneOf(names: readonly string[]): string {
  const fixed = `(${OBJECT}) in ${JSON.stringify(names.filter((name) => !name.endsWith(ANY_HASH)))}`;
  const stems = names.filter((name) => name.endsWith(ANY_HASH)).map((name) => name.slice(0, -ANY_HASH.length));
  if (stems.length === 0) return fixed;
  return `(${fixed} || (${OBJECT}).matches("^(${stems.join("|").replaceAll(".", "[.]")})-[0-9a-f]{8}$"))`;
}

/**
 * The condition that keeps a webhook with these rules from being called for our own objects. Undefined if the rules
 * cover none of them.
 */
export function exemption(rules: readonly V1RuleWithOperations[], exempt: Exempt): V1MatchCondition[] | undefined {
  const covers = (list: string[] = [], wanted: string) => list.some((item) => [wanted, "*", "*/*"].includes(item));
  const ours = Object.entries(GROUPS).flatMap(([resource, group]) => {
    const names = [...new Set(exempt[resource as keyof Exempt])].sort();
    const covered = rules.some((rule) => covers(rule.apiGroups, group) && covers(rule.resources, resource));
    if (names.length === 0 || !covered) return [];
    const kind = `request.resource.group == "${group}" && request.resource.resource == "${resource}"`;
    return [`(${kind} && ${isOneOf(names)})`];
  });
  if (ours.length === 0) return undefined;
  return [{ name: "not-an-object-of-groundwork", expression: `!(${ours.join(" || ")}) || ${CONFINED_USER}` }];
}
