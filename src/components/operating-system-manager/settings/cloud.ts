import type { V1EnvVar } from "@kubernetes/client-node";
import type { Findings } from "../../../imports/index.ts";
import { literalEnv, secretEnv } from "../../../manifests/index.ts";
import { BLOCK } from "../names.ts";
import type { Block } from "./model.ts";

type Cloud = Block["cloud"];

interface Variables {
  /** The environment variable for the cloud's address, and the field of the imports that gives its value. */
  address?: { variable: string; field: "authURL" | "endpoint" };
  /** For each environment variable, the key of the Secret that gives its value. */
  required: Record<string, string>;
  optional?: Record<string, string>;
}

const GOOGLE = { required: { GOOGLE_SERVICE_ACCOUNT: "serviceAccount" } };

const CLOUDS: Partial<Record<Cloud["provider"], Variables>> = {
  azure: {
    required: {
      AZURE_CLIENT_ID: "clientID",
      AZURE_CLIENT_SECRET: "clientSecret",
      AZURE_TENANT_ID: "tenantID",
      AZURE_SUBSCRIPTION_ID: "subscriptionID",
    },
  },
  openstack: {
    address: { variable: "OS_AUTH_URL", field: "authURL" },
    required: { OS_USER_NAME: "username", OS_PASSWORD: "password", OS_DOMAIN_NAME: "domain" },
    optional: {
      OS_PROJECT_NAME: "project",
      OS_PROJECT_ID: "projectID",
      OS_APPLICATION_CREDENTIAL_ID: "applicationCredentialID",
      OS_APPLICATION_CREDENTIAL_SECRET: "applicationCredentialSecret",
    },
  },
  vsphere: {
    address: { variable: "VSPHERE_ADDRESS", field: "endpoint" },
    required: { VSPHERE_USERNAME: "username", VSPHERE_PASSWORD: "password" },
  },
  gcp: GOOGLE,
  gce: GOOGLE,
  kubevirt: { required: { KUBEVIRT_KUBECONFIG: "kubeConfig" } },
  tinkerbell: { required: { TINK_KUBECONFIG: "kubeConfig" } },
};

/** The keys of the credentials Secret that the controller reads. A pod does not start without the required ones. */
export function credentialKeys({ provider }: Cloud): { required: string[]; all: string[] } {
  const { required = {}, optional = {} } = CLOUDS[provider] ?? {};
  return { required: Object.values(required), all: Object.values({ ...required, ...optional }) };
}

export function cloudEnv(cloud: Cloud, secretName: string): V1EnvVar[] {
  const { address, required = {}, optional = {} } = CLOUDS[cloud.provider] ?? {};
  return [
    ...(address ? literalEnv({ [address.variable]: cloud[address.field] }) : []),
    ...Object.entries(required).map(([name, key]) => secretEnv(name, secretName, key)),
    ...Object.entries(optional).map(([name, key]) => secretEnv(name, secretName, key, true)),
  ];
}

/** Checks the `cloud` block. Returns its inline credentials, if it has any and the provider uses them. */
export function readCloud(cloud: Cloud, findings: Findings): Record<string, string> | undefined {
  const { provider, credentials, credentialsSecretRef } = cloud;
  const path = [BLOCK, "cloud"];
  const addressField = CLOUDS[provider]?.address?.field;
  for (const field of ["authURL", "endpoint"] as const) {
    if (field === addressField && !cloud[field]) findings.error([...path, field], `is required for ${provider}`);
    if (field !== addressField && cloud[field]) findings.warn([...path, field], `has no effect for ${provider}`);
  }

  const { required, all } = credentialKeys(cloud);
  const given = Object.keys(credentials);
  if (all.length === 0) {
    const field = given.length > 0 ? "credentials" : credentialsSecretRef && "credentialsSecretRef";
    if (field) findings.warn([...path, field], `has no effect: the controller reads no credentials for ${provider}`);
    return undefined;
  }
  if (given.length === 0) return undefined;
  if (credentialsSecretRef) {
    findings.error([...path, "credentials"], "cannot be given together with credentialsSecretRef; remove one of them");
  }
  for (const key of given.filter((each) => !all.includes(each))) {
    findings.error([...path, "credentials", key], `is not a key of ${provider}, which has ${all.join(", ")}`);
  }
  // An OpenStack application credential replaces the user. The user's keys must still exist, or the pod does not start.
  const needed = credentials.applicationCredentialID ? ["applicationCredentialSecret"] : required;
  for (const key of needed.filter((each) => !credentials[each])) {
    findings.error([...path, "credentials", key], `is required for ${provider}`);
  }
  return { ...Object.fromEntries(required.map((key) => [key, ""])), ...credentials };
}
