import { checkPlacement, checkVolumes, readResources, type FieldPath } from "../../../../../imports/index.ts";
import type { GardenerInput, ProgramSettings } from "../../model.ts";
import { workloadName, type Role } from "../../names.ts";
import { PROGRAMS } from "../../programs/index.ts";

const pathOf = (role: Role, ...rest: FieldPath) => [PROGRAMS[role].block, "deploymentConfiguration", ...rest];

const OUR_VOLUMES =
  /^(service-account-token|gardener-(audit-(log|.+-config)|.+-(cert|configmap|kubeconfig)|apiserver-.+))$/;
export const OUR_FOLDERS = ["config", "kubeconfig", "srv", "encryption", "audit", "auditwebhook", "admission"];

export function resourcesOf({ imports, findings }: GardenerInput, role: Role): ProgramSettings["resources"] {
  const { resources } = imports[PROGRAMS[role].block].deploymentConfiguration;
  return readResources(resources, PROGRAMS[role].defaultRequests, pathOf(role, "resources"), findings);
}

/**
 * Finds settings that would break the program, or that Kubernetes would refuse only after other objects have been
 * written.
 */
export function checkDeployment({ imports, findings }: GardenerInput, role: Role): void {
  const given = imports[PROGRAMS[role].block].deploymentConfiguration;
  for (const [label, ours] of Object.entries({ app: "gardener", role })) {
    if ((given.podLabels?.[label] ?? ours) === ours) continue;
    findings.error(pathOf(role, "podLabels", label), `must be ${ours} or absent: the Deployment finds its pods by it`);
  }

  for (const [index, { value, valueFrom }] of (given.env ?? []).entries()) {
    if (value && valueFrom) findings.error(pathOf(role, "env", index), "has both value and valueFrom; remove one");
  }
  checkPlacement(given, pathOf(role), findings);
  const folders = OUR_FOLDERS.map((name) => `/etc/${workloadName(role)}/${name}/`);
  checkVolumes(given, { path: pathOf(role), isOurs: (name) => OUR_VOLUMES.test(name), folders }, findings);
}
