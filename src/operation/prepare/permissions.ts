import { allOrErrors, hasStatus } from "../../kube/errors.ts";
import { valueAt } from "../../kube/json.ts";
import { isWorkload } from "../../kube/workloads/pods.ts";
import { readinessOf } from "../apply/action.ts";
import type { ClusterName, Permission, ClusterRef } from "../model/plan.ts";
import type { PlannedChange } from "./preview.ts";
import { Refusal } from "../model/refusal.ts";
import type { Session } from "../session/session.ts";
import { permission } from "../session/live-cache.ts";

/** The permission to create with a POST. Such a request carries no name that a role could match. */
export function postPermission(target: ClusterRef): Permission {
  return { ...permission(target, "create"), name: undefined };
}

function watching(target: Parameters<typeof permission>[0]): Permission[] {
  return [permission(target, "list"), permission(target, "watch")];
}

function writeNeeds(change: PlannedChange): Permission[] {
  const { outcome, desired } = change;
  const needs = (...verbs: string[]): Permission[] => verbs.map((verb) => permission(change, verb));
  if (outcome === "unchanged") return [];
  if (outcome === "deleted") return needs("delete");
  if (!desired || desired.ownership === "created")
    return outcome === "created" ? [postPermission(change)] : needs("update");
  if (desired.ownership === "status") return [permission(change, "patch", "status")];
  if (change.reapplied) return needs("delete", "create", "patch");
  if (outcome === "replaced") return [...needs("delete", "patch"), postPermission(change)];
  return outcome === "created" ? needs("create", "patch") : needs("patch");
}

/** The permissions that these changes, and the waits for them, need. */
export function needsOf(changes: readonly PlannedChange[], wait: boolean): Permission[] {
  return changes.flatMap((change) => {
    const { cluster, ref, desired, outcome, fields } = change;
    const needs = writeNeeds(change);
    if (desired && fields.some(({ path }) => path[0] === "status")) needs.push(permission(change, "patch", "status"));
    if (!wait || outcome === "unchanged") return needs;
    if (desired && readinessOf(desired)) needs.push(...watching(change));
    if (isWorkload(ref))
      needs.push(...watching({ cluster, ref: { apiVersion: "v1", kind: "Pod", namespace: ref.namespace } }));
    return needs;
  });
}

/** Asks the API servers, each question once. */
class Authorizer {
  readonly #session: Session;
  readonly #answers = new Map<string, Promise<boolean>>();

  constructor(session: Session) {
    this.#session = session;
  }

  /** Asks broad questions first: one answer covers an administrator, and one covers any number of Secrets. */
  async allows(needed: Permission): Promise<boolean> {
    // We run this cluster ourselves, and are its administrator.
    if (this.#session.deployedClusters.includes(needed.cluster)) return true;
    if (await this.isAdministrator(needed.cluster)) return true;
    return (await this.#ask({ ...needed, name: undefined })) || this.#ask(needed);
  }

  isAdministrator(cluster: ClusterName): Promise<boolean> {
    return this.#ask({ cluster, verb: "*", group: "*", resource: "*" });
  }

  #ask({ cluster, verb, group, resource: full, namespace, name }: Permission): Promise<boolean> {
    const [resource, subresource] = full.split("/");
    const resourceAttributes = { verb, group, resource, subresource, namespace, name };
    const key = JSON.stringify([cluster, resourceAttributes]);
    const known = this.#answers.get(key);
    if (known) return known;
    const answer = this.#session
      .cluster(cluster)
      .call<{ status: { allowed: boolean } }>({
        what: "check a permission",
        method: "POST",
        path: "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
        body: { apiVersion: "authorization.k8s.io/v1", kind: "SelfSubjectAccessReview", spec: { resourceAttributes } },
      })
      .then(({ status }) => status.allowed);
    this.#answers.set(key, answer);
    return answer;
  }
}

/**
 * Writing RBAC needs `escalate` or `bind`, or else every right that the object grants. Only a dry run can check the
 * last case.
 */
async function grantNeed(session: Session, authorizer: Authorizer, change: PlannedChange): Promise<Permission[]> {
  const { cluster, ref, desired } = change;
  if (!desired || change.outcome === "unchanged" || !ref.apiVersion.startsWith("rbac.authorization.k8s.io/")) return [];
  const role = valueAt(desired.object, ["roleRef"]) as { kind: string; name: string } | undefined;
  const needed = permission(
    { cluster, ref: { ...ref, kind: role?.kind ?? ref.kind, name: role?.name ?? ref.name } },
    role ? "bind" : "escalate",
  );
  if (await authorizer.allows(needed)) return [];
  try {
    await session.cluster(cluster).apply(desired.object, { dryRun: true });
    return [];
  } catch (error) {
    // Other errors come from a role or namespace that this run has not created yet.
    return hasStatus(error, 403) ? [needed] : [];
  }
}

function listing(session: Session, missing: readonly Permission[]): string {
  const groups = new Map<string, { verbs: Set<string>; names: Set<string> }>();
  for (const { cluster, verb, group, resource, namespace, name } of missing) {
    const [kind, ...subresource] = resource.split("/");
    const full = [group ? `${kind}.${group}` : kind, ...subresource].join("/");
    const key = `${session.label(cluster)}: % ${full}${namespace ? ` in namespace ${namespace}` : ""}`;
    const entry = groups.get(key) ?? { verbs: new Set(), names: new Set() };
    entry.verbs.add(verb);
    if (name) entry.names.add(name);
    groups.set(key, entry);
  }
  const lines = [...groups].map(([key, { verbs, names }]) => {
    const which = names.size > 0 && names.size <= 3 ? ` (${[...names].join(", ")})` : "";
    return `  ${key.replace("%", [...verbs].sort().join(", "))}${which}`;
  });
  return lines.sort().join("\n");
}

async function resolved(session: Session, needed: Permission): Promise<Permission> {
  const found = needed.guessedFrom && (await session.cluster(needed.cluster).resourceOf(needed.guessedFrom));
  return found ? { ...needed, resource: needed.resource.replace(/^[^/]+/, found.plural) } : needed;
}

export interface Needs {
  /** Reads that were refused already. */
  forbidden: readonly Permission[];
  needs?: readonly Permission[];
  changes?: readonly PlannedChange[];
}

/** Refuses with a list of all missing permissions, so that the user can grant them in one go. */
export async function checkPermissions(
  session: Session,
  { forbidden, needs = [], changes = [] }: Needs,
): Promise<void> {
  const authorizer = new Authorizer(session);
  const resolve = (all: readonly Permission[]) => allOrErrors(all.map((needed) => resolved(session, needed)));
  const denied = await allOrErrors([
    ...(await resolve(needs)).map(async (needed) => ((await authorizer.allows(needed)) ? [] : [needed])),
    ...changes.map((change) => grantNeed(session, authorizer, change)),
  ]);
  const missing = [...(await resolve(forbidden)), ...denied.flat()];
  if (missing.length === 0) return;
  throw new Refusal(`Nothing was written, because these permissions are missing:\n${listing(session, missing)}`);
}
