import type { Imports } from "../../../../schemas/gardener/types.ts";
import type { ImportsFormat, Input } from "../../../imports/format.ts";
import { readAccess } from "./access.ts";
import { checkAdmission } from "./admission.ts";
import { checkAlerting } from "./alerting.ts";
import { checkApiServer, readWorkloadIdentity } from "./api-server.ts";
import { checkAudit } from "./audit.ts";
import { readCertificates } from "./certificates.ts";
import { checkConfigs } from "./configs.ts";
import { checkDeployment, resourcesOf } from "./deployments.ts";
import { readDomains } from "./domains.ts";
import { readEncryption } from "./encryption.ts";
import { checkFeatureGates } from "./feature-gates.ts";
import { readWebhookKubeconfigs } from "./pod-kubeconfigs.ts";
import { readImages, readVersion } from "./release.ts";
import { readSeedRestriction } from "./seed-authorizer.ts";
import { PROGRAM_FIELDS, byRole, type Settings } from "./settings.ts";
import { SPELLINGS } from "./spellings.ts";
import { checkVirtualGarden } from "./virtual-garden.ts";

export { checkInlineExpiry, requiredHosts } from "./certificates.ts";
export { parseEncryption, type EncryptionConfiguration } from "./encryption.ts";
export * from "./settings.ts";

export const gardenerFormat: ImportsFormat<Imports, Settings> = {
  name: "gardener",
  block: "gardenerAPIServer",
  spellings: SPELLINGS,
  configure,
  secondCluster: ({ virtualGarden }) =>
    virtualGarden.enabled ? { path: ["virtualGarden", "kubeconfig"], label: "virtual garden" } : undefined,
};

function configure(given: Input<Imports>): Settings {
  // The checks remove what Gardener has dropped, and the caller's imports must stay as they are.
  const input = { ...given, imports: structuredClone(given.imports) };
  const { imports } = input;
  const { version, found } = readVersion(input);
  const images = readImages(input, found);
  const garden = imports.virtualGarden.enabled ? "second" : "runtime";

  checkVirtualGarden(input);
  checkAlerting(input);
  checkApiServer(input);
  checkAudit(input);
  checkAdmission(input, version);
  checkFeatureGates(input, version);
  checkConfigs(input, version);
  const programs = byRole((role) => {
    const { key, block } = PROGRAM_FIELDS[role];
    checkDeployment(input, role);
    return {
      image: images[key],
      deployment: imports[block].deploymentConfiguration,
      resources: resourcesOf(input, role),
      access: readAccess(input, role),
    };
  });
  return {
    imports,
    version,
    images,
    garden,
    programs,
    seedRestriction: readSeedRestriction(input, version),
    domains: readDomains(input),
    certificates: readCertificates(input, garden),
    encryption: readEncryption(input),
    workloadIdentityKey: readWorkloadIdentity(input),
    webhookKubeconfigs: readWebhookKubeconfigs(input),
  };
}
