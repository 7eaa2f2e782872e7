// What must hold when the current command meets an installation that a release left.
import { expect } from "chai";
import { dump, load } from "js-yaml";
import rsort from "semver/functions/rsort.js";
import { store } from "../../bed/gardener/index.ts";
import { expectServing } from "../../bed/gardener/installation.ts";
import { startGardenlet } from "../../bed/gardenlet/index.ts";
import { garden, runtime, succeed, writesDuring } from "../../bed/index.ts";
import { clusters, keyOf, withBedValues } from "../../release/bed-values.ts";
import { expectExports, expectHistory, leavesOf, reconcilingOver } from "../../release/expectations.ts";
import { releases, scenariosOf } from "../../release/frozen.ts";
import { dueAmong, liveSecrets, pemsIn } from "../../release/keys.ts";
import { loadScenario } from "../../release/load.ts";

/** What `delete` must remove if the release made it. Other kinds, such as Secrets with keys, may stay. */
const RUNNING = /^(Deployment|DaemonSet|Service|APIService|\w+WebhookConfiguration|ClusterRoleBinding)$/;

/** The Gardener API reads every stored object, and each is under the exported key that now encrypts. */
async function expectStoredObjects(cluster, stored, exports) {
  const { resources } = load(exports.gardenerAPIServerEncryptionConfiguration);
  for (const { apiVersion, resource, keys, encryptedWith } of stored) {
    const { items } = await cluster.request("GET", `/apis/${apiVersion}/${resource}`);
    expect(items.map(keyOf)).to.include.members(keys);
    if (!encryptedWith) continue;
    const { providers } = resources.find((entry) => entry.resources.some((name) => name.startsWith(`${resource}.`)));
    const used = new Set((await store.entries(resource)).map(({ key }) => key?.secret));
    expect([...used], `the keys of ${resource}`).to.deep.equal([providers[0].aescbc.keys[0].secret]);
  }
}

async function expectGardenerKeysKept(exports) {
  const secrets = await liveSecrets();
  const inUse = leavesOf(load(exports.gardenerAPIServerEncryptionConfiguration));
  const keys = [...inUse, ...leavesOf(exports.retiredEncryptionKeys)].filter(([path]) => path.endsWith(".secret"));
  for (const [path, secret] of keys) expect(secrets.join().includes(secret), `a Secret holds ${path}`).to.equal(true);
  expect([...pemsIn(secrets).keys()]).to.include.members([...pemsIn(exports.workloadIdentityKey.key).keys()]);
}

async function expectOpens(scenario, input) {
  const { component, earlier, state, later, stored, kept, deletes = [] } = scenario;
  const {
    exports: released,
    exportsFile,
    history,
  } = await withBedValues({
    exports: scenario.exports,
    exportsFile: scenario.exportsFile,
    history: scenario.history,
  });
  const due = dueAmong(pemsIn([input, earlier, state, later]));
  const reconcile = reconcilingOver(exportsFile && dump(exportsFile));

  if (history) await expectHistory(input, history);
  const exports = await reconcile(input);
  expectExports(exports, released, scenario, due);
  const found = pemsIn([await liveSecrets(), exports]);
  expect(
    kept.filter((name) => !found.has(name) && !due.names.includes(name)),
    "lost",
  ).to.deep.equal([]);
  if (component === "gardener") {
    const cluster = input.imports.virtualGarden?.enabled ? garden : runtime;
    await expectServing({ cluster });
    await expectStoredObjects(cluster, stored, exports);
  }

  expect(await writesDuring(() => reconcile(input)), "the second run's writes").to.deep.equal([]);

  await succeed("delete", input);
  const isOurs = (entry) => later.includes(entry) || component === "gardener";
  for (const { cluster, object } of [...earlier, ...later].filter(isOurs)) {
    if (!RUNNING.test(object.kind)) continue;
    expect(await clusters[cluster].get(object.kind, keyOf(object)), `${object.kind} ${keyOf(object)}`).to.equal(
      undefined,
    );
  }
  for (const resource of deletes) expect(await store.entries(resource), resource).to.deep.equal([]);
  if (component === "gardener") await expectGardenerKeysKept(released);
}

async function expectOpensInBed(scenario) {
  const input = await loadScenario(scenario);
  if (!scenario.hasGardenlet) return expectOpens(scenario, input);
  const gardenlet = startGardenlet(runtime, garden);
  await expectOpens(scenario, input).finally(() => gardenlet.stop());
  expect(gardenlet.requests, "the gardenlet's requests for a new certificate").to.equal(0);
}

/**
 * A test for each scenario that `chosen(scenario)` accepts. Of the releases before the last one, only the tier `full`
 * has time for all, and the other tiers take every third.
 */
export function describeOpening(chosen) {
  for (const release of releases()) {
    describe(`what ${release} left keeps its keys and exports, comes to rest, and can be deleted`, () => {
      const isWhole = process.env.KILL_POINTS === "all" || release === rsort(releases())[0];
      const scenarios = Object.entries(scenariosOf(release)).filter(([, scenario]) => chosen(scenario));
      for (const [index, [name, scenario]] of scenarios.entries()) {
        if (isWhole || index % 3 === 0) it(name, () => expectOpensInBed(scenario));
      }
    });
  }
}
