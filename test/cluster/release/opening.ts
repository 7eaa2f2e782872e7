// What must hold when the current command meets an installation that a release left.
import { expect } from "chai";
import { load } from "js-yaml";
import { store } from "../../bed/gardener/index.ts";
import { expectServing } from "../../bed/gardener/installation.ts";
import { garden, runtime, succeed, writesDuring } from "../../bed/index.ts";
import { clusters, keyOf, withBedValues } from "../../release/bed-values.ts";
import { releases, scenariosOf } from "../../release/frozen.ts";
import { dueAmong, liveSecrets, pemsIn } from "../../release/keys.ts";
import { loadScenario } from "../../release/load.ts";

/** What `delete` must remove if the release made it. Other kinds, such as Secrets with keys, may stay. */
const RUNNING = /^(Deployment|DaemonSet|Service|APIService|\w+WebhookConfiguration|ClusterRoleBinding)$/;
/** Sentences for people, which may be reworded. */
const PROSE = /^pending\.|\.message$/;

/** `[path, value]` for each plain value. A list of conditions may grow, so its entries go by their type. */
function leavesOf(value, path = "") {
  if (typeof value !== "object" || value === null) return [[path, value]];
  const stepOf = (key, inner) => (path.endsWith("conditions") ? inner.type : key);
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, (path && `${path}.`) + stepOf(key, inner)));
}

function expectExports(exports, released, { anew = [] }, due) {
  expect(exports).to.include.keys(Object.keys(released));
  expect(exports.pending, "pending").to.have.length(released.pending.length);
  const current = new Map(leavesOf(exports));
  const isDue = (value) => due.expiries.includes(value) || due.names.some((name) => pemsIn(value).has(name));
  for (const [path, value] of leavesOf(released)) {
    const mayDiffer = anew.includes(path.split(".")[0]) || PROSE.test(path) || isDue(value);
    if (mayDiffer) expect(current.get(path), `the export ${path}`).to.be.a(typeof value);
    else expect(current.get(path), `the export ${path}`).to.equal(value);
  }
}

/** The Gardener API reads every stored object, and each is under the exported key that now encrypts. */
async function expectStoredObjects(cluster, stored, exports) {
  const { resources } = load(exports.gardenerAPIServerEncryptionConfiguration);
  for (const { apiVersion, resource, keys } of stored) {
    const { items } = await cluster.request("GET", `/apis/${apiVersion}/${resource}`);
    expect(items.map(keyOf)).to.include.members(keys);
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

async function expectOpens(scenario) {
  const { component, earlier, state, later, stored, kept } = scenario;
  const input = await loadScenario(scenario);
  const released = await withBedValues(scenario.exports);
  const due = dueAmong(pemsIn([input, earlier, state, later]));

  const { exports } = await succeed("reconcile", input);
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

  expect(await writesDuring(() => succeed("reconcile", input)), "the second run's writes").to.deep.equal([]);

  await succeed("delete", input);
  const isOurs = (entry) => later.includes(entry) || component === "gardener";
  for (const { cluster, object } of [...earlier, ...later].filter(isOurs)) {
    if (!RUNNING.test(object.kind)) continue;
    expect(await clusters[cluster].get(object.kind, keyOf(object)), `${object.kind} ${keyOf(object)}`).to.equal(
      undefined,
    );
  }
  if (component === "gardener") await expectGardenerKeysKept(released);
}

/** A test for each scenario of each release that `chosen(scenario)` accepts. */
export function describeOpening(chosen) {
  for (const release of releases()) {
    describe(`what ${release} left keeps its keys and exports, comes to rest, and can be deleted`, () => {
      for (const [name, scenario] of Object.entries(scenariosOf(release))) {
        if (chosen(scenario)) it(name, () => expectOpens(scenario));
      }
    });
  }
}
