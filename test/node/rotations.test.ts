import { expect } from "chai";
import { readEtcd, topologies } from "../bed/gardener/index.ts";
import { expectServing, runner } from "../bed/gardener/installation.ts";
import { controllerDeployment } from "../bed/gardener/landscape.ts";
import { reset, runtime, writesDuring } from "../bed/index.ts";
import { expectClustersMatch, keysIn, PAIRS, rotatedIn } from "../cluster/day-two/views.ts";
import { brisk, isReal, loadGardener, programs } from "./bed/index.ts";
import { PATIENCE, reconcile, withoutFailedCalls } from "./scenario.ts";

const topology = topologies.find(({ virtual }) => !virtual);
const COUNT = 20;

/** The stand-in does not encrypt, and only notes the key. */
const keyOf = ({ value }) => (isReal ? /^k8s:enc:aescbc:v1:([^:]+):/.exec(value)?.[1] : JSON.parse(value).key?.name);
const storedUnder = async () => (await readEtcd("controllerdeployments")).map(keyOf);

describe(`rotations under load in a single cluster, with ${programs}`, function () {
  this.timeout(PATIENCE);
  this.bail(true);
  const { succeed } = runner(topology);
  const newCertificates = { ...brisk, certificateRotation: { id: "one" } };
  const newKey = { ...newCertificates, encryptionKeyRotation: { id: "one" } };
  let oldKey;

  before(async () => {
    await reset();
    await loadGardener();
    [oldKey] = keysIn((await succeed(reconcile, brisk)).exports);
    for (let index = 0; index < COUNT; index++) {
      await runtime.create({ ...controllerDeployment, metadata: { name: `extension-${index}` } });
    }
  });

  it("replace every certificate with no failed call", async () => {
    const { exports } = await withoutFailedCalls(topology, () => succeed(reconcile, newCertificates));
    expect(rotatedIn(exports)).to.deep.equal(PAIRS);
    expect(exports.pending).to.deep.equal([]);
    await expectClustersMatch(topology, exports);
  });

  it("replace the encryption key in two runs, with no failed call", async () => {
    const { exports } = await withoutFailedCalls(topology, async () => {
      await succeed(reconcile, newKey);
      expect(await storedUnder()).to.deep.equal(Array(COUNT).fill(oldKey.name));
      return succeed(reconcile, newKey);
    });
    const [fresh, ...others] = keysIn(exports);
    expect(others).to.deep.equal(["identity"]);
    expect(exports.retiredEncryptionKeys).to.deep.equal([{ provider: "aescbc", ...oldKey }]);
    expect(await storedUnder()).to.deep.equal(Array(COUNT).fill(fresh.name));
    const { items } = await runtime.request("GET", "/apis/core.gardener.cloud/v1/controllerdeployments");
    expect(items.map(({ helm }) => helm)).to.deep.equal(Array(COUNT).fill(controllerDeployment.helm));
  });

  it("leave nothing for the next run to write", async () => {
    expect(await writesDuring(() => succeed(reconcile, newKey))).to.deep.equal([]);
    await expectServing(topology);
  });
});
