import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { clusterProxy } from "../../../src/components/cluster-proxy/index.ts";
import { Findings } from "../../../src/imports/findings.ts";
import { loadInput } from "../../../src/imports/load.ts";
import { parseYaml } from "../../../src/imports/document/yaml.ts";
import { DAY_MS, issueAuthority } from "../../../src/pki/index.ts";

const examplePath = (name) => fileURLToPath(new URL(`../../../examples/cluster-proxy/${name}`, import.meta.url));

export const example = parseYaml(readFileSync(examplePath("imports.yaml"), "utf8"));
export const descriptor = readFileSync(examplePath("component-descriptor.yaml"), "utf8");
export const NS = "open-cluster-management-cluster-proxy";
export const PROXY_API = "proxy.open-cluster-management.io/v1alpha1";
export const SET_LABEL = "cluster.open-cluster-management.io/clusterset";
export const hostname = { hostname: "proxy.example.test" };
/** For `cluster1 default hello`. */
export const HELLO_HOST = "cluster-proxy-2eebd8e62fee5707735a647d2e6f1966daad0166469097c7d";

export const daysAgo = (days) => new Date(Date.now() - days * DAY_MS);

export function makeSigner({ days = 3650, since = new Date() } = {}) {
  return issueAuthority({ commonName: "a user's signer", validityMs: days * DAY_MS }, since);
}

export function secretOf(name, values, { type = "Opaque", ...metadata } = {}) {
  const data = Object.entries(values).map(([key, text]) => [key, Buffer.from(text).toString("base64")]);
  const meta = { name, namespace: NS, ...metadata };
  return { apiVersion: "v1", kind: "Secret", metadata: meta, type, data: Object.fromEntries(data) };
}

export function signerSecret({ crt, key }, metadata) {
  return secretOf("cluster-proxy-signer", { "ca.crt": crt, "ca.key": key }, metadata);
}

export function clusterSet(name, metadata = {}) {
  const type = { apiVersion: "cluster.open-cluster-management.io/v1beta2", kind: "ManagedClusterSet" };
  return { ...type, metadata: { name, ...metadata }, spec: {} };
}

export function configurationOf(proxyServer = {}, more = {}) {
  return {
    apiVersion: PROXY_API,
    kind: "ManagedProxyConfiguration",
    metadata: { name: "cluster-proxy" },
    spec: {
      proxyServer: { image: "registry.example/server:v1", ...proxyServer },
      proxyAgent: { image: "registry.example/agent:v1" },
      authentication: {},
      ...more,
    },
  };
}

export function inputOf(block, more = {}) {
  return loadInput([clusterProxy], {
    imports: { value: { ...example, clusterProxy: block, ...more } },
    descriptorPath: examplePath("component-descriptor.yaml"),
    allow: { unknownFields: false, unsupportedVersion: false },
    now: new Date(),
  });
}

export const settingsOf = async (block, more) => (await inputOf(block, more)).settings;

/** The message with which the promise is rejected. */
export function failureOf(promise) {
  return promise.then(
    () => Promise.reject(new Error("it did not fail")),
    (error) => error.message,
  );
}

/** An observation of a stand-in hub that holds these objects, and of an empty managed cluster. */
export function observationOf(objects = [], { state, inventory = [], now = new Date() } = {}) {
  const reader = (label, held) => ({
    label,
    serves: async () => true,
    list: async ({ kind }) => (kind === "Deployment" ? [] : held.filter((each) => each.kind === kind)),
    get: async ({ kind, name }) => held.find((each) => each.kind === kind && each.metadata.name === name),
  });
  const runtime = reader("runtime cluster", objects);
  const hosted = reader("managed cluster", []);
  return { runtime, clusters: { runtime, second: hosted }, state, inventory, findings: new Findings(), now };
}

export async function planOf(settings, observation = observationOf()) {
  const plan = await clusterProxy.decide(settings, await clusterProxy.observe(settings, observation), observation);
  observation.findings.throwIfErrors();
  return plan;
}

export const preview = { preview: true, changes: [], get: () => undefined };

/** What a stage wants, by `Kind/name`, leaving out statuses. */
export async function desiredIn({ waves }) {
  const lists = await Promise.all(waves.map(({ objects }) => (Array.isArray(objects) ? objects : objects(preview))));
  const desired = lists.flat().filter(({ ownership }) => ownership !== "status");
  return Object.fromEntries(desired.map((each) => [`${each.object.kind}/${each.object.metadata.name}`, each]));
}

/** An observation of the hub as a completed stage leaves it, with `edits` in place of objects of the same name. */
export async function observationAfter(stage, { edits = [], without, now } = {}) {
  const desired = Object.values(await desiredIn(stage)).filter(({ cluster }) => cluster === "runtime");
  const owned = desired.filter(({ ownership }) => ownership === undefined).map(({ object }) => object);
  const inventory = owned.map(({ apiVersion, kind, metadata: { name, namespace } }) => ({
    cluster: "runtime",
    ref: { apiVersion, kind, name, namespace },
  }));
  const objects = [...edits, ...owned.filter(({ metadata }) => metadata.name !== without)];
  return observationOf(objects, { state: stage.state, inventory, now });
}

export const textIn = ({ object }, key) => Buffer.from(object.data[key], "base64").toString();
