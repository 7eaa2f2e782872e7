import type { V1ValidatingWebhook } from "@kubernetes/client-node";
import type { Desired } from "../../../operation/plan.ts";
import type { Material } from "./material.ts";
import { ADOPTED_SETTING, NAMESPACE, SERVICE_PORT, WEBHOOK_CONFIGURATION, roleLabels, workloadName } from "../names.ts";
import type { Settings } from "../settings/model.ts";
import { exemption } from "./exemption.ts";
import { mutatingHooks, validatingHooks, type Hook } from "./hooks.ts";
import { base64, inGarden } from "./placement.ts";

/** The two webhook configurations; none while the admission controller is disabled. */
export function webhooks(
  settings: Settings,
  { admissionController, exempt }: Pick<Material, "admissionController" | "exempt">,
): Desired[] {
  if (!admissionController) return [];
  const domains = settings.domains.map(({ secretName }) => `${NAMESPACE}/${secretName}`);
  const ours = { ...exempt, secrets: exempt.secrets?.filter((name) => !domains.includes(name)) };

  const webhook = ({ name, path = name, exemptsNothing, ...scope }: Hook): V1ValidatingWebhook => {
    const matchConditions = exemptsNothing ? undefined : exemption(scope.rules, ours);
    return {
      name: `${name}.gardener.cloud`,
      admissionReviewVersions: ["v1", "v1beta1"],
      clientConfig: { ...address(settings, `/webhooks/${path}`), caBundle: base64(admissionController.trust) },
      failurePolicy: "Fail",
      matchPolicy: "Equivalent",
      sideEffects: "None",
      timeoutSeconds: 10,
      ...scope,
      ...(matchConditions && { matchConditions }),
    };
  };
  const mark = settings.adopted?.seedRestriction && { annotations: { [ADOPTED_SETTING]: "seedRestriction" } };
  const configuration = (kind: string, hooks: Hook[]) =>
    inGarden(settings, {
      apiVersion: "admissionregistration.k8s.io/v1",
      kind,
      metadata: { name: WEBHOOK_CONFIGURATION, labels: roleLabels("admission-controller"), ...mark },
      webhooks: hooks.map(webhook),
    });
  return [
    configuration("ValidatingWebhookConfiguration", validatingHooks(settings)),
    configuration("MutatingWebhookConfiguration", mutatingHooks()),
  ];
}

/** A virtual garden has no such Service, but its kube-apiserver runs in the runtime cluster and resolves the name. */
function address({ garden }: Settings, path: string): V1ValidatingWebhook["clientConfig"] {
  const name = workloadName("admission-controller");
  return garden === "garden"
    ? { url: `https://${name}.${NAMESPACE}${path}` }
    : { service: { name, namespace: NAMESPACE, path, port: SERVICE_PORT } };
}
