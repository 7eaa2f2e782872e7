// Gardener's component without its four programs, whose eighty objects take most of a run's time. What stands in for
// them is one Deployment, one APIService and the Secret with their keys. Its identity, encryption keys, etcd, backups,
// restores, exports, sealing and deletion are decided by the product's own code.
import { generateKeyPairSync } from "node:crypto";
import { decideEncryption } from "../../../../src/components/gardener/control-plane/decide/credentials/encryption.ts";
import { exportsOf } from "../../../../src/components/gardener/control-plane/exports.ts";
import { gardener } from "../../../../src/components/gardener/index.ts";
import { ENCRYPTION_CONFIG } from "../../../../src/components/gardener/control-plane/names.ts";
import { NAMESPACE } from "../../../../src/components/gardener/common/names.ts";
import { apiServiceRef } from "../../../../src/components/gardener/control-plane/names.ts";
import { CORE_API } from "../../../../src/gardener-api/index.ts";
import { observeInstallation } from "../../../../src/components/gardener/control-plane/observe/installation.ts";
import { readSecretKey } from "../../../../src/components/gardener/common/secrets.ts";
import { recordObject } from "../../../../src/components/gardener/control-plane/record.ts";
import { ETCD_URL } from "../../../../src/components/gardener/etcd/names.ts";
import { controlPlaneContext } from "../../../../src/components/gardener/control-plane/decide/index.ts";
import { decideDeployedGarden } from "../../../../src/components/gardener/deployed-garden.ts";
import { observeGarden } from "../../../../src/components/gardener/observe.ts";
import { recipientsOf, sealingLosses } from "../../../../src/components/gardener/keys/recipients.ts";
import { withSealing } from "../../../../src/components/gardener/keys/sealed-stages.ts";
import { repairPlan } from "../../../../src/components/gardener/decide.ts";
import { repairStage, stagesOf } from "../../../../src/components/gardener/stages.ts";
import { storedChainsAt } from "../../../../src/components/gardener/common/chains.ts";
import { afterRun, stepAt } from "../../../../src/credentials/index.ts";
import { allNamed } from "../../../../src/kube/index.ts";
import { deployment, secret } from "../../../../src/manifests/index.ts";
import { inRuntime } from "../../../../src/operation/index.ts";
import { outsideTime } from "./clock.ts";
import { replace } from "./replace.ts";
import { API_SERVER } from "./shipper.ts";

const ETCD = { url: ETCD_URL };

async function observe(settings, context) {
  const { installation, garden, encryption } = await allNamed({
    installation: observeInstallation(settings, context),
    garden: observeGarden(settings, context),
    encryption: readSecretKey(context.runtime, ENCRYPTION_CONFIG),
  });
  const controlPlane = {
    ...installation,
    liveEncryption: encryption,
    liveKeys: { encryption },
    policies: [],
    admissionEnabled: true,
    confinement: { adopted: {} },
  };
  return { state: context.state, ...garden, controlPlane };
}

function newSigningKey() {
  return generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
}

function objectsOf({ identity, known }, { text, record }) {
  const { name, ...type } = apiServiceRef(CORE_API);
  const keys = secret({ namespace: NAMESPACE, name: ENCRYPTION_CONFIG.name }, { [ENCRYPTION_CONFIG.key]: text });
  const fingerprints = { encryptionKeys: record.needed, retiredEncryptionKeys: record.retired };
  return [
    inRuntime(
      { apiVersion: "v1", kind: "Namespace", metadata: { name: NAMESPACE, labels: { app: "gardener" } } },
      { ownership: "kept" },
    ),
    inRuntime(recordObject({ identity, known, ...fingerprints, encryptionRotationId: record.rotationId }), {
      ownership: "kept",
    }),
    inRuntime(keys, { ownership: "kept" }),
    inRuntime({ ...type, metadata: { name } }),
    inRuntime(
      deployment({
        metadata: { namespace: NAMESPACE, name: API_SERVER.name },
        matchLabels: { app: "gardener" },
        replicas: 1,
        pod: { containers: [{ name: "server", image: "server" }] },
      }),
    ),
  ];
}

function stageOf(settings, garden, lasting, encryption, index) {
  // etcd's certificates stand in for the API server's.
  const { etcdCA } = storedChainsAt(garden.etcd.certificates, index);
  const certificates = { servers: { apiserver: etcdCA }, exported: {} };
  const installed = { admissionController: false, certificates, etcd: ETCD, subjects: {} };
  const state = { ...lasting, encryption: encryption.state, installed };
  const material = {
    apiServer: { trust: etcdCA.current.ca.crt },
    encryptionConfiguration: encryption.text,
    workloadIdentity: {},
  };
  return {
    state,
    waves: [{ name: "apiserver", title: "Gardener", objects: objectsOf(state, encryption) }],
    exports: () => exportsOf(settings, { state, material, inUse: { apiserver: etcdCA.current }, tokens: new Map() }),
    awaitsExport: state.encryption.change?.exported === false,
    finalState: (exported) => ({ ...state, encryption: afterRun(state.encryption, exported) }),
  };
}

async function decide(settings, observed, at) {
  const { state } = observed;
  const context = controlPlaneContext(settings, observed.controlPlane, at);
  const garden = await decideDeployedGarden(settings, observed, context);
  const { repair, checks } = garden;
  const base = { context, garden, etcdConnection: ETCD };
  const losses = sealingLosses(settings, state);
  if (repair && state?.installed) return { ...repairPlan(base, garden, repair, state), losses };

  const { steps, known, report } = decideEncryption(context);
  const key = state?.workloadIdentity.key ?? context.restored?.workloadIdentityKey ?? newSigningKey();
  const lasting = { identity: context.identity, topology: "single", workloadIdentity: { key }, known: [...known] };
  const controlPlane = {
    tracks: [steps],
    seedAuthorizerAt: () => undefined,
    stageAt: (index) => stageOf(settings, garden, lasting, stepAt(steps, index), index),
  };
  const sealing = { recipients: recipientsOf(settings), stored: state?.sealing, garden };
  const stages = withSealing(stagesOf(base, controlPlane, []), sealing).map((stage) => ({
    ...stage,
    title: stage.title || "Deploy Gardener",
    pending: [...(garden.report.pending ?? []), ...report.pending],
  }));
  const [first] = stages;
  return { stages: repair ? [repairStage(base, garden, repair, first.state), first] : stages, checks, losses };
}

const timeless =
  (work) =>
  (...args) =>
    outsideTime(work(...args));

function withTimelessSealing(stage) {
  const waves = stage.waves.map((wave) =>
    wave.name.startsWith("sealed-exports") ? { ...wave, objects: timeless(wave.objects) } : wave,
  );
  return { ...stage, waves, sealExports: stage.sealExports && timeless(stage.sealExports) };
}

/** With `isReal`, the four programs stay. Making a key and sealing take real time. */
export function replaceControlPlane(isReal) {
  const decidePlan = timeless(isReal ? gardener.decide : decide);
  if (!isReal) replace(gardener, "observe", observe);
  replace(gardener, "decide", async (...args) => {
    const plan = await decidePlan(...args);
    return { ...plan, stages: plan.stages.map(withTimelessSealing) };
  });
}
