import { isIP } from "node:net";
import type { FieldPath } from "../../../imports/index.ts";
import { canonicalHost } from "../../../pki/index.ts";
import { AGENT_CA_SECRET, AGENT_CLIENT_SECRET, DEFAULTS, PROXY_PORT } from "../names.ts";
import { SERVER_CA_SECRET, STATE_SECRET, USER_SERVER_SECRET } from "../names.ts";
import type { Block, Configuration, Declared, Entrypoint } from "./model.ts";

/** Reports an input error. The path is relative to `clusterProxy`. */
export type Report = (path: FieldPath, message: string) => void;

const LABEL = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
const DNS_NAME = new RegExp(`^(?=.{1,253}$)${LABEL}(\\.${LABEL})*$`);
const ANNOTATION_KEY = new RegExp(`^(${LABEL}(\\.${LABEL})*/)?[a-z0-9]([-\\w.]{0,61}[a-z0-9])?$`, "i");

export function isDnsLabel(text: string): boolean {
  return DNS_NAME.test(text) && !text.includes(".");
}

export function checkServiceName(name: string, path: FieldPath, report: Report): void {
  if (isDnsLabel(name) && /^[a-z]/.test(name)) return;
  report(path, "names a Service, so it must be a DNS label that starts with a letter");
}

/**
 * Reports everything that the API server or the programs would reject. The result is valid only if nothing was
 * reported.
 */
export function checkConfiguration(declared: Declared, block: Block, report: Report): Configuration {
  const { namespace, server, userServer } = declared;
  const sans = (names: string[], ...path: string[]) =>
    names.map((name, index) => checkHost(name, [...path, index], report, { wildcard: true }));

  if (!isDnsLabel(namespace)) report(["namespace"], "must be a DNS label");
  checkServiceName(server.serviceName, ["server", "serviceName"], report);
  for (const part of ["server", "agent"] as const) {
    if (declared[part].replicas < 0) report([part, "replicas"], "must not be negative");
  }
  checkSecretNames(declared, block, report);

  const entrypoint = entrypointOf(declared, report);
  if (block.agent && entrypoint.type === "PortForward") {
    report(["entrypoint", "type"], "must be Hostname or LoadBalancerService, or the agent has no address to dial");
  }
  return {
    ...declared,
    entrypoint,
    additionalSANs: sans(declared.additionalSANs, "additionalSANs"),
    userServer: userServer && { additionalSANs: sans(userServer.additionalSANs, "userServer", "additionalSANs") },
  };
}

function entrypointOf({ entrypoint, server }: Declared, report: Report): Entrypoint {
  const { hostname, loadBalancerService: balancer, port } = entrypoint;
  const at = (...path: (string | number)[]) => ["entrypoint", ...path];
  if (!entrypoint.type && hostname !== undefined && balancer) {
    report(at("type"), "is required, because both hostname and loadBalancerService are given");
  }
  if (port < 1 || port > 65535) report(at("port"), "must be between 1 and 65535");

  const type = entrypoint.type ?? (balancer ? "LoadBalancerService" : hostname === undefined ? undefined : "Hostname");
  if (type === undefined || type === "PortForward") return { type: "PortForward", port };
  if (type === "Hostname") {
    if (hostname === undefined) report(at("hostname"), "is required for the type Hostname");
    return { type, port, hostname: hostname === undefined ? "" : checkHost(hostname, at("hostname"), report) };
  }

  if (!balancer)
    report(at("loadBalancerService"), "is required for the type LoadBalancerService; {} takes the defaults");
  const { name = DEFAULTS.loadBalancerName, annotations = {} } = balancer ?? {};
  checkServiceName(name, at("loadBalancerService", "name"), report);
  if (name === server.serviceName) report(at("loadBalancerService", "name"), "is also the name of the inner Service");
  if (port === PROXY_PORT) report(at("port"), `must not be ${PROXY_PORT}, where the load balancer serves clients`);

  const entries = Array.isArray(annotations)
    ? annotations.map(({ key, value = "" }, index) => ({ key, value, place: [index, "key"] }))
    : Object.entries(annotations).map(([key, value]) => ({ key, value, place: [key] }));
  entries.forEach(({ key, place }, index) => {
    const path = at("loadBalancerService", "annotations", ...place);
    if (!ANNOTATION_KEY.test(key)) report(path, "must be an annotation key, such as example.com/name");
    else if (entries.findIndex((other) => other.key === key) < index) report(path, "is given twice");
  });
  return { type, port, name, annotations: Object.fromEntries(entries.map(({ key, value }) => [key, value])) };
}

function checkHost(text: string, path: FieldPath, report: Report, { wildcard = false } = {}): string {
  const host = canonicalHost(text.trim()).replace(/^\[(.*:.*)\]$/, "$1");
  // Go resolves and verifies a name with underscores.
  const name = (wildcard ? host.replace(/^\*\./, "") : host).replaceAll("_", "x");
  const valid = isIP(host) ? !host.includes("%") : DNS_NAME.test(name) && !/^[\d.]+$/.test(name);
  if (!valid) report(path, "must be a DNS name or an IP address, without scheme, port or path");
  return host;
}

/** Two uses of one Secret would overwrite each other's keys. */
function checkSecretNames({ secretNames }: Declared, { signer }: Block, report: Report): void {
  const taken = new Set([SERVER_CA_SECRET, USER_SERVER_SECRET, AGENT_CA_SECRET, AGENT_CLIENT_SECRET, STATE_SECRET]);
  const claim = (name: string, path: FieldPath) => {
    if (!DNS_NAME.test(name)) report(path, "must be the name of a Secret");
    else if (taken.has(name)) report(path, `must not be ${name}, which cluster-proxy uses for something else`);
    taken.add(name);
  };
  // If two names are equal, the error goes to the name that the user chose, not to the default.
  const leaves = Object.entries(secretNames);
  const defaults = new Map<string, string>(Object.entries(DEFAULTS.secretNames));
  for (const [leaf, name] of leaves) if (name === defaults.get(leaf)) taken.add(name);
  claim(signer.secretName, ["signer", "secretName"]);
  for (const [leaf, name] of leaves) if (name !== defaults.get(leaf)) claim(name, ["secretNames", leaf]);
}
