// What must hold when the current command meets a garden that a release deployed with its own etcd.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { load } from "js-yaml";
import { controllerDeployment } from "../../bed/gardener/landscape.ts";
import { writesDuring } from "../../bed/index.ts";
import { inTime, PATIENCE } from "../../node/scenario.ts";
import { gardenOf, SECRETS } from "../../node/virtual-garden/landscape.ts";
import { startObjectStore } from "../../node/virtual-garden/object-store.ts";
import { expectExports, expectHistory, reconcilingOver } from "../expectations.ts";
import { Archive, releasesWithGarden } from "./archive.ts";
import { loadMoment } from "./load.ts";
import { CONTROLLER_DEPLOYMENTS, onThisNode, runScheduledBackup } from "./node.ts";

const HANDED_OUT = ["kubeconfigYaml", "virtualGardenApiserverCaPem", "serviceAccountKeyPem"];
/** 0.2.0 waited for the user before it switched these. Today an earlier run may switch them, and report that. */
const ADMISSION_PAIRS = ["gardenerAdmissionControllerCA", "gardenerAdmissionControllerTLSServing"];

/** Reads the data with the kubeconfig that the release exported. Both API servers must decrypt what they list. */
async function expectData(released, notes) {
  const garden = await gardenOf(released);
  const secrets = await inTime(() => garden.request("GET", SECRETS));
  const texts = secrets.items.map(({ data }) => atob(data.note));
  expect(texts).to.have.members(notes.map((name) => `text of ${name}`));
  const { items } = await inTime(() => garden.request("GET", CONTROLLER_DEPLOYMENTS));
  expect(items.map(({ helm }) => helm.values)).to.deep.equal([controllerDeployment.helm.values]);
}

/**
 * The release's backup store does not name its owner. The garden must go on backing up into the store, and keep the old
 * files.
 */
async function expectStoreTakenOn(archive, frozen, { files }) {
  const before = readdirSync(files);
  await runScheduledBackup();
  const added = readdirSync(files).filter((name) => name.endsWith(".db") && !before.includes(name));
  expect(added, "new snapshots").to.not.be.empty;
  for (const [name, file] of Object.entries(frozen)) {
    const isSame = readFileSync(join(files, name)).equals(archive.read(file));
    expect(isSame, `${name} is as the release left it`).to.equal(name !== "latest.db");
  }
}

async function expectOpens(archive, moment, store) {
  await loadMoment(archive, moment, store);
  const runs = moment.runs.map(({ input, exportsFile }) => ({
    input: onThisNode(input),
    released: load(archive.read(exportsFile).toString()),
  }));
  const reconcile = reconcilingOver(archive.read(moment.exportsFile), ["reconcile", "--timeout=28m"]);

  await expectHistory(runs[0].input, moment.history);
  // Each run but the last stops to wait for the user, who is asked to hand out the new exports.
  const earlier = [];
  for (const { input, released } of runs.slice(0, -1)) {
    const exports = await reconcile(input);
    earlier.push(exports);
    expect(exports.pending).to.not.be.empty;
    for (const name of HANDED_OUT) expect(exports[name], name).to.equal(released[name]);
  }
  const last = runs.at(-1);
  const exports = await reconcile(last.input);
  for (const name of ADMISSION_PAIRS) exports[name].rotated ||= earlier.some((one) => one[name].rotated);
  expectExports(exports, last.released);
  await expectData(last.released, moment.notes);
  expect(await writesDuring(() => reconcile(last.input)), "a further run's writes").to.deep.equal([]);
  await expectStoreTakenOn(archive, moment.store, store);
}

/** A test for each moment of each release whose name `chosen` accepts. */
export function describeDeployed(chosen) {
  for (const release of releasesWithGarden()) {
    describe(`a garden that ${release} deployed keeps its keys, data, exports file and backup store`, function () {
      this.timeout(4 * PATIENCE);
      const archive = Archive.of(release);
      let store;
      beforeEach(async () => (store = await startObjectStore()));
      afterEach(() => store.stop());

      for (const [name, moment] of Object.entries(archive.moments)) {
        if (chosen(name)) it(name, () => expectOpens(archive, moment, store));
      }
    });
  }
}
