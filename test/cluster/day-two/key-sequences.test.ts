// Sequences of the key model, taken again by the built command. Each run must end as the model says it does.
import { expect } from "chai";
import { configurationOf } from "../../../src/credentials/encryption/configuration.ts";
import { store, topologies } from "../../bed/gardener/index.ts";
import { runner } from "../../bed/gardener/installation.ts";
import { eventually, passes, reset } from "../../bed/index.ts";
import { back, play, rotate, run, own } from "../../unit/credentials/encryption/model.ts";
import { accidents, edits, pick, USUAL } from "../../unit/credentials/encryption/world.ts";
import { backUp, loseRuntimeCluster, putBack } from "./backups.ts";
import { api, expectReadable, expectRefusal, keysIn, liveEncryption, shootStates } from "./views.ts";

const [single, virtual] = topologies;

/** Generated keys differ between the model and the clusters, so each key is numbered as it first appears. */
function numbering() {
  const secrets = [];
  const numberOf = ({ secret }) => (secrets.includes(secret) ? secrets.indexOf(secret) : secrets.push(secret) - 1);
  return (ciphers, retired) => ({
    reads: ciphers.map((cipher) => (cipher === "identity" ? cipher : numberOf(cipher))),
    retired: retired.map(numberOf).sort(),
  });
}

function importsOf({ given, rotationId, readRetired, restored }) {
  return {
    ...api({ encryption: given && configurationOf(given) }),
    encryptionKeyRotation: { id: rotationId, readRetiredKeys: readRetired },
    restoreFrom: restored,
  };
}

async function replay(topology, steps) {
  const { runs } = play({ virtual: topology.virtual, steps });
  const { succeed, attempt } = runner(topology);
  const inModel = numbering();
  const inClusters = numbering();
  const real = { virtual: topology.virtual, imports: {}, files: [], backups: [] };
  await reset();
  for (const [index, step] of steps.entries()) {
    if (step.do === "loseRuntime") await loseRuntimeCluster();
    else if (step.do in accidents)
      await putBack(topology, accidents[step.do](real, pick(real.backups, step.back ?? 0)));
    else {
      const etcd = (await store.entries("shootstates")).map(({ key }) => ({ cipher: key }));
      real.imports = { ...real.imports, ...edits[step.do]({ ...real, etcd }, step) };
      const { refused, exported } = runs.shift();
      if (refused)
        await expectRefusal(() => attempt("reconcile", importsOf(real.imports)), /which is missing|drops the key/);
      else {
        const { exports } = await succeed("reconcile", importsOf(real.imports));
        expect(inClusters(keysIn(exports), exports.retiredEncryptionKeys), `step ${index}`).to.deep.equal(
          inModel(exported.rules.get(USUAL), exported.retired),
        );
        expect(await liveEncryption()).to.equal(exports.gardenerAPIServerEncryptionConfiguration);
        real.files.push(exports);
        await store.put(shootStates(index + 1).at(-1));
        const { length } = await store.entries("shootstates");
        // A pod from before the run may still be shutting down.
        await eventually(passes(() => expectReadable(topology, length)));
      }
    }
    real.backups.push(await backUp(topology));
  }
}

describe("a sequence of the key model", () => {
  it("ends alike in a virtual garden: an older garden, a lost runtime cluster, older and newer exports", () =>
    replay(virtual, [
      run,
      rotate,
      run,
      back("olderGarden", 2),
      run,
      { do: "loseRuntime" },
      back("restoreFrom", 3),
      back("restoreFrom", 0),
    ]));

  it("ends alike in a single cluster: an older state, then an older etcd whose key is named", () =>
    replay(single, [
      run,
      rotate,
      run,
      back("olderState", 2),
      run,
      rotate,
      run,
      back("olderEtcd", 6),
      { do: "readRetired" },
    ]));

  it("ends alike with own keys: an older etcd just before the former key is dropped", () =>
    replay(single, [own("k1"), own("k2 k1"), run, back("olderEtcd", 2), own("k3"), own("k2")]));
});
