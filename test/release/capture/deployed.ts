// Freezes a garden that a built release deploys with its own etcd. It runs on the node; ../README.md says how.
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect } from "chai";
import { controllerDeployment } from "../../bed/gardener/landscape.ts";
import { runtime } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { brisk } from "../../node/bed/index.ts";
import { inTime } from "../../node/scenario.ts";
import { claimOf, gardenOf, notesIn, putNote } from "../../node/virtual-garden/landscape.ts";
import { startObjectStore } from "../../node/virtual-garden/object-store.ts";
import { descriptorOf } from "../../node/virtual-garden/programs.ts";
import { commandOf } from "../build.ts";
import { CONTROLLER_DEPLOYMENTS, loadImagesOf, runScheduledBackup } from "../deployed/node.ts";
import { DeployedRecorder, shrinkEtcd } from "./deployed-recorder.ts";
import { LASTING, withLastingTerms } from "./lasting.ts";

const [release, folder] = process.argv.slice(2);
if (!folder) throw new Error("Give the release's name, and the folder in which it was built.");
const root = resolve(folder);

const CHAINS = ["serverCA", "clientCA", "frontProxyCA", "etcdCA", "etcdPeerCA"];
const STATE_WRITE = /^\w+ \S+\/secrets\/groundwork-gardener[? ]/;

const store = await startObjectStore();
const recorder = new DeployedRecorder(commandOf(root, {}, withLastingTerms(root)), store);
const descriptor = descriptorOf();

function inputOf(...changes) {
  const imports = {
    virtualGarden: { etcd: { backup: store.imports }, kubeAPIServer: { replicas: 1, shutdownDelayDuration: "3s" } },
    gardenerAPIServer: { componentConfiguration: LASTING },
    gardenerControllerManager: { componentConfiguration: { tls: LASTING.tls } },
    gardenerAdmissionController: { componentConfiguration: LASTING },
  };
  return { imports: merged(brisk, imports, ...changes), descriptor };
}

const storedState = async () => JSON.parse((await runtime.secretData("garden/groundwork-gardener"))["state.json"]);

/** How far each rotation is, by the stored state. */
async function progress() {
  const { virtualGarden, installed, encryption } = await storedState();
  const { serviceAccount, encryption: secrets } = virtualGarden.kubernetes;
  const stepOf = ({ previous, switched }) => (previous ? (switched ? "switched" : "both trusted") : "none");
  const chains = Object.entries({ ...virtualGarden.chains, ...installed.certificates.servers });
  return {
    ...Object.fromEntries(chains.map(([name, chain]) => [name, stepOf(chain)])),
    serviceAccountKeys: 1 + (serviceAccount.accepted?.length ?? 0),
    encryption: [encryption, secrets].map(({ change }) => change?.step),
  };
}

const allAt = (step) => Object.fromEntries([...CHAINS, "apiserver"].map((name) => [name, step]));

/** Repeats runs that each store one more state, until the rotations have reached the given step. */
async function advance(input, steps, runs = 4) {
  await recorder.kill(input, STATE_WRITE, 2);
  const reached = await progress();
  console.log(JSON.stringify(reached));
  if (Object.entries(steps).every(([name, step]) => isDeepStrictEqual(reached[name], step))) return;
  if (runs === 1) throw new Error(`The rotations do not reach ${JSON.stringify(steps)}`);
  await advance(input, steps, runs - 1);
}

async function conclude(exports, notes) {
  expect(exports.pending).to.deep.equal([]);
  expect(await inTime(async () => notesIn(await gardenOf(exports)))).to.deep.equal(notes);
  recorder.conclude(notes);
  recorder.archive.write(release);
}

/** Returns the name of a snapshot that holds the note `early`, but not the note `late`. */
async function install() {
  const input = inputOf();
  await recorder.begin();
  const garden = await gardenOf(await recorder.reconcile(input));
  await putNote(garden, "early");
  await garden.request("POST", CONTROLLER_DEPLOYMENTS, controllerDeployment);
  await shrinkEtcd();
  const job = await runScheduledBackup();
  await putNote(garden, "late");
  await recorder.freeze("at rest", input);
  await conclude(await recorder.reconcile(input), ["early", "late"]);
  return readdirSync(store.files).find((name) => name.startsWith(job));
}

/** All rotations run side by side. Gives the imports that ask for them. */
async function rotate() {
  const rotation = Object.fromEntries([...CHAINS, "serviceAccountKey"].map((name) => [name, { id: "one" }]));
  const asked = {
    certificateRotation: { id: "one" },
    encryptionKeyRotation: { id: "one" },
    virtualGarden: { rotation },
  };
  const input = inputOf(structuredClone(asked));

  await advance(input, { ...allAt("both trusted"), serviceAccountKeys: 2, encryption: ["read", "read"] });
  await recorder.freeze("with every rotation begun", input);

  await advance(input, { ...allAt("switched"), serverCA: "both trusted" });
  await recorder.freeze("switched to the new CAs", input);

  const { pending } = await recorder.reconcile(input);
  const requests = pending.map((text) => /rotation\.(\w+)\.confirmed to (\w+)/.exec(text)).filter(Boolean);
  expect(requests).to.have.length(3);
  for (const [, name, confirmed] of requests) rotation[name].confirmed = confirmed;
  asked.certificateRotation.trustedCA = /trustedCA to (\w+)/.exec(pending.join())?.[1];
  await recorder.freeze("with its rotations waiting for the user", input);

  await advance(inputOf(asked), { serverCA: "switched", encryption: ["write", "write"] });
  await recorder.freeze("with its rotations confirmed, and new keys encrypting", inputOf(asked));
  await conclude(await recorder.reconcile(inputOf(asked)), ["early", "late"]);
  return asked;
}

/** For a restore after a key rotation, 0.2.0 asks for this right, which the example RBAC does not grant. */
async function allowCreatingDeployments() {
  const apiGroup = "rbac.authorization.k8s.io";
  const common = { apiVersion: `${apiGroup}/v1`, metadata: { namespace: "garden", name: "create-deployments" } };
  const rules = [{ apiGroups: ["apps"], resources: ["deployments"], verbs: ["create"] }];
  const roleRef = { apiGroup, kind: "Role", name: common.metadata.name };
  const subjects = [{ kind: "ServiceAccount", namespace: "groundwork", name: "groundwork" }];
  await runtime.create({ ...common, kind: "Role", rules });
  await runtime.create({ ...common, kind: "RoleBinding", roleRef, subjects });
}

/** The snapshot is from before the rotations, so only the retired keys can decrypt it. Returns the exports. */
async function restore(input) {
  await allowCreatingDeployments();
  await shrinkEtcd();
  await recorder.kill(input, /^POST \S+\/jobs.*"virtual-garden-etcd-restore-0"/);
  expect(await runtime.list("StatefulSet", { namespace: "garden" })).to.deep.equal([]);
  await recorder.freeze("stopped for a restore", input);

  await recorder.kill(input, /^(POST|PATCH) \S+\/statefulsets/);
  expect(JSON.stringify((await runtime.get("PersistentVolumeClaim", claimOf(0))).metadata.annotations)).to.include(
    "first",
  );
  expect((await storedState()).virtualGarden.etcd.restores).to.deep.equal([]);
  await recorder.freeze("with its data restored, and etcd not started yet", input);

  const exports = await recorder.reconcile(input);
  await conclude(exports, ["early"]);
  return exports;
}

try {
  await loadImagesOf(descriptor);
  const snapshot = await install();
  const rotations = await rotate();
  const restoring = (id) => ({ virtualGarden: { etcd: { restore: { id, snapshot } } } });
  const restoreFrom = await restore(inputOf(rotations, restoring("first")));

  const input = inputOf(rotations, restoring("second"), { restoreFrom });
  await recorder.begin();
  await recorder.freeze("whose cluster is lost", input);
  await conclude(await recorder.reconcile(input), ["early"]);
} finally {
  store.stop();
}
process.exit();
