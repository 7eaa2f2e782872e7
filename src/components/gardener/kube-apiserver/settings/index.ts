import { isIP } from "node:net";
import type { Imports } from "../../../../../schemas/gardener/types.ts";
import {
  checkAuditRule,
  checkVolumes,
  isPlainUrl,
  parseKubeconfig,
  readDuration,
  readResources,
  type Findings,
  type Input,
} from "../../../../imports/index.ts";
import { attempt, normaliseSigningKey, PkiError } from "../../../../pki/index.ts";
import { readGardenImage, readImageVersion } from "../../common/images.ts";
import { gardenField } from "../../common/names.ts";
import { readPodSettings } from "../../common/pods.ts";
import { checkAnonymous, readIssuers } from "./authentication.ts";
import type { KubeApiServerImports, KubeApiServerSettings } from "./model.ts";

const field = (...path: (string | number)[]) => gardenField("kubeAPIServer", ...path);
const HOST_NAME = /^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/i;
const NEEDED_APIS =
  /^(v1|api\/(all|ga)|(discovery|rbac\.authorization|apiregistration|certificates|coordination)\.k8s\.io\/v1)$/;

function readAddress({ service }: KubeApiServerImports, findings: Findings): KubeApiServerSettings["address"] {
  const { address, type, loadBalancerSourceRanges: ranges = [] } = service;
  for (const [index, range] of ranges.entries()) {
    const path = field("service", "loadBalancerSourceRanges", index);
    const [, start = "", length = ""] = /^(.+)\/(\d+)$/.exec(range) ?? [];
    if (type !== "LoadBalancer") findings.error(path, "applies only to the type LoadBalancer");
    else if (!isIP(start) || Number(length) > (isIP(start) === 4 ? 32 : 128))
      findings.error(path, "must be a network such as 192.0.2.0/24");
  }
  if (address === undefined) {
    if (type === "NodePort")
      findings.error(field("service", "address"), "is required with NodePort: the address of a node");
    return undefined;
  }
  const [, host = "", port] = isIP(address) ? [address, address] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(address) ?? []);
  const isHost = isIP(host) > 0 || (HOST_NAME.test(host) && !host.startsWith("*"));
  if (!isHost || Number(port ?? 1) < 1 || Number(port ?? 1) > 65_535) {
    findings.error(
      field("service", "address"),
      "must be a host name or IP address with an optional port, and no scheme",
    );
  }
  return { host: host.toLowerCase(), ...(port !== undefined && { port: Number(port) }) };
}

/** Only a warning, because the user may run an ingress for that name without giving it as `service.address`. */
function checkNamesAreReachable({ service, sni, dnsAccessDomain }: KubeApiServerImports, findings: Findings): void {
  if (service.type !== "ClusterIP" || service.address !== undefined) return;
  const names = { dnsAccessDomain: dnsAccessDomain && `api.${dnsAccessDomain}`, sni: sni?.hostname };
  for (const [key, name] of Object.entries(names)) {
    if (name === undefined) continue;
    findings.warn(
      field(key),
      `nothing outside the runtime cluster reaches the garden at ${name}, because its Service has the type ClusterIP. Set service.type to LoadBalancer, or name your own ingress in service.address`,
    );
  }
}

function readKey(
  { imports, findings }: Input<Imports>,
  { serviceAccountKeyPem: text }: KubeApiServerImports,
): string | undefined {
  if (text === undefined) return undefined;
  if (imports.virtualGarden.rotation?.serviceAccountKey?.id !== undefined) {
    findings.error(
      gardenField("rotation", "serviceAccountKey", "id"),
      "cannot rotate a key that you supply; give the new key in serviceAccountKeyPem",
    );
  }
  const key = attempt(() => normaliseSigningKey(text));
  return key instanceof PkiError ? void findings.error(field("serviceAccountKeyPem"), key.message) : key;
}

function checkFlags(given: KubeApiServerImports, findings: Findings): void {
  for (const name of ["eventTTL", "shutdownDelayDuration"] as const) readDuration(given[name], field(name), findings);
  for (const [index, name] of (given.additionalNames ?? []).entries()) {
    if (!isIP(name) && !HOST_NAME.test(name))
      findings.error(field("additionalNames", index), "must be a host name or an IP address");
  }
  for (const name of ["featureGates", "runtimeConfig"] as const) {
    for (const key of Object.keys(given[name] ?? {}).filter((text) => !/^[\w./-]+$/.test(text))) {
      findings.error(field(name, key), "is not a valid name for the kube-apiserver");
    }
  }
  for (const [api, on] of Object.entries(given.runtimeConfig ?? {})) {
    if (!on && NEEDED_APIS.test(api))
      findings.error(field("runtimeConfig", api), "cannot be turned off: Gardener needs it");
  }
  for (const [index, resource] of (given.encryptionConfig?.resources ?? []).entries()) {
    if (!/\.?(core|operations|security|seedmanagement)\.gardener\.cloud$/.test(resource)) continue;
    findings.error(
      field("encryptionConfig", "resources", index),
      "is stored by Gardener's API server; name it in its encryptedResources",
    );
  }
  if (given.serviceAccountIssuer !== undefined && !isPlainUrl(given.serviceAccountIssuer, ["https"])) {
    findings.error(
      field("serviceAccountIssuer"),
      "must be an https URL without a query, such as https://gardener.example.com",
    );
  }
  for (const name of ["oidcWebhookAuthenticator", "gardenerControlplane"] as const) {
    if (given[name]) findings.error(field(name), "is not supported; remove it");
  }
}

function checkAudit({ auditPolicy, auditWebhookConfig: webhook }: KubeApiServerImports, findings: Findings): void {
  for (const [index, rule] of (auditPolicy?.rules ?? []).entries())
    checkAuditRule(rule, field("auditPolicy", "rules", index), findings);
  if (webhook) parseKubeconfig(webhook.config, field("auditWebhookConfig", "config"), findings);
}

export function readKubeApiServerSettings(input: Input<Imports>, given: KubeApiServerImports): KubeApiServerSettings {
  const { imports, findings } = input;
  checkFlags(given, findings);
  checkAudit(given, findings);
  checkNamesAreReachable(given, findings);
  checkAnonymous(given, findings);
  checkVolumes(
    given,
    { path: field(), isOurs: (name) => name.startsWith("virtual-garden-"), folders: ["/etc/kubernetes/"] },
    findings,
  );
  const images = {
    "kube-apiserver": readGardenImage(input, "kube-apiserver"),
    "kube-controller-manager": readGardenImage(input, "kube-controller-manager"),
  };
  const resources = (name: "resources" | "controllerManagerResources", requests: Record<string, string>) =>
    readResources(given[name], requests, field(name), findings);
  return {
    given,
    pods: readPodSettings(imports),
    clusterDomain: imports.clusterDomain,
    rotation: imports.virtualGarden.rotation ?? {},
    encryptionRotationId: imports.encryptionKeyRotation.id,
    version: readImageVersion(input, { imported: given.version, path: field("version") }, images),
    apiServer: { image: images["kube-apiserver"], resources: resources("resources", { cpu: "250m", memory: "512Mi" }) },
    controllerManager: {
      image: images["kube-controller-manager"],
      resources: resources("controllerManagerResources", { cpu: "50m", memory: "128Mi" }),
    },
    address: readAddress(given, findings),
    jwt: readIssuers(given, findings),
    serviceAccountKey: readKey(input, given),
  };
}
