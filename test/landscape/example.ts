// The example landscape on the node, with the real gardenlet and resource manager.
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load, loadAll } from "js-yaml";
import { releases } from "../bed/gardener/index.ts";
import { entryPoint } from "../bed/groundwork.ts";
import { groundwork, reset, runtime, startGroundwork, succeed, temporaryFolder } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { brisk, loadImages } from "../node/bed/index.ts";
import { PATIENCE } from "../node/scenario.ts";
import { descriptorOf, loadPrograms } from "../node/virtual-garden/programs.ts";
import { standInChart, startSurroundings } from "./surroundings.ts";

const [release] = releases();
const PUBLISHED = "europe-docker.pkg.dev/gardener-project/releases/gardener";
const PROGRAMS = { gardenlet: "gardenlet", "resource-manager": "gardener-resource-manager" };

export const VARIABLES = { DNS_KEY_ID: "an-id", DNS_KEY: "a-dns-key" };

export const SEED = "/apis/core.gardener.cloud/v1beta1/seeds/first";
export const SHOOTS = "/apis/core.gardener.cloud/v1beta1/namespaces/garden-dev/shoots";

/** The example's Shoot. It asks to be left alone, since nothing here could build it. */
export const shoot = merged(load(readFileSync("examples/landscape/shoot.yaml", "utf8")), {
  metadata: { annotations: { "shoot.gardener.cloud/ignore": "true", "confirmation.gardener.cloud/deletion": "true" } },
});

/** What the node needs in place of the example's settings: its images, and few pods with quick probes. */
export function forTheNode() {
  const images = descriptorOf().component.resources.map(({ name, access }) => [name, access.imageReference]);
  return merged(brisk, {
    images: Object.fromEntries(images),
    virtualGarden: { kubeAPIServer: { replicas: 1, shutdownDelayDuration: "3s" } },
  });
}

/**
 * A copy of examples/landscape, with a stand-in chart for its extension. `overlay` comes after the staging one,
 * `seed` is merged into the Seed's entry, and `edit(folder)` may change any file.
 */
export function copyOfExample({ overlay = {}, seed = {}, values = { note: "first" }, edit } = {}) {
  const folder = temporaryFolder();
  cpSync("examples/landscape", folder, { recursive: true });
  const rewrite = (name, change) =>
    writeFileSync(join(folder, name), JSON.stringify(change(load(readFileSync(join(folder, name), "utf8")))));
  rewrite("extensions/provider-aws.yaml", (extension) =>
    merged(extension, {
      spec: { deployment: { extension: { helm: { ociRepository: undefined, rawChart: standInChart() }, values } } },
    }),
  );
  const componentConfiguration = {
    // The node's address lies in its pods' network, so there is no range for nodes. A test that needs backups adds them.
    seedConfig: { spec: { networks: { nodes: undefined }, backup: undefined } },
    controllers: {
      shoot: { respectSyncPeriodOverwrite: true },
      seedCare: { syncPeriod: "5s" },
      controllerInstallationCare: { syncPeriod: "5s" },
    },
  };
  rewrite("seeds/staging.yaml", (entry) =>
    merged(
      entry,
      { deploymentConfiguration: { replicaCount: 1 }, componentConfiguration, seedBackupStringCredentials: undefined },
      seed,
    ),
  );
  writeFileSync(join(folder, "node.yaml"), JSON.stringify(merged(forTheNode(), overlay)));
  edit?.(folder);
  return folder;
}

/** The flags for a folder from `copyOfExample`. It also puts the node's kubeconfig there. */
export function flagsFor(folder) {
  writeFileSync(join(folder, "runtime.kubeconfig"), runtime.kubeconfig);
  const flags = { kubeconfig: "runtime.kubeconfig", imports: "landscape.yaml" };
  return [
    ...Object.entries(flags).map(([flag, name]) => `--${flag}=${join(folder, name)}`),
    ...["staging.yaml", "node.yaml"].map((name) => `--overlay=${join(folder, name)}`),
    "--timeout=14m",
  ];
}

const runnerOf =
  (run) =>
  (args, { env, ...changes } = {}) =>
    run([args, flagsFor(copyOfExample(changes))].flat(), { env: { ...VARIABLES, ...env } });
export const example = { succeed: runnerOf(succeed), attempt: runnerOf(groundwork), start: runnerOf(startGroundwork) };

/** For `edit`. */
export function confirmProject(folder) {
  const path = join(folder, "projects.yaml");
  const [project, ...rest] = loadAll(readFileSync(path, "utf8"));
  project.metadata.annotations = { "confirmation.gardener.cloud/deletion": "true" };
  writeFileSync(path, JSON.stringify([project, ...rest]));
}

export const hasGardenlet = release && Object.values(PROGRAMS).every((name) => existsSync(join(release.folder, name)));

/** An empty node with every image and the stand-ins, which take `surroundings`. Gives the function that stops those. */
export async function prepareNode(surroundings) {
  await reset();
  await loadPrograms();
  const imageOf = ([name, file]) => ({
    tags: [`${PUBLISHED}/${name}:${release.version}`],
    files: { [`/${file}`]: join(release.folder, file) },
  });
  await loadImages(...Object.entries(PROGRAMS).map(imageOf));
  return startSurroundings(surroundings);
}

/** For timing: runs the bundle as users do, on files that are written once. A further overlay is optional. */
export function exampleOnNode() {
  const flags = flagsFor(copyOfExample());
  return (command, overlay = {}) => {
    const path = join(temporaryFolder(), "last.json");
    writeFileSync(path, JSON.stringify(overlay));
    return succeed([command, ...flags, `--overlay=${path}`], { env: VARIABLES, program: entryPoint });
  };
}

/** A suite on an empty node, whose tests build on each other. `tests` gets a function that empties the node again. */
export function describeLandscape(title, tests) {
  if (!hasGardenlet)
    return describe.skip(`${title} (needs gardenlet and gardener-resource-manager in GARDENER_BIN_DIR)`, tests);
  return describe(`${title}, with the real gardenlet of ${release.version} and stand-ins for a cloud`, function () {
    this.timeout(2 * PATIENCE);
    this.bail(true);
    let stop;
    const replaceNode = async () => {
      await stop?.();
      stop = await prepareNode();
    };
    before(replaceNode);
    after(() => stop?.());
    tests(replaceNode);
  });
}
