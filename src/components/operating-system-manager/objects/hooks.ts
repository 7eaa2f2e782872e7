import type { V1ValidatingWebhookConfiguration } from "@kubernetes/client-node";
import type { Live, Manifest } from "../../../kube/objects.ts";
import { GROUP, HOOKS } from "../names.ts";

const apiVersion = "admissionregistration.k8s.io/v1";
const MUTATING = { apiVersion, kind: "MutatingWebhookConfiguration" };
const VALIDATING = { apiVersion, kind: "ValidatingWebhookConfiguration" };

export const HOOK_REFS = [MUTATING, VALIDATING].map((type) => ({ ...type, name: HOOKS }));

/** Both kinds, as far as we use them. */
export type Hooks = V1ValidatingWebhookConfiguration;

/** How the hosted API server reaches and trusts the webhook. */
export interface Registration {
  url: string;
  caBundle: string;
}

export function hookConfigurations({ url, caBundle }: Registration): Manifest<Hooks>[] {
  const hook = (name: string, path: string, group: string, version: string, resource: string) => ({
    name,
    clientConfig: { url: `${url}/${path}`, caBundle: Buffer.from(caBundle).toString("base64") },
    rules: [
      {
        operations: ["CREATE", "UPDATE"],
        apiGroups: [group],
        apiVersions: [version],
        resources: [resource],
        scope: "*",
      },
    ],
    failurePolicy: "Fail",
    sideEffects: "None",
    admissionReviewVersions: ["v1", "v1beta1"],
    namespaceSelector: {},
    objectSelector: {},
  });
  const mutating = hook(
    `${HOOKS}-machinedeployments`,
    "mutate-v1alpha1-machinedeployment",
    "cluster.k8s.io",
    "v1alpha1",
    "machinedeployments",
  );
  const validating = ["operatingsystemprofile", "operatingsystemconfig"].map((singular) => ({
    ...hook(`${singular}s.${GROUP}`, singular, GROUP, "*", `${singular}s`),
    matchPolicy: "Exact",
    timeoutSeconds: 30,
  }));
  return [
    { ...MUTATING, metadata: { name: HOOKS }, webhooks: [mutating] },
    { ...VALIDATING, metadata: { name: HOOKS }, webhooks: validating },
  ];
}

/** What a live configuration's first hook says. */
export function registrationOf({ webhooks }: Live<Hooks>): Registration | undefined {
  const { url, caBundle = "" } = webhooks?.[0]?.clientConfig ?? {};
  if (url === undefined || !URL.canParse(url)) return undefined;
  return { url: url.replace(/(?<!\/)\/[^/]*$/, ""), caBundle: Buffer.from(caBundle, "base64").toString() };
}
