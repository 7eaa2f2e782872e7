import { checkVolumes, readResources, checkPlacement, type FieldPath } from "../../../../imports/index.ts";
import { workloadName, type Role } from "../../names.ts";
import { PROGRAM_FIELDS, type GardenerInput, type Program } from "../model.ts";

const DEFAULT_REQUESTS: Record<Role, Record<string, string>> = {
  apiserver: { cpu: "100m", memory: "100Mi" },
  "controller-manager": { cpu: "100m", memory: "100Mi" },
  scheduler: { cpu: "50m", memory: "50Mi" },
  "admission-controller": { cpu: "100m", memory: "200Mi" },
};

const pathOf = (role: Role, ...rest: FieldPath) => [PROGRAM_FIELDS[role].block, "deploymentConfiguration", ...rest];

const OUR_VOLUMES =
  /^(service-account-token|gardener-(audit-(log|.+-config)|.+-(cert|configmap|kubeconfig)|apiserver-.+))$/;
export const OUR_FOLDERS = ["config", "kubeconfig", "srv", "encryption", "audit", "auditwebhook", "admission"];

export function resourcesOf({ imports, findings }: GardenerInput, role: Role): Program["resources"] {
  const { resources } = imports[PROGRAM_FIELDS[role].block].deploymentConfiguration;
  return readResources(resources, DEFAULT_REQUESTS[role], pathOf(role, "resources"), findings);
}

/** What Kubernetes would refuse only once other objects have been written, and what would break the program. */
export function checkDeployment(input: GardenerInput, role: Role): void {
  const { imports, findings } = input;
  const given = imports[PROGRAM_FIELDS[role].block].deploymentConfiguration;
  for (const [label, ours] of Object.entries({ app: "gardener", role })) {
    if ((given.podLabels?.[label] ?? ours) === ours) continue;
    findings.error(pathOf(role, "podLabels", label), `must be ${ours} or absent: the Deployment finds its pods by it`);
  }
  if (given.replicaCount === 0) checkStopped(input, role);
  for (const [index, { value, valueFrom }] of (given.env ?? []).entries()) {
    if (value && valueFrom) findings.error(pathOf(role, "env", index), "has both value and valueFrom; remove one");
  }
  checkPlacement(given, pathOf(role), findings);
  const folders = OUR_FOLDERS.map((name) => `/etc/${workloadName(role)}/${name}/`);
  checkVolumes(given, { path: pathOf(role), isOurs: (name) => OUR_VOLUMES.test(name), folders }, findings);
}

function checkStopped({ imports, findings }: GardenerInput, role: Role): void {
  const path = pathOf(role, "replicaCount");
  if (role === "apiserver" && !imports.gardenerAPIServer.deploymentConfiguration.hvpa.enabled) {
    findings.warn(path, "is 0, so the Gardener API never becomes available; only a run with --no-wait can finish");
  } else if (role === "admission-controller" && imports.gardenerAdmissionController.enabled !== false) {
    findings.error(path, "is 0, so its webhooks would refuse every request; to turn it off, set enabled: false");
  }
}
