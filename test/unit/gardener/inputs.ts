// Imports, settings and objects for tests that need no cluster.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deployedRoles, ROLES } from "../../../src/components/gardener/control-plane/programs/index.ts";
import * as objects from "../../../src/components/gardener/control-plane/objects/index.ts";
import { gardenerFormat } from "../../../src/components/gardener/settings.ts";
import { formatPath, InputError } from "../../../src/imports/findings.ts";
import { loadInput } from "../../../src/imports/load.ts";
import { parseYaml } from "../../../src/imports/document/yaml.ts";
import { describeRef, refOf } from "../../../src/kube/objects.ts";
import { merged } from "../../bed/merged.ts";
import { file, imageResource, inlineTarget } from "../imports/sample.ts";

export const examples = join(import.meta.dirname, "../../../examples/gardener");
export const readExample = (name) => parseYaml(readFileSync(join(examples, name), "utf8"));

export const target = inlineTarget();
export const virtual = { virtualGarden: { enabled: true, kubeconfig: target } };
export const minimal = {
  runtimeCluster: target,
  gardenerAPIServer: { componentConfiguration: { etcd: { url: "https://etcd.garden.svc:2379" } } },
};

export const apiServer = (componentConfiguration) => ({ gardenerAPIServer: { componentConfiguration } });
export const apiServerPods = (deploymentConfiguration) => ({ gardenerAPIServer: { deploymentConfiguration } });
export const configOf = (block, config) => ({ [block]: { componentConfiguration: { config } } });

const descriptors = new Map();

export function descriptorFile(version, tags = {}) {
  const repository = "europe-docker.pkg.dev/gardener-project/releases/gardener";
  const resources = ROLES.map((role) => imageResource(role, `${repository}/${role}:${tags[role] ?? version}`));
  const component = { name: "github.com/gardener/gardener", version, resources };
  const key = JSON.stringify([version, tags]);
  if (!descriptors.has(key)) descriptors.set(key, file(`gardener-${descriptors.size}.json`, { component }));
  return descriptors.get(key);
}

const texts = (findings) => findings.map(({ path, message }) => `${formatPath(path)}: ${message}`);

/** The settings for the smallest imports with `more` merged in, or else the errors. Findings are `path: message`. */
export async function read(
  more = {},
  { version = "v1.149.3", tags, base = minimal, allow = {}, now = new Date() } = {},
) {
  try {
    const { settings, warnings } = await loadInput([gardenerFormat], {
      imports: { value: merged(base, more) },
      descriptorPath: descriptorFile(version, tags),
      allow: { unknownFields: false, unsupportedVersion: false, ...allow },
      now,
    });
    return { settings, warnings: texts(warnings), errors: [] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { warnings: [], errors: texts(error.findings) };
  }
}

/** Stands in for what the live half resolves. */
export function materialFor({ imports, garden }, more = {}) {
  const serving = (name) => ({ crt: `${name} certificate`, key: `${name} key`, trust: `${name} CA` });
  return {
    identity: "example-landscape",
    apiServer: serving("API server"),
    admissionController: imports.gardenerAdmissionController.enabled === false ? undefined : serving("admission"),
    etcd: { ca: "etcd CA", crt: "etcd certificate", key: "etcd key" },
    encryptionConfiguration: "encryption configuration",
    workloadIdentity: {
      key: "signing key",
      issuer: imports.gardenerAPIServer.componentConfiguration.workloadIdentity.issuer,
    },
    kubeconfigs: garden === "second" ? Object.fromEntries(ROLES.map((role) => [role, `${role} kubeconfig`])) : {},
    dnsCredentials: {},
    globalMonitoring: undefined,
    gardenMinor: 34,
    clusterIP: "10.0.0.50",
    subjects: {},
    vpaServed: true,
    overZones: [],
    exempt: {},
    ...more,
  };
}

export function allDesired(settings, material) {
  const roles = deployedRoles(settings, material);
  const withToken = roles.filter((role) => settings.programs[role].access.type === "tokenSecret");
  return [
    objects.namespaces(settings),
    objects.tokenSecrets(settings, withToken),
    ...["accounts", "rbac", "runtimeServices", "gardenEndpoint", "apiServices", "gardenerInfo"]
      .concat("landscapeSecrets", "domainSecrets", "webhooks")
      .map((builder) => objects[builder](settings, material)),
    ...roles.flatMap((role) => Object.values(objects.workload(settings, material, role))),
  ].flat();
}

/** Every desired object, and ways to look at them. Fails on refused imports. */
export async function build(more, { material, ...options } = {}) {
  const { settings, warnings, errors } = await read(more, options);
  if (errors.length > 0) throw new Error(errors.join("\n"));
  const desired = allDesired(settings, materialFor(settings, material));
  const find = (name, cluster) =>
    desired.find((one) => describeRef(refOf(one.object)) === name && (cluster ?? one.cluster) === one.cluster);
  const get = (name, cluster) => find(name, cluster)?.object;
  const pod = (role) => get(`Deployment/garden/gardener-${role}`).spec.template;
  const decode = ([key, value]) => [key, Buffer.from(value, "base64").toString()];
  return {
    settings,
    warnings,
    desired,
    find,
    get,
    pod,
    names: desired.map(({ object }) => describeRef(refOf(object))),
    container: (role) => pod(role).spec.containers[0],
    flags: pod("apiserver").spec.containers[0].args,
    secret: (name) => Object.fromEntries(Object.entries(get(`Secret/garden/${name}`).data).map(decode)),
    config: (role) => parseYaml(Object.values(get(`ConfigMap/garden/gardener-${role}-configmap`).data)[0]),
    hooks: desired.flatMap(({ object }) => object.webhooks ?? []),
  };
}
