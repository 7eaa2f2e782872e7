import type { GardenerVersion } from "../../../../../../gardener-api/index.ts";
import type { FieldPath } from "../../../../../../imports/index.ts";
import { configurationPath, type GardenerInput } from "../../../model.ts";
import { admitName, type KnownNames } from "../../known-names.ts";

/** The two plugins that call webhooks, and the start of their credentials' field in the imports. */
export const WEBHOOK_PLUGINS = [
  { type: "validating", plugin: "ValidatingAdmissionWebhook" },
  { type: "mutating", plugin: "MutatingAdmissionWebhook" },
] as const;

const NAMES = `
  BackupBucketValidator Bastion ControllerRegistrationResources CustomVerbAuthorizer DeletionConfirmation
  ExtensionLabels ExtensionValidator FinalizerRemoval ManagedSeed ManagedSeedShoot MutatingAdmissionPolicy
  MutatingAdmissionWebhook NamespaceLifecycle NamespacedCloudProfileValidator ProjectMutator ResourceQuota
  ResourceReferenceManager SeedMutator SeedValidator ShootDNS ShootDNSRewriting ShootExposureClass ShootManagedSeed
  ShootMutator ShootNodeLocalDNSEnabledByDefault ShootQuotaValidator ShootResourceReservation
  ShootTolerationRestriction ShootVPAEnabledByDefault ShootValidator ValidatingAdmissionPolicy
  ValidatingAdmissionWebhook`;

const PLUGINS: KnownNames = {
  what: "admission plugin",
  always: NAMES.trim().split(/\s+/),
  sometimes: { OpenIDConnectPreset: "settingsGroup", ClusterOpenIDConnectPreset: "settingsGroup" },
  dropped: ["PlantValidator", "ProjectValidator"],
};

/** Leaves only the plugins that the API server knows. */
export function checkAdmission(input: GardenerInput, version: GardenerVersion): void {
  const { imports, findings } = input;
  const { admission } = imports.gardenerAPIServer.componentConfiguration;
  if (!admission) return;
  const at = (...path: FieldPath) => configurationPath("gardenerAPIServer", "admission", ...path);
  const admit = (name: string, path: FieldPath) => admitName(name, PLUGINS, { path, version, input });
  const { enableAdmissionPlugins: on = [], disableAdmissionPlugins: off = [], plugins = [] } = admission;

  admission.enableAdmissionPlugins = on.filter((name, index) => admit(name, at("enableAdmissionPlugins", index)));
  admission.disableAdmissionPlugins = off.filter((name, index) => {
    const path = at("disableAdmissionPlugins", index);
    if (on.includes(name)) findings.error(path, `${name} is also in enableAdmissionPlugins`);
    return admit(name, path);
  });
  admission.plugins = plugins.filter(({ name, path }, index) => {
    const field = at("plugins", index, "name");
    if (path) findings.error(at("plugins", index, "path"), "must be absent, as the pod has no such file");
    // The API server reads only the first entry for a plugin.
    if (plugins.findIndex((other) => other.name === name) < index) findings.error(field, "is configured twice");
    const webhook = WEBHOOK_PLUGINS.find(({ plugin }) => plugin === name);
    if (webhook && admission[`${webhook.type}Webhook`]?.kubeconfig) {
      findings.error(field, `is already configured by ${webhook.type}Webhook.kubeconfig; remove one of them`);
    }
    return admit(name, field);
  });
}
