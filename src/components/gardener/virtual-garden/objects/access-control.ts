// The kube-apiserver's files on who someone is, and what they may do.
import { kubeconfigText } from "../../../../credentials/index.ts";
import { toYaml } from "../../../../imports/index.ts";
import { NAMESPACE, SEEDS_ROLE, workloadName } from "../../names.ts";
import type { JwtIssuer } from "../settings/index.ts";

/** Whose requests each of the admission controller's authorizers is asked about. */
const AUTHORIZERS = {
  seed: `'${SEEDS_ROLE}' in request.groups || request.groups.exists(g, g.startsWith('system:serviceaccounts:seed-'))`,
  shoot:
    "'gardener.cloud:system:shoots' in request.groups || " +
    "request.user.matches('^system:serviceaccount:garden(-[^:]+)?:extension-shoot--')",
};

/** Anonymous requests reach the two probes and nothing else. Kubernetes 1.32 lacks this file's `v1`. */
export function authenticationFile(issuers: readonly JwtIssuer[]): string {
  const jwt = issuers.map((one) => ({ ...one, issuer: { ...one.issuer, audienceMatchPolicy: "MatchAny" } }));
  const anonymous = { enabled: true, conditions: [{ path: "/livez" }, { path: "/readyz" }] };
  return toYaml({ apiVersion: "apiserver.config.k8s.io/v1beta1", kind: "AuthenticationConfiguration", anonymous, jwt });
}

/**
 * By name, the files for `folder`. RBAC comes first and the conditions narrow the rest, so while the admission
 * controller is away only gardenlets notice.
 */
export function authorizationFiles(folder: string, trust: string | undefined): Record<string, string> {
  const hooks = Object.entries(trust === undefined ? {} : AUTHORIZERS);
  const webhooks = hooks.map(([name, expression]) => ({
    type: "Webhook",
    name,
    webhook: {
      // Zero would select the default, and a gardenlet's rights change from one moment to the next.
      authorizedTTL: "1ns",
      unauthorizedTTL: "1ns",
      timeout: "10s",
      failurePolicy: "Deny",
      subjectAccessReviewVersion: "v1",
      matchConditionSubjectAccessReviewVersion: "v1",
      connectionInfo: { type: "KubeConfigFile", kubeConfigFile: `${folder}/${name}.kubeconfig` },
      matchConditions: [{ expression }],
    },
  }));
  const authorizers = [{ type: "RBAC", name: "rbac" }, ...webhooks];
  const kubeconfigs = hooks.map(([name]): [string, string] => {
    const server = `https://${workloadName("admission-controller")}.${NAMESPACE}/webhooks/auth/${name}`;
    return [`${name}.kubeconfig`, kubeconfigText({ name, server, ca: trust, user: {} })];
  });
  return {
    "authorization.yaml": toYaml({
      apiVersion: "apiserver.config.k8s.io/v1",
      kind: "AuthorizationConfiguration",
      authorizers,
    }),
    ...Object.fromEntries(kubeconfigs),
  };
}
