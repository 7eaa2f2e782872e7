import { webhookConfiguration, type Webhook } from "../../../../../../manifests/index.ts";
import type { Desired } from "../../../../../../operation/index.ts";
import { NAMESPACE, SERVICE_PORT, VIRTUAL_GARDEN } from "../../../../common/names.ts";
import type { Material } from "../../../material.ts";
import { inGarden } from "../../../metadata.ts";
import type { ControlPlaneSettings } from "../../../model.ts";
import { ADMISSION_HOST, ADOPTED_SETTING, roleLabels, WEBHOOK_CONFIGURATION, workloadName } from "../../../names.ts";
import { exemption } from "./exemption.ts";
import { mutatingHooks, validatingHooks, type Hook } from "./hooks.ts";

/** The two webhook configurations; none while the admission controller is disabled. */
export function webhooks(
  settings: ControlPlaneSettings,
  { admissionController, exempt }: Pick<Material, "admissionController" | "exempt">,
): Desired[] {
  if (!admissionController) return [];
  const domains = settings.domains.map(({ secretName }) => `${NAMESPACE}/${secretName}`);
  const ours = { ...exempt, secrets: exempt.secrets?.filter((name) => !domains.includes(name)) };

  const webhook = ({ name, path = name, exemptsNothing, ...scope }: Hook): Webhook => ({
    name: `${name}.gardener.cloud`,
    clientConfig: address(settings, `/webhooks/${path}`),
    matchPolicy: "Equivalent",
    timeoutSeconds: 10,
    ...scope,
    matchConditions: exemptsNothing ? undefined : exemption(scope.rules, ours),
  });
  const mark = settings.adopted?.seedRestriction && { annotations: { [ADOPTED_SETTING]: "seedRestriction" } };
  const metadata = { name: WEBHOOK_CONFIGURATION, labels: roleLabels("admission-controller"), ...mark };
  return [
    webhookConfiguration("Validating", metadata, admissionController.trust, validatingHooks(settings).map(webhook)),
    webhookConfiguration("Mutating", metadata, admissionController.trust, mutatingHooks().map(webhook)),
  ].map((object) => inGarden(settings, object));
}

/** A virtual garden has no such Service, but its kube-apiserver runs in the runtime cluster and resolves the name. */
function address({ garden }: ControlPlaneSettings, path: string): Webhook["clientConfig"] {
  const name = workloadName("admission-controller");
  return garden === VIRTUAL_GARDEN
    ? { url: `https://${ADMISSION_HOST}${path}` }
    : { service: { name, namespace: NAMESPACE, path, port: SERVICE_PORT } };
}
