import type { Imports } from "../../../../schemas/gardener/types.ts";
import type { ImportsFormat, Input } from "../../../imports/index.ts";
import type { Role } from "../names.ts";
import type { GardenerVersion } from "./versions.ts";
import { readAccess } from "./programs/access.ts";
import { checkAdmission } from "./api-server/admission.ts";
import { checkAlerting } from "./landscape/alerting.ts";
import { checkApiServer, readEtcdUrl, readWorkloadIdentity, readEncryption } from "./api-server/index.ts";
import { checkAudit } from "./api-server/audit.ts";
import { readCertificates } from "./certificates.ts";
import { checkConfigs } from "./programs/configs.ts";
import { checkDeployment, resourcesOf } from "./programs/deployments.ts";
import { readDomains } from "./landscape/domains.ts";
import { checkMonitoring } from "./landscape/monitoring.ts";
import { checkFeatureGates } from "./api-server/feature-gates.ts";
import { readWebhookKubeconfigs } from "./programs/pod-kubeconfigs.ts";
import { readImages, readVersion } from "./release.ts";
import { readSeedRestriction } from "./programs/seed-authorizer.ts";
import {
  PROGRAM_FIELDS,
  byRole,
  type GardenerInput,
  type ImageReferences,
  type Program,
  type Settings,
} from "./model.ts";
import { isVirtual, readGarden } from "../virtual-garden/settings/index.ts";
import { SPELLINGS } from "./spellings.ts";
import { checkVirtualGarden } from "./virtual-garden.ts";

export { checkInlineExpiry, LEAF_VALIDITY_MS, requiredHosts } from "./certificates.ts";
export * from "./model.ts";

export const gardenerFormat: ImportsFormat<Imports, Settings> = {
  name: "gardener",
  block: "gardenerAPIServer",
  spellings: SPELLINGS,
  configure,
  clusters: {
    second: {
      label: "virtual garden",
      path: ["virtualGarden", "kubeconfig"],
      used: (imports) => isVirtual(imports) && !imports.virtualGarden.kubeAPIServer,
      separate: true,
      kind: "garden",
    },
  },
};

function configure(given: Input<Imports>): Settings {
  // The checks remove what Gardener has dropped, and the caller's imports must stay as they are.
  const input = { ...given, imports: structuredClone(given.imports) };
  const { imports } = input;
  for (const key of ["gardenContents", "seeds"] as const) {
    if (imports[key]) throw new Error(`${key} must have been taken out as a part of its own`);
  }
  const { version, found } = readVersion(input);
  const images = readImages(input, found);
  imports.virtualGarden.enabled = isVirtual(imports);
  const garden = imports.virtualGarden.enabled ? "second" : "runtime";

  // Imports that the schema refused may lack a required field. A check that trips over it must not hide the others.
  const failures: unknown[] = [];
  const apart = <T>(check: (input: GardenerInput, version: GardenerVersion) => T): T => {
    try {
      return check(input, version);
    } catch (error) {
      failures.push(error);
      return undefined as T;
    }
  };
  const deployed = apart(readGarden);
  const checks = [checkVirtualGarden, checkAlerting, checkApiServer, checkAudit, checkAdmission];
  for (const check of [...checks, checkFeatureGates, checkConfigs, checkMonitoring]) apart(check);
  const settings: Settings = {
    imports,
    version,
    allowDowngrade: input.allow.downgrade ?? false,
    images,
    garden,
    deployed,
    etcdUrl: apart(readEtcdUrl),
    clusterDomain: imports.clusterDomain,
    programs: byRole((role) => apart(() => readProgram(input, role, images))),
    seedRestriction: apart(readSeedRestriction),
    domains: apart(readDomains),
    certificates: apart(() => readCertificates(input, garden)),
    encryption: apart(readEncryption),
    workloadIdentityKey: apart(readWorkloadIdentity),
    webhookKubeconfigs: apart(readWebhookKubeconfigs),
  };
  if (failures.length > 0) throw failures[0];
  return settings;
}

function readProgram(input: GardenerInput, role: Role, images: ImageReferences): Program {
  const { key, block } = PROGRAM_FIELDS[role];
  checkDeployment(input, role);
  return {
    image: images[key],
    deployment: input.imports[block].deploymentConfiguration,
    resources: resourcesOf(input, role),
    access: readAccess(input, role),
  };
}
