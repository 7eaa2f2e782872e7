import { registeredTrust, type Live } from "../../../kube/index.ts";
import { webhookConfiguration, webhookConfigurationRef, webhookRule } from "../../../manifests/index.ts";
import type { WebhookConfiguration as Hooks } from "../../../manifests/index.ts";
import { GROUP, HOOKS } from "../names.ts";

export type { Hooks };

export const HOOK_REFS = [webhookConfigurationRef("Mutating", HOOKS), webhookConfigurationRef("Validating", HOOKS)];

/** How the hosted API server reaches and trusts the webhook. */
export interface Registration {
  url: string;
  caBundle: string;
}

export function hookConfigurations({ url, caBundle }: Registration): Hooks[] {
  const hook = (name: string, path: string, group: string, version: string, resource: string) => ({
    name,
    clientConfig: { url: `${url}/${path}` },
    rules: [webhookRule(["CREATE", "UPDATE"], [resource], group, version)],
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
    webhookConfiguration("Mutating", { name: HOOKS }, caBundle, [mutating]),
    webhookConfiguration("Validating", { name: HOOKS }, caBundle, validating),
  ];
}

/** The URL and CA bundle of a live configuration's first webhook. */
export function registrationOf(live: Live<Hooks>): Registration | undefined {
  const { url } = live.webhooks?.[0]?.clientConfig ?? {};
  if (url === undefined || !URL.canParse(url)) return undefined;
  return { url: url.replace(/(?<!\/)\/[^/]*$/, ""), caBundle: registeredTrust(live) ?? "" };
}
