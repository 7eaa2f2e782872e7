import type {
  V1RuleWithOperations,
  V1ValidatingWebhook,
  V1ValidatingWebhookConfiguration,
} from "@kubernetes/client-node";
import type { Manifest, ObjectMeta, ObjectRef } from "../kube/objects.ts";
import { withoutUnset } from "./optional.ts";

type Type = "Mutating" | "Validating";

/** A mutating or validating webhook configuration, with the fields that both kinds share. */
export type WebhookConfiguration = Manifest<V1ValidatingWebhookConfiguration>;

export type Webhook = Omit<V1ValidatingWebhook, "admissionReviewVersions" | "sideEffects">;

export function webhookConfigurationRef(type: Type, name: string): ObjectRef {
  return { apiVersion: "admissionregistration.k8s.io/v1", kind: `${type}WebhookConfiguration`, name };
}

/** Webhooks that fail closed and have no side effects. `trusted` is the PEM bundle that verifies their server. */
export function webhookConfiguration(
  type: Type,
  metadata: ObjectMeta,
  trusted: string,
  hooks: Webhook[],
): WebhookConfiguration {
  const { apiVersion, kind } = webhookConfigurationRef(type, metadata.name);
  const webhooks = hooks.map((hook) => ({
    admissionReviewVersions: ["v1", "v1beta1"],
    failurePolicy: "Fail",
    sideEffects: "None",
    ...withoutUnset(hook),
    clientConfig: { ...hook.clientConfig, caBundle: Buffer.from(trusted).toString("base64") },
  }));
  return { apiVersion, kind, metadata, webhooks };
}

/** The core group is `""`. */
export function webhookRule(
  operations: string[],
  resources: string[],
  group = "",
  version = "v1",
): V1RuleWithOperations {
  return { operations, apiGroups: [group], apiVersions: [version], resources, scope: "*" };
}
