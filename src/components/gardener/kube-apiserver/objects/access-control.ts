// The kube-apiserver's configuration files for authentication and authorization.
import { kubeconfigText } from "../../../../credentials/index.ts";
import { toYaml } from "../../../../imports/index.ts";
import { SEEDS_ROLE } from "../../common/names.ts";
import type { JwtIssuer, KubeApiServerImports } from "../settings/model.ts";
import type { SeedAuthorizer } from "./material.ts";

/** For each authorizer of the admission controller, the CEL condition for the requests that are sent to it. */
const AUTHORIZERS = {
  seed: `'${SEEDS_ROLE}' in request.groups || request.groups.exists(g, g.startsWith('system:serviceaccounts:seed-'))`,
  shoot:
    "'gardener.cloud:system:shoots' in request.groups || " +
    "request.user.matches('^system:serviceaccount:garden(-[^:]+)?:extension-shoot--')",
};

const PROBES = ["/livez", "/readyz"];

/** Anonymous requests reach the two probes, and only what the imports add. */
function anonymousAccess({ authentication }: KubeApiServerImports): object {
  const { enabled, conditions = [] } = authentication?.anonymous ?? {};
  if (enabled && conditions.length === 0) return { enabled };
  const paths = new Set([...PROBES, ...conditions.map(({ path }) => path)]);
  return { enabled: true, conditions: [...paths].map((path) => ({ path })) };
}

/** The file uses `v1beta1`, because Kubernetes 1.32 lacks `v1`. */
export function authenticationFile(issuers: readonly JwtIssuer[], given: KubeApiServerImports): string {
  const jwt = issuers.map((entry) => ({ ...entry, issuer: { ...entry.issuer, audienceMatchPolicy: "MatchAny" } }));
  const anonymous = anonymousAccess(given);
  return toYaml({ apiVersion: "apiserver.config.k8s.io/v1beta1", kind: "AuthenticationConfiguration", anonymous, jwt });
}

/**
 * The files for `folder`, by name. RBAC is asked first, and the conditions limit the webhooks to gardenlets and
 * extensions. So nobody else is affected while the admission controller is down.
 */
export function authorizationFiles(folder: string, authorizer: SeedAuthorizer | undefined): Record<string, string> {
  const hooks = Object.entries(authorizer ? AUTHORIZERS : {});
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
    const server = `https://${authorizer?.host}/webhooks/auth/${name}`;
    return [`${name}.kubeconfig`, kubeconfigText({ name, server, ca: authorizer?.trust, user: {} })];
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
