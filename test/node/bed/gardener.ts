// Gardener on the node, beside ../../bed/gardener.
import { join } from "node:path";
import { control } from "../../bed/control.ts";
import { releases, roles, virtualGardenService } from "../../bed/gardener/index.ts";
import { runtime, temporaryFolder } from "../../bed/index.ts";
import { apiPort, clusters } from "../../bed/layout.ts";
import { bundle } from "./bundle.ts";
import { loadImages, nodeRuntime } from "./images.ts";

const real = releases();

/** Whether the pods run the programs in GARDENER_BIN_DIR, and not stand-ins. */
export const isReal = real.length > 0;

/** Says which programs the pods run, for a suite's title. */
export const programs = isReal ? `the real programs of ${real.map(({ version }) => version).join(", ")}` : "stand-ins";

function realImage(role, version) {
  const { folder } = real.find((each) => each.version === version) ?? real[0];
  return { files: { [`/gardener-${role}`]: join(folder, `gardener-${role}`) } };
}

/**
 * Loads the images that `gardenerDescriptor(version)` names. If GARDENER_BIN_DIR lacks a version, its first folder is
 * used.
 */
export async function loadGardener(versions = ["v1.149.3"], { standIns = !isReal } = {}) {
  const program = join(temporaryFolder(), "stand-in.mjs");
  if (standIns) await bundle("stand-in-program.ts", program);
  const standInImage = (role, version) => ({
    files: { ...nodeRuntime, "/stand-in.mjs": program },
    entrypoint: ["node", "/stand-in.mjs", role, version],
  });
  const imageOf = (role, version) => ({
    tags: [`registry.example.test/gardener/${role}:${version}`],
    ...(standIns ? standInImage : realImage)(role, version),
  });
  await loadImages(...versions.flatMap((version) => roles.map((role) => imageOf(role, version))));
}

/** Imports for a scenario that is not about the API server's shutdown or the number of pods. */
export const brisk = {
  gardenerAPIServer: {
    componentConfiguration: { shutdownDelayDuration: "5s" },
  },
  gardenerAdmissionController: { deploymentConfiguration: { replicaCount: 1 } },
};

/** Starts the second cluster, which has no node, and creates the Service through which pods reach it. */
export async function startGarden() {
  await control("startGarden");
  const { name, namespace } = virtualGardenService.metadata;
  await runtime.namespace(namespace);
  await runtime.create(virtualGardenService);
  await runtime.create({
    apiVersion: "discovery.k8s.io/v1",
    kind: "EndpointSlice",
    metadata: { name, namespace, labels: { "kubernetes.io/service-name": name } },
    addressType: "IPv4",
    endpoints: [{ addresses: [clusters.garden.address] }],
    ports: [{ name: virtualGardenService.spec.ports[0].name, port: apiPort }],
  });
}
