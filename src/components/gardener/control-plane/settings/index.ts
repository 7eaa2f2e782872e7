import { readGardenerVersion, type GardenerVersion } from "../../../../gardener-api/index.ts";
import type { RunStep } from "../../common/independent-steps.ts";
import { VIRTUAL_GARDEN } from "../../common/names.ts";
import type { ControlPlaneSettings, GardenerInput, ImageReferences, ProgramSettings } from "../model.ts";
import type { Role } from "../names.ts";
import { readEncryption, readEtcdUrl, readWorkloadIdentity } from "../programs/apiserver/settings/index.ts";
import { byRole, PROGRAMS, ROLES } from "../programs/index.ts";
import { readCertificates } from "./certificates.ts";
import { checkAlerting } from "./landscape/alerting.ts";
import { readDomains } from "./landscape/domains.ts";
import { checkMonitoring } from "./landscape/monitoring.ts";
import { readAccess } from "./programs/access.ts";
import { checkDeployment, resourcesOf } from "./programs/deployments.ts";
import { readWebhookKubeconfigs } from "./programs/pod-kubeconfigs.ts";
import { readImages } from "./release.ts";
import { readSeedRestriction } from "./seed-authorizer.ts";
import { checkVirtualGarden } from "./virtual-garden.ts";

/** Changes `input.imports`: it removes what Gardener has dropped, and brings some values into their usual form. */
export function readControlPlaneSettings(input: GardenerInput, runStep: RunStep): ControlPlaneSettings {
  const { imports } = input;
  const { version, found } = readGardenerVersion(input, { imported: imports.version, resource: "apiserver" });
  const images = readImages(input, found);
  const garden = imports.virtualGarden.enabled ? VIRTUAL_GARDEN : "runtime";
  const step = <T>(read: (input: GardenerInput, version: GardenerVersion) => T): T =>
    runStep(() => read(input, version));

  const programChecks = ROLES.flatMap((role) => PROGRAMS[role].checks);
  for (const check of [checkVirtualGarden, checkAlerting, ...programChecks, checkMonitoring]) step(check);
  return {
    imports,
    version,
    allowDowngrade: input.allow.downgrade ?? false,
    images,
    garden,
    etcdUrl: step(readEtcdUrl),
    clusterDomain: imports.clusterDomain,
    programs: byRole((role) => step(() => readProgram(input, role, images))),
    seedRestriction: step(readSeedRestriction),
    domains: step(readDomains),
    certificates: step(() => readCertificates(input, garden)),
    encryption: step(readEncryption),
    workloadIdentityKey: step(readWorkloadIdentity),
    webhookKubeconfigs: step(readWebhookKubeconfigs),
  };
}

function readProgram(input: GardenerInput, role: Role, images: ImageReferences): ProgramSettings {
  const { key, block } = PROGRAMS[role];
  checkDeployment(input, role);
  return {
    image: images[key],
    deployment: input.imports[block].deploymentConfiguration,
    resources: resourcesOf(input, role),
    access: readAccess(input, role),
  };
}
