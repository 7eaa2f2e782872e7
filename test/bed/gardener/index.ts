// What tests of Gardener import, beside ../index.ts.
import { control } from "../control.ts";
import { etcd, garden, runtime } from "../index.ts";
import { merged } from "../merged.ts";
import { releases } from "./releases.ts";
import { roles } from "./stand-in.ts";

export { releases, roles };

/** Both ways to install. `cluster` is the one that serves the Gardener API. */
export const topologies = [
  { name: "a single cluster", virtual: false, cluster: runtime },
  { name: "a virtual garden", virtual: true, cluster: garden },
];

/** In the runtime cluster, this Service leads to the garden's API server. */
export const virtualGardenService = {
  apiVersion: "v1",
  kind: "Service",
  metadata: {
    name: "virtual-garden-kube-apiserver",
    namespace: "garden",
    labels: { app: "virtual-garden", component: "kube-apiserver" },
  },
  spec: { ports: [{ name: "kube-apiserver", port: 443 }] },
};

/** The smallest imports for a topology, with `more` merged in at every depth. */
export function gardenerImports({ virtual }, more = {}) {
  const virtualGarden = virtual ? { virtualGarden: { enabled: true, kubeconfig: garden.target } } : {};
  return merged(
    { runtimeCluster: runtime.target, ...virtualGarden, gardenerAPIServer: { componentConfiguration: { etcd } } },
    more,
  );
}

/** A component descriptor. `tags` gives single images another tag, by role. */
export function gardenerDescriptor(version = "v1.149.3", tags = {}) {
  const resources = roles.map((name) => ({
    name,
    version,
    type: "ociImage",
    relation: "local",
    access: { type: "ociRegistry", imageReference: `registry.example.test/gardener/${name}:${tags[name] ?? version}` },
  }));
  const component = { name: "github.com/gardener/gardener", version, provider: "internal", resources };
  return {
    meta: { schemaVersion: "v2" },
    component: { ...component, repositoryContexts: [], sources: [], componentReferences: [] },
  };
}

/** The stand-in API server's data. */
export const store = {
  /**
   * Stores objects directly, encrypted with `options.key` (`{ name, secret }`). `null` means plain text. The default is
   * the key that the newest API server pod would use.
   */
  put: (objects, options = {}) => control("fillStore", [objects].flat(), options),
  /** `{ object, key }` for each object of a resource, such as `shoots`. */
  entries: (resource) => control("readStore", resource),
  /** Empties Gardener's etcd, stand-in or real. */
  wipe: () => control("wipeGardenerData"),
};

/** Until the next reset, new Gardener pods run the programs in GARDENER_BIN_DIR. */
export const useRealPrograms = (chosen = releases()) => control("useRealPrograms", chosen);

/** What the real programs stored for a resource: `{ key, value }`, with the value's bytes as Latin-1 text. */
export async function readEtcd(resource) {
  const entries = await control("readGardenerEtcd", resource);
  return entries.map(({ key, value }) => ({ key, value: Buffer.from(value, "base64").toString("latin1") }));
}

/** `{ pod, role, log, exitCode }` of every Gardener container that has started since the last reset. */
export const containerLogs = () => control("gardenerLogs");
