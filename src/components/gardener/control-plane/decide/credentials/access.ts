import type { RbacV1Subject } from "@kubernetes/client-node";
import { kubeconfigText, planToken, reportOf, type Report, type Steps } from "../../../../../credentials/index.ts";
import {
  fetchTokens,
  NOT_YET_KNOWN,
  type ClusterRef,
  type Task,
  type TokenOrder,
} from "../../../../../operation/index.ts";
import { NAMESPACE, VIRTUAL_GARDEN } from "../../../common/names.ts";
import { PROJECTED_TOKEN_FILE, tokenName, tokenSecretName, workloadName, type Role } from "../../names.ts";
import { subjectOf } from "../../objects/rbac/programs.ts";
import type { GardenAddress } from "../../observe/access.ts";
import type { ControlPlaneState } from "../../state.ts";
import type { DecideContext } from "../context.ts";

export type Subjects = Partial<Record<Role, RbacV1Subject[]>>;

/** The tokens with which the programs authenticate to the virtual garden. */
export interface AccessDecision {
  /** The working tokens and, once `task` has run, the fetched ones. */
  tokens: ReadonlyMap<Role, string>;
  task: Task<ControlPlaneState> | undefined;
  /** The roles that have a token Secret. */
  withSecret: Role[];
  staleSecrets: ClusterRef[];
  report: Report;
}

export function decideAccess(
  { settings, observed, now }: DecideContext,
  roles: readonly Role[],
  suffix?: string,
): AccessDecision {
  const { expirationSeconds } = settings.imports.virtualGarden.credentials;
  const inGarden = (kind: string, name: string): ClusterRef => ({
    cluster: VIRTUAL_GARDEN,
    ref: { apiVersion: "v1", kind, namespace: NAMESPACE, name },
  });
  const plans = roles.flatMap((role) => {
    const live = observed.tokens[role];
    if (!live) return [];
    const { access, deployment } = settings.programs[role];
    const name = deployment.serviceAccountName;
    const isInUse =
      live.lasting !== undefined || observed.gardenSecrets.some((secret) => secret.startsWith(tokenSecretName(name)));
    const usesSecret = access.type === "tokenSecret" && (isInUse || !access.onlyIfInUse);
    const secret = usesSecret ? inGarden("Secret", tokenSecretName(name, suffix)) : undefined;
    const order: TokenOrder = {
      account: inGarden("ServiceAccount", name),
      secret: live.secretIsIgnored ? undefined : secret,
      fallback: secret !== undefined,
      hasController: settings.imports.virtualGarden.kubeAPIServer !== undefined,
      expirationSeconds,
    };
    const row = { ...live, name: tokenName(role), ours: observed.state?.installed !== undefined };
    // The run that makes a token Secret also gives the pods its token, although their expiring token still works.
    const isSwitching = secret !== undefined && !isInUse && live.expiring !== undefined;
    const plan = planToken(isSwitching ? { ...row, expiring: undefined, ours: false } : row, now);
    return [{ ...plan, role, live, secret, order }];
  });
  const fetching = fetchTokens<Role, ControlPlaneState>("Get tokens for the virtual garden", {
    kept: plans.flatMap(({ role, token }) => (token ? [[role, token] as const] : [])),
    orders: plans.flatMap(({ role, token, order }) => (token ? [] : [[role, order] as const])),
  });
  return {
    ...fetching,
    withSecret: plans.filter(({ secret }) => secret).map(({ role }) => role),
    staleSecrets: plans.flatMap(({ secret, live }) => (secret && live.secretIsStale ? [secret] : [])),
    report: reportOf(...plans.map(({ report }) => report)),
  };
}

export function kubeconfigsOf(
  { settings }: DecideContext,
  address: GardenAddress | undefined,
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
  adopted: Subjects,
): Steps<{ subjects: Subjects }> {
  const earlier = observed.state?.installed?.subjects ?? adopted;
  const idOf = ({ kind, namespace, name }: RbacV1Subject): string => `${kind}/${namespace ?? ""}/${name}`;
  const formerOf = (role: Role): RbacV1Subject[] =>
    observed.deployments[role]
      ? (earlier[role] ?? []).filter((subject) => idOf(subject) !== idOf(subjectOf(settings, role)))
      : [];
  const subjects = (withFormer: boolean): Subjects =>
    Object.fromEntries(roles.map((role) => [role, [subjectOf(settings, role), ...(withFormer ? formerOf(role) : [])]]));
  const last = { title: "Take their rights from the users of the former pods", subjects: subjects(false) };
  return roles.some((role) => formerOf(role).length > 0) ? [{ title: "", subjects: subjects(true) }, last] : [last];
}
