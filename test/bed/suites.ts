// Which tests belong to which tier, and what they need in order to run.
import { readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { fillNpmCache, imageSkipReason } from "../image/prepare.ts";
import { installPackages } from "../package/install.ts";
import { buildFirstRelease } from "../release/former.ts";
import { condaKubernetes } from "./host/binaries.ts";

/** `npm test` runs the first. `npm run test:<name>` runs each other. CI runs all but `full`. */
export const TIERS = ["quick", "long", "node", "full"];

const needsVariable = (name) => () => (process.env[name] ? undefined : `${name} is not set; see docs/testing.md`);

/** The node has no route out, so the version to upgrade from is installed before the test. */
async function installFormerKubernetes() {
  process.env.BED_FORMER_KUBERNETES = await condaKubernetes("1.33");
}

/**
 * A test file belongs to the row with the longest path that contains it.
 * - `tiers`: the tiers that run it. In the tier `full`, kill tests try every write instead of a sample.
 * - `bed`: `bed` has stand-in pods, and `node` has real pods. `programs` is only a folder with real programs.
 *   Unit tests need none of these.
 * - `minutes`: about how long one slow file takes. Slow files start first, so that no bed is left working alone at the end.
 * - `alone`: real controllers keep two cores busy and would lose their leader Leases, so no second bed runs beside them.
 * - `skipReason()`: says why the tests cannot run on this machine, if they cannot.
 * - `prepare()`: runs before the tests and outside the bed, where package registries can be reached.
 */
export const SUITES = {
  "test/unit": { tiers: ["quick"] },
  "test/cluster": { tiers: ["quick"], bed: "bed" },

  "test/agent": { tiers: ["long"], bed: "programs" },
  "test/cluster/admission": { tiers: ["long"], bed: "bed" },
  "test/cluster/commands": { tiers: ["long"], bed: "bed" },
  "test/cluster/connections": { tiers: ["long"], bed: "bed" },
  "test/cluster/day-two": { tiers: ["long"], bed: "bed" },
  "test/cluster/faults": { tiers: ["long", "full"], bed: "bed" },
  "test/cluster/landscape": { tiers: ["long"], bed: "bed" },
  "test/cluster/release": { tiers: ["long", "full"], bed: "bed", minutes: 3 },
  "test/cluster/running": { tiers: ["long"], bed: "bed" },
  "test/cluster/safety": { tiers: ["long"], bed: "bed" },
  // CI has no time for these. A fault in what they test would lose no data.
  "test/cluster/bed": { tiers: ["full"], bed: "bed" },
  "test/cluster/commands/alerts.test.ts": { tiers: ["full"], bed: "bed" },
  "test/cluster/commands/init-from-cluster.test.ts": { tiers: ["full"], bed: "bed" },
  "test/cluster/connections/client-node.test.ts": { tiers: ["full"], bed: "bed" },
  "test/cluster/connections/like-kubectl.test.ts": { tiers: ["full"], bed: "bed" },
  "test/cluster/connections/no-proxy.test.ts": { tiers: ["full"], bed: "bed" },
  "test/cluster/engine/toy.test.ts": { tiers: ["full"], bed: "bed" },
  "test/cluster/gardener/like-upstream.test.ts": { tiers: ["full"], bed: "bed" },
  "test/cluster/platforms": { tiers: ["full"], bed: "bed" },
  "test/cluster/running/installer.test.ts": { tiers: ["full"], bed: "bed" },
  "test/package": { tiers: ["full"], bed: "bed", minutes: 2, prepare: installPackages },
  "test/image": { tiers: ["full"], bed: "bed", minutes: 1, prepare: fillNpmCache, skipReason: imageSkipReason },

  // CI has time only for the scenarios in which a fault would lose data.
  "test/node": { tiers: ["full"], bed: "node" },
  "test/node/release.test.ts": { tiers: ["node"], bed: "node", minutes: 3 },
  "test/node/virtual-garden/restore.test.ts": { tiers: ["node"], bed: "node", minutes: 7 },
  "test/node/virtual-garden/life.test.ts": { tiers: ["node"], bed: "node", minutes: 3 },
  "test/node/virtual-garden/day-two.test.ts": {
    tiers: ["node", "full"],
    bed: "node",
    minutes: 12,
    prepare: installFormerKubernetes,
  },
  "test/virtual-garden/members.test.ts": { tiers: ["full"], bed: "node", minutes: 8 },
  "test/virtual-garden/rotation.test.ts": { tiers: ["full"], bed: "node", minutes: 12 },

  "test/virtual-garden": { tiers: ["full"], bed: "node" },
  "test/takeover": { tiers: ["full"], bed: "node" },
  "test/takeover/release.test.ts": { tiers: ["full"], bed: "node", prepare: buildFirstRelease },
  "test/landscape": { tiers: ["full"], bed: "node", skipReason: needsVariable("GARDENER_BIN_DIR") },
  "test/shoot": {
    tiers: ["full"],
    bed: "node",
    alone: true,
    skipReason: () => needsVariable("GARDENER_BIN_DIR")() ?? needsVariable("SHOOT_BIN_DIR")(),
  },
  "test/admission": {
    tiers: ["full"],
    bed: "node",
    skipReason: () => needsVariable("GARDENER_BIN_DIR")() ?? needsVariable("ADMISSION_LOCAL_DIR")(),
  },
  "test/gardener": { tiers: ["full"], bed: "bed", alone: true, skipReason: needsVariable("GARDENER_BIN_DIR") },
  "test/gardener/published.test.ts": {
    tiers: ["full"],
    bed: "bed",
    alone: true,
    skipReason: () => needsVariable("GARDENER_BIN_DIR")() ?? needsVariable("PUBLISHED_OBJECTS_DIR")(),
  },
  "test/landscaper": { tiers: ["full"], bed: "node", alone: true, skipReason: needsVariable("LANDSCAPER_BIN_DIR") },
};

/** The row of a file, given relative to the project, with the row's `path` added. `undefined` if no row has the file. */
export function suiteOf(file) {
  const paths = Object.keys(SUITES).filter((path) => `${file}/`.startsWith(`${path}/`));
  const [path] = paths.sort((a, b) => b.length - a.length);
  return path && { path, ...SUITES[path] };
}

export const isOfCi = ({ tiers }) => tiers.some((tier) => tier !== "full");

/** The test files in a folder, or the file itself. */
export function testFiles(path) {
  if (!statSync(path).isDirectory()) return [relative(".", path)];
  const names = readdirSync(path, { recursive: true }).filter((name) => name.endsWith(".test.ts"));
  return names.sort().map((name) => relative(".", join(path, name)));
}

export const filesOfTiers = (tiers) =>
  testFiles("test").filter((file) => suiteOf(file)?.tiers.some((tier) => tiers.includes(tier)));

/**
 * Divides files among mocha processes, the slowest first. Starting mocha costs as much as a few tests, so up to `size`
 * files share a process. A slow file, or one that needs preparing, gets its own.
 */
export function batchesOf(files, size) {
  const minutesOf = (file) => suiteOf(file).minutes ?? 0;
  const isSingle = (file) => minutesOf(file) > 0 || suiteOf(file).prepare !== undefined;
  const singles = files.filter(isSingle).sort((a, b) => minutesOf(b) - minutesOf(a));
  const others = files.filter((file) => !isSingle(file));
  const shared = Array.from({ length: Math.ceil(others.length / size) }, (_, n) =>
    others.slice(n * size, (n + 1) * size),
  );
  // Larger files tend to take longer.
  const bytesOf = (batch) => batch.reduce((sum, file) => sum + statSync(file).size, 0);
  return [...singles.map((file) => [file]), ...shared.sort((a, b) => bytesOf(b) - bytesOf(a))];
}
