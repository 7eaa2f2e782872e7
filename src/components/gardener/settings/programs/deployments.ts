import { posix } from "node:path";
import { checkPlacement, type FieldPath, type Findings } from "../../../../imports/index.ts";
import { amountOf } from "../../../../kube/index.ts";
import { workloadName, type Role } from "../../names.ts";
import { PROGRAM_FIELDS, type GardenerInput, type Program } from "../model.ts";

const DEFAULT_REQUESTS: Record<Role, Record<string, string>> = {
  apiserver: { cpu: "100m", memory: "100Mi" },
  "controller-manager": { cpu: "100m", memory: "100Mi" },
  scheduler: { cpu: "50m", memory: "50Mi" },
  "admission-controller": { cpu: "100m", memory: "200Mi" },
};

const pathOf = (role: Role, ...rest: FieldPath) => [PROGRAM_FIELDS[role].block, "deploymentConfiguration", ...rest];

/** The imported resources over the default requests. A default gives way to a lower limit. */
export function resourcesOf({ imports, findings }: GardenerInput, role: Role): Program["resources"] {
  const { requests: given = {}, limits } = imports[PROGRAM_FIELDS[role].block].deploymentConfiguration.resources ?? {};
  const requests = { ...DEFAULT_REQUESTS[role], ...given };
  for (const [name, limit] of Object.entries(limits ?? {})) {
    if (!(amountOf(requests[name]) > amountOf(limit))) continue;
    if (name in given) findings.error(pathOf(role, "resources", "requests", name), `is more than its limit, ${limit}`);
    else requests[name] = limit;
  }
  for (const [side, values] of Object.entries({ requests: given, limits })) {
    for (const name of Object.keys(values ?? {})) {
      if (/^(cpu|memory|ephemeral-storage|hugepages-\w+|[\w.-]+\/[\w.-]+)$/.test(name)) continue;
      findings.error(pathOf(role, "resources", side, name), "is no resource; the usual ones are cpu and memory");
    }
  }
  return { requests, ...(limits && { limits }) };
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
  checkVolumes(given, role, findings);
}

function checkStopped({ imports, findings }: GardenerInput, role: Role): void {
  const path = pathOf(role, "replicaCount");
  if (role === "apiserver" && !imports.gardenerAPIServer.deploymentConfiguration.hvpa.enabled) {
    findings.warn(path, "is 0, so the Gardener API never becomes available; only a run with --no-wait can finish");
  } else if (role === "admission-controller" && imports.gardenerAdmissionController.enabled !== false) {
    findings.error(path, "is 0, so its webhooks would refuse every request; to turn it off, set enabled: false");
  }
}

function checkVolumes(given: Program["deployment"], role: Role, findings: Findings): void {
  const { additionalVolumes: volumes = [], additionalVolumeMounts: mounts = [] } = given;
  const ourName =
    /^(service-account-token|gardener-(audit-(log|.+-config)|.+-(cert|configmap|kubeconfig)|apiserver-.+))$/;
  for (const [index, { name, ...sources }] of volumes.entries()) {
    const path = pathOf(role, "additionalVolumes", index);
    if (Object.keys(sources).length > 1) findings.error(path, "has more than one source");
    if (ourName.test(name)) findings.error([...path, "name"], "is kept for a volume of Groundwork's; choose another");
    if (volumes.findIndex((other) => other.name === name) < index) findings.error([...path, "name"], "is used twice");
  }
  const folders = mounts.map(({ mountPath }) => posix.join(mountPath, "/"));
  const ours = `/etc/${workloadName(role)}/`;
  const ourFolders = ["config", "kubeconfig", "srv", "encryption", "audit", "auditwebhook", "admission"];
  for (const [index, { name }] of mounts.entries()) {
    const path = pathOf(role, "additionalVolumeMounts", index);
    const folder = folders[index] ?? "";
    if (!volumes.some((volume) => volume.name === name))
      findings.error([...path, "name"], "is not in additionalVolumes");
    if (folders.indexOf(folder) < index) findings.error([...path, "mountPath"], "is used twice");
    if (ours.startsWith(folder) || ourFolders.some((one) => folder.startsWith(`${ours}${one}/`))) {
      findings.error([...path, "mountPath"], `collides with Groundwork's own mounts in ${ours}`);
    }
  }
}
