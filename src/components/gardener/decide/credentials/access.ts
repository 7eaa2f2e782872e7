import type { RbacV1Subject } from "@kubernetes/client-node";
import { NOT_YET_KNOWN, type ClusterRef } from "../../../../operation/plan.ts";
import { secretRef } from "../../../../kube/objects.ts";
import { kubeconfigText } from "../../../../credentials/kubeconfig.ts";
import { NAMESPACE, PROJECTED_TOKEN_FILE, tokenSecretName, workloadName, type Role } from "../../names.ts";
import { subjectOf } from "../../objects/index.ts";
import type { TokenOrder } from "../../tasks/tokens.ts";
import { claimsOf, tokenCredential } from "../../observe/token.ts";
import type { DecideContext, Steps } from "../context.ts";

export type Subjects = Partial<Record<Role, RbacV1Subject[]>>;

/** How the programs get into the virtual garden. */
export interface AccessDecision {
  /** The working tokens. The task that fetches the others adds them here. */
  tokens: Map<Role, string>;
  orders: TokenOrder[];
  /** The roles that have a token Secret. */
  withSecret: Role[];
  staleSecrets: ClusterRef[];
}

export function decideAccess(
  { settings, observed, now, keyChanges, credentials }: DecideContext,
  roles: readonly Role[],
): AccessDecision {
  const decision: AccessDecision = { tokens: new Map(), orders: [], withSecret: [], staleSecrets: [] };
  for (const role of roles) {
    const live = observed.tokens[role];
    if (!live) continue;
    const { access, deployment } = settings.programs[role];
    const account = deployment.serviceAccountName;
    const name = `${workloadName(role)} token`;
    const secret =
      access.type === "tokenSecret"
        ? { cluster: "garden" as const, ref: secretRef(NAMESPACE, tokenSecretName(account)) }
        : undefined;
    if (secret) decision.withSecret.push(role);
    if (secret && live.secretIsStale) decision.staleSecrets.push(secret);

    const { lifetime } = claimsOf(live.mounted ?? "");
    if (live.mounted) credentials.push(tokenCredential(role, live.mounted));
    const due = lifetime !== undefined && now >= lifetime.renewAt;
    const token = live.lasting ?? (due ? undefined : live.expiring);
    if (token) {
      decision.tokens.set(role, token);
      continue;
    }
    const fallback = secret !== undefined;
    decision.orders.push({ role, account, secret: live.secretIsIgnored ? undefined : secret, fallback });
    const ours = observed.state?.installed && live.mounted;
    keyChanges.push(
      ours
        ? `Renew the ${name}, because ${live.expiring ? "it is past 80% of its life" : "it no longer works"}`
        : `Get the ${name}`,
    );
  }
  return decision;
}

export function kubeconfigsOf(
  { settings, observed: { address } }: DecideContext,
  roles: readonly Role[],
  tokens: ReadonlyMap<Role, string>,
): Partial<Record<Role, string>> {
  if (!address) return {};
  const textFor = (role: Role): string => {
    const { access } = settings.programs[role];
    if (access.type === "kubeconfig") return access.kubeconfig;
    const user =
      access.type === "projectedToken"
        ? { tokenFile: PROJECTED_TOKEN_FILE }
        : { token: tokens.get(role) ?? NOT_YET_KNOWN };
    return kubeconfigText({ name: "garden", ...address, userName: workloadName(role), user });
  };
  return Object.fromEntries(roles.map((role) => [role, textFor(role)]));
}

/** Old pods act as the subjects that they started with, which keep their rights until those pods are gone. */
export function decideSubjects(
  { settings, observed }: DecideContext,
  roles: readonly Role[],
): Steps<{ subjects: Subjects }> {
  const earlier = observed.state?.installed?.subjects ?? observed.subjects;
  const idOf = ({ kind, namespace, name }: RbacV1Subject): string => `${kind}/${namespace ?? ""}/${name}`;
  const formerOf = (role: Role): RbacV1Subject[] =>
    observed.deployments[role]
      ? (earlier[role] ?? []).filter((one) => idOf(one) !== idOf(subjectOf(settings, role)))
      : [];
  const subjects = (withFormer: boolean): Subjects =>
    Object.fromEntries(roles.map((role) => [role, [subjectOf(settings, role), ...(withFormer ? formerOf(role) : [])]]));
  const last = { title: "Take their rights from the users of the former pods", subjects: subjects(false) };
  return roles.some((role) => formerOf(role).length > 0) ? [{ title: "", subjects: subjects(true) }, last] : [last];
}
