import type { V1ValidatingAdmissionPolicy, V1ValidatingAdmissionPolicyBinding } from "@kubernetes/client-node";
import type { Manifest } from "../../../kube/index.ts";
import { NODE_MANAGER_ACCOUNT } from "../names.ts";
import type { AdmissionPolicy } from "./platform.ts";

const apiVersion = "admissionregistration.k8s.io/v1";

/** CEL for the annotation as an optional value. */
function annotationOf(object: "object" | "oldObject", key: string): string {
  return `${object}.metadata.?annotations[?'${key}']`;
}

/** Checks only a new or changed value, so that a Service that is older than the policy can still be edited. */
function annotationRule(key: string, accepts: string, expected: string): Omit<AdmissionPolicy, "name"> {
  const now = annotationOf("object", key);
  const before = annotationOf("oldObject", key);
  return {
    resource: "services",
    operations: ["CREATE", "UPDATE"],
    variables: {
      value: `${now}.orValue('')`,
      exempt: `!${now}.hasValue() || (oldObject != null && ${before} == ${now})`,
    },
    validations: [
      { expression: `variables.exempt || ${accepts}`, message: `the annotation ${key} must be ${expected}` },
    ],
  };
}

export function fixedLoadBalancerType(): AdmissionPolicy {
  const key = "service.beta.kubernetes.io/aws-load-balancer-type";
  return {
    name: "openshift-cloud-controller-manager-cloud-provider-aws",
    resource: "services",
    operations: ["UPDATE"],
    validations: [
      {
        expression: `${annotationOf("object", key)} == ${annotationOf("oldObject", key)}`,
        message: `the annotation ${key} cannot be added, removed or changed; create a new Service for another type`,
      },
    ],
  };
}

export function idleTimeoutRange(): AdmissionPolicy {
  return {
    name: "azure-load-balancer-tcp-idle-timeout-annotation-validation-policy",
    binding: "azure-load-balancer-tcp-idle-timeout-validation-annotation-binding",
    ...annotationRule(
      "service.beta.kubernetes.io/azure-load-balancer-tcp-idle-timeout",
      "variables.value.matches('^0*([4-9]|[1-9][0-9]|100)$')",
      "an integer from 4 to 100",
    ),
  };
}

export function knownNetworkTier(): AdmissionPolicy {
  return {
    name: "network-tier-annotation-validation-policy",
    binding: "network-tier-annotation-binding",
    ...annotationRule(
      "cloud.google.com/network-tier",
      "variables.value in ['Standard', 'Premium']",
      "Standard or Premium",
    ),
  };
}

export function ownNodeOnly(namespace: string): AdmissionPolicy {
  const claim = "authentication.kubernetes.io/node-name";
  return {
    name: "openshift-cloud-controller-manager-cloud-provider-azure-node-admission",
    resource: "nodes",
    operations: ["UPDATE"],
    user: `system:serviceaccount:${namespace}:${NODE_MANAGER_ACCOUNT}`,
    validations: [
      {
        expression: `object.metadata.name in request.userInfo.?extra[?'${claim}'].orValue([])`,
        message: `the cloud node manager may update only the Node named in its ${claim} claim`,
      },
    ],
  };
}

export function policyObject(policy: AdmissionPolicy): Manifest<V1ValidatingAdmissionPolicy> {
  const { name, resource, operations, user, variables, validations } = policy;
  return {
    apiVersion,
    kind: "ValidatingAdmissionPolicy",
    metadata: { name },
    spec: {
      failurePolicy: "Fail",
      matchConstraints: {
        resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: [...operations], resources: [resource] }],
      },
      ...(user && { matchConditions: [{ name: "user", expression: `request.userInfo.username == '${user}'` }] }),
      ...(variables && { variables: Object.entries(variables).map(([name, expression]) => ({ name, expression })) }),
      validations: validations.map((validation) => ({ ...validation, reason: "Invalid" })),
    },
  };
}

export function policyBinding({ name, binding = name }: AdmissionPolicy): Manifest<V1ValidatingAdmissionPolicyBinding> {
  return {
    apiVersion,
    kind: "ValidatingAdmissionPolicyBinding",
    metadata: { name: binding },
    spec: { policyName: name, validationActions: ["Deny"] },
  };
}
