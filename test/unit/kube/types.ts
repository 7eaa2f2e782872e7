const GROUPS = {
  APIService: "apiregistration.k8s.io",
  Deployment: "apps",
  Job: "batch",
  Role: "rbac.authorization.k8s.io",
  StatefulSet: "apps",
  ValidatingWebhookConfiguration: "admissionregistration.k8s.io",
};

/** `{ apiVersion, kind }` of one of Kubernetes' own kinds. */
export const typeOf = (kind) => ({ apiVersion: GROUPS[kind] ? `${GROUPS[kind]}/v1` : "v1", kind });
