// Gardener's component without its four programs, whose eighty objects take most of a run's time. What stands in for
// them is one APIService and the Secret with their keys. Its identity, encryption keys, etcd, backups, restores, exports
// and deletion are decided by the product's own code.
import { generateKeyPairSync } from "node:crypto";
import { decideEncryption } from "../../../../src/components/gardener/decide/credentials/encryption.ts";
import { agreedIdentity, newIdentity } from "../../../../src/components/gardener/decide/credentials/identity.ts";
import { readRestored } from "../../../../src/components/gardener/decide/credentials/restore.ts";
import * as etcd from "../../../../src/components/gardener/decide/deployed.ts";
import { exportsOf } from "../../../../src/components/gardener/exports.ts";
import { gardener } from "../../../../src/components/gardener/index.ts";
import { ENCRYPTION_CONFIG, NAMESPACE } from "../../../../src/components/gardener/names.ts";
import * as installation from "../../../../src/components/gardener/observe/installation.ts";
import { readSecretKey } from "../../../../src/components/gardener/observe/mounted-files.ts";
import { recordObject } from "../../../../src/components/gardener/state/record.ts";
import { ETCD_URL } from "../../../../src/components/gardener/virtual-garden/names.ts";
import { observeGarden } from "../../../../src/components/gardener/virtual-garden/observe/index.ts";
import { afterRun } from "../../../../src/credentials/index.ts";
import { allNamed } from "../../../../src/kube/index.ts";
import { secret } from "../../../../src/manifests/index.ts";
import { inRuntime } from "../../../../src/operation/index.ts";
import { outsideTime } from "./clock.ts";

const ETCD = { url: ETCD_URL };

async function observe(settings, context) {
  const { found, ...live } = await allNamed({
    found: installation.observeInstallation(settings, context),
    deployed: observeGarden(settings.deployed, context),
    liveEncryption: readSecretKey(context.runtime, ENCRYPTION_CONFIG),
  });
  return { ...found, ...live, liveKeys: { encryption: live.liveEncryption }, policies: [] };
}

function newSigningKey() {
  return generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
}

function objectsOf({ identity, known }, { text, record }) {
  const { name, ...type } = installation.apiServiceRef(installation.CORE_API);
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
  ];
}

function stageOf(settings, deployed, lasting, encryption, index, isLast) {
  const step = etcd.stepOfGarden(deployed, index, { etcd: ETCD });
  // etcd's certificates stand in for the API server's.
  const { etcdCA } = step.state.chains;
  const certificates = { servers: { apiserver: etcdCA }, exported: {} };
  const installed = { admissionController: false, certificates, etcd: ETCD, subjects: {} };
  const state = { ...lasting, encryption: encryption.state, virtualGarden: step.state, installed };
  const material = {
    apiServer: { trust: etcdCA.current.ca.crt },
    encryptionConfiguration: encryption.text,
    workloadIdentity: {},
  };
  const stage = {
    state,
    waves: [{ title: "Gardener", objects: objectsOf(state, encryption) }],
    exports: () => exportsOf(settings, { state, material, inUse: { apiserver: etcdCA.current }, tokens: new Map() }),
    awaitsExport: state.encryption.change?.exported === false,
    finalState: (exported) => ({ ...state, encryption: afterRun(state.encryption, exported) }),
  };
  return { title: encryption.title || "Deploy Gardener", ...etcd.onGarden(stage, deployed, step, isLast) };
}

async function decide(settings, observed, { now, findings }) {
  const { state, record } = observed;
  const restored = readRestored(settings, findings);
  const known = new Set([...(state?.known ?? []), ...(record?.known ?? [])]);
  const context = { settings, observed, restored, now, findings, known };
  const identity = agreedIdentity(settings, observed, restored?.identity) ?? newIdentity();
  const deployed = await etcd.decideDeployed(context);
  const { repair, checks } = deployed.decision;
  if (repair && state?.installed)
    return etcd.repairPlan(context, deployed, etcd.repairStage(deployed, repair, state, ETCD));

  const { steps, known: knownNow, report } = decideEncryption(context);
  const key = state?.workloadIdentity.key ?? restored?.workloadIdentityKey ?? newSigningKey();
  const lasting = { identity, topology: "single", workloadIdentity: { key }, known: [...knownNow] };
  const stages = steps.map((step, index) => ({
    ...stageOf(settings, deployed, lasting, step, index, index === steps.length - 1),
    pending: report.pending,
  }));
  const [first] = stages;
  return { stages: repair ? [etcd.repairStage(deployed, repair, first.state, ETCD), first] : stages, checks };
}

/** Making a key takes real time. */
const timeless = (component) => ({ ...component, decide: (...args) => outsideTime(component.decide(...args)) });

export const CONTROL_PLANES = { small: timeless({ ...gardener, observe, decide }), real: timeless(gardener) };
