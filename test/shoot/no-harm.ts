// The garden's riskiest operations, under a Shoot that is in use.
import { expect } from "chai";
import { runtime } from "../bed/index.ts";
import { inTime, isReady, livePods } from "../node/scenario.ts";
import { gardenOf, notesIn, putNote } from "../node/virtual-garden/landscape.ts";
import { codeIn, keyOf, shipped } from "../node/virtual-garden/restores.ts";
import { kubectlWith } from "./kubectl.ts";
import { SEED } from "./landscape.ts";
import { expectAccessAfterRestart, gardenCaOf, providerPods } from "./provider.ts";
import { adminKubeconfig, reconcileShoot, SHOOT } from "./shoot.ts";
import { withSteadyCalls } from "./steady-calls.ts";

const AUTHORITIES = ["serverCA", "clientCA", "frontProxyCA", "etcdCA", "etcdPeerCA"];
const asked = { id: "1" };
const ALL_ROTATIONS = {
  virtualGarden: { rotation: Object.fromEntries([...AUTHORITIES, "serviceAccountKey"].map((name) => [name, asked])) },
  certificateRotation: asked,
  encryptionKeyRotation: asked,
};

/** What tells one generation of each of the garden's credentials from the next. */
async function credentialsOf(landscape) {
  const { exports } = landscape;
  const { spec } = await (await landscape.garden()).get("APIService", "v1beta1.core.gardener.cloud");
  return {
    ...Object.fromEntries(AUTHORITIES.map((name) => [name, exports.virtualGardenKeys.chains[name].current.ca.crt])),
    serviceAccountKey: exports.serviceAccountKeyPem,
    apiServerCA: spec.caBundle,
    admissionControllerCA: exports.gardenerAdmissionControllerCABundle,
    encryptionKey: await keyOf(exports, "before-rotation"),
  };
}

function confirmationsOf({ pending }) {
  const requests = pending.flatMap((text) => [...text.matchAll(/rotation\.(\w+)\.confirmed to (\w+)/g)]);
  return Object.fromEntries(requests.map(([, name, confirmed]) => [name, { confirmed }]));
}

/** The gardenlet does its work, and a user gets a new kubeconfig that shows the Shoot's earlier data. */
async function expectManagedShoot(garden) {
  await reconcileShoot(garden);
  expect(await kubectlWith(await adminKubeconfig(garden))("get", "configmaps")).to.match(/^note /m);
}

async function restartGardenlet() {
  const [{ metadata }] = await livePods("garden", "role=gardenlet");
  await runtime.delete("Pod", `garden/${metadata.name}`);
  await inTime(async () => !(await runtime.get("Pod", `garden/${metadata.name}`)));
  await inTime(async () => (await livePods("garden", "role=gardenlet")).some(isReady));
}

export function rotationScenarios(shared) {
  const unharmed = (action) => withSteadyCalls(shared.kubeconfig, action);

  it("answers every call to the Shoot while all of the garden's credentials rotate in two runs", async () => {
    const { landscape } = shared;
    const formerExports = landscape.exports;
    await putNote(await landscape.garden(), "before-rotation");
    const former = await credentialsOf(landscape);
    await unharmed(async () => {
      landscape.change(ALL_ROTATIONS);
      await landscape.succeed("reconcile");
      const rotation = confirmationsOf(landscape.exports);
      expect(rotation).to.have.keys("serverCA", "clientCA", "serviceAccountKey");
      landscape.change({ virtualGarden: { rotation } });
      await landscape.succeed("reconcile");
    });
    expect(landscape.exports.pending).to.deep.equal([]);
    const present = await credentialsOf(landscape);
    expect(Object.keys(former).filter((name) => present[name] === former[name])).to.deep.equal([]);
    const formerClient = await gardenOf(formerExports, { ca: present.serverCA });
    expect((await formerClient.raw("GET", SEED)).status).to.equal(401);
  });

  it("gives provider-local the new CA, and a token with which it reaches the garden after a restart", async () => {
    const { landscape } = shared;
    const { crt } = landscape.exports.virtualGardenKeys.chains.serverCA.current.ca;
    for (const pod of await providerPods()) expect(await gardenCaOf(pod)).to.include(crt);
    await expectAccessAfterRestart(await landscape.garden());
  });

  it("reconciles the Shoot after the rotation", async () => {
    await unharmed(async () => expectManagedShoot(await shared.landscape.garden()));
    await shared.landscape.succeed("status");
  });
}

export function restoreScenarios(shared) {
  const unharmed = (action) => withSteadyCalls(shared.kubeconfig, action);

  it("answers every call to the Shoot while the garden is restored to an earlier point", async () => {
    const { landscape, store } = shared;
    const garden = await landscape.garden();
    const { uid } = (await garden.request("GET", SHOOT)).metadata;
    const target = `--to=${(await putNote(garden, "restored")).metadata.resourceVersion}`;
    await shipped(store, await putNote(garden, "given-up"));
    await unharmed(async () => {
      const { stderr } = await landscape.attempt("restore", target);
      const run = await landscape.succeed("restore", target, `--confirm=${codeIn(stderr)}`);
      // The run asks for this if its etcd is too old to raise the revision.
      if (run.stdout.includes("Restart every gardenlet")) await restartGardenlet();
    });
    const restored = await landscape.garden();
    expect(await notesIn(restored))
      .to.include("restored")
      .and.not.include("given-up");
    expect((await restored.request("GET", SHOOT)).metadata.uid).to.equal(uid);
  });

  it("reconciles the Shoot after the restore", async () => {
    await unharmed(async () => expectManagedShoot(await shared.landscape.garden()));
    await shared.landscape.succeed("status");
  });
}
