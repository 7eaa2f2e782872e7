// What tests of a gardenlet, the garden's contents and a landscape import, beside ../index.ts.
import { gardenerDescriptor, gardenerImports, releases, useRealPrograms } from "../gardener/index.ts";
import {
  cloudProfile,
  controllerDeployment,
  controllerRegistration,
  internalDomain,
  project,
  seed,
} from "../gardener/landscape.ts";
import { garden, groundwork, reset, runtime, startGroundwork, succeed } from "../index.ts";
import { merged } from "../merged.ts";

export { accessIn, gardenletPair, startGardenlet } from "./stand-in.ts";

/** With GARDENER_BIN_DIR, the control plane is the real one. The gardenlet is always the stand-in. */
export const hasRealApi = releases().length > 0;
export const controlPlane = hasRealApi ? "the real control plane" : "a stand-in control plane";

export async function resetLandscape() {
  await reset();
  if (hasRealApi) await useRealPrograms();
}

/** Gardener's descriptor with the gardenlet's image. */
export function landscapeDescriptor(version = "v1.149.3") {
  const descriptor = gardenerDescriptor(version);
  const [like] = descriptor.component.resources;
  const access = { type: "ociRegistry", imageReference: `registry.example.test/gardener/gardenlet:${version}` };
  descriptor.component.resources.push({ ...like, name: "gardenlet", access });
  return descriptor;
}

const networks = { pods: "10.2.0.0/16", services: "10.0.0.0/16" };

/** An entry of `seeds` for the runtime cluster. `spec` is merged into the Seed's, and `more` into the entry. */
export function seedEntry(name = "first", spec = {}, more = {}) {
  const seedConfig = { metadata: { name }, spec: merged(seed.spec, { networks }, spec) };
  return merged(
    {
      gardenServer: garden.server,
      deploymentConfiguration: { replicaCount: 1 },
      componentConfiguration: { seedConfig },
    },
    more,
  );
}

const dev = { apiVersion: "v1", kind: "Namespace", metadata: { name: "garden-dev" } };
export const confirmed = merged(project, {
  metadata: { annotations: { "confirmation.gardener.cloud/deletion": "true" } },
});

/** Deliberately listed in an order in which the objects cannot be applied. */
export const contents = [confirmed, controllerRegistration, cloudProfile, controllerDeployment, dev].map((object) =>
  JSON.parse(JSON.stringify(object)),
);

export const controlPlaneImports = () =>
  gardenerImports({ virtual: true }, { internalDomain, virtualGarden: { internalServer: garden.server } });

function runnerOf(importsOf) {
  const input = (more = {}, { version, ...options } = {}) => ({
    imports: merged(importsOf(), more),
    descriptor: landscapeDescriptor(version),
    ...options,
  });
  return {
    input,
    succeed: (args, more, options) => succeed(args, input(more, options)),
    attempt: (args, more, options) => groundwork(args, input(more, options)),
    start: (args, more, options) => startGroundwork(args, input(more, options)),
  };
}

/** Each of these has the same methods as `runner` in ../gardener/installation.ts. */
export const parts = {
  controlPlane: runnerOf(controlPlaneImports),
  contents: runnerOf(() => ({ gardenCluster: garden.target, gardenContents: { objects: contents } })),
  gardenlet: runnerOf(() => ({ seedCluster: runtime.target, gardenCluster: garden.target, ...seedEntry() })),
  landscape: runnerOf(() => ({
    ...controlPlaneImports(),
    gardenContents: { objects: contents },
    seeds: [seedEntry()],
  })),
};

/** To be passed as the runners' `more`. */
export const withSpec = (spec) => ({ componentConfiguration: { seedConfig: { spec } } });
