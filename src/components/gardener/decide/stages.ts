import { afterRun, mapSteps, stageTitles, stepAt, withProgress, writtenBack } from "../../../credentials/index.ts";
import { etcdUsesTls } from "../../../imports/index.ts";
import type { ServerStep, Steps } from "../../../credentials/index.ts";
import { rewriteTask, writeBacks, type EncryptionStep, type Stage } from "../../../operation/index.ts";
import type { Material } from "../objects/material.ts";
import { apiServiceNames } from "../settings/versions.ts";
import type { GardenRecord } from "../state/record.ts";
import type { Chain, GardenerState, Server } from "../state/index.ts";
import type { AccessDecision, Subjects } from "./credentials/access.ts";
import type { CertificateDecision } from "./credentials/certificates.ts";
import type { DecideContext } from "./context.ts";
import { exportsOf, fingerprintsOf } from "../exports.ts";
import { suppliedFor } from "./credentials/chain.ts";
import { tokenSuffix } from "../virtual-garden/names.ts";
import { onGarden, stepOfGarden, type Deployed } from "./deployed.ts";
import { wavesOf } from "./waves.ts";
import { workloadIdentityRecord } from "./credentials/workload-identity.ts";

type Installed = NonNullable<GardenerState["installed"]>;

/** All that a run has decided. Certificates, encryption and subjects each go their own steps, side by side. */
export interface Decisions {
  fixed: Omit<GardenerState, "encryption" | "installed"> & Pick<Installed, "etcd" | "monitoring">;
  globalMonitoring: Material["globalMonitoring"];
  access: AccessDecision;
  certificates: CertificateDecision;
  apiServer: Steps<ServerStep<Chain>>;
  encryption: Steps<EncryptionStep>;
  subjects: Steps<{ subjects: Subjects }>;
  pending: string[];
  gardenMinor: number;
  deployed: Deployed | undefined;
}

function byServer<From, To>(
  values: Partial<Record<Server, From>>,
  make: (value: From) => To,
): Partial<Record<Server, To>> {
  return Object.fromEntries(Object.entries(values).map(([server, value]) => [server, make(value)]));
}

function stageAt(
  context: DecideContext,
  decisions: Decisions,
  index: number,
  isLast: boolean,
): Omit<Stage<GardenerState>, "title"> {
  const { settings, observed } = context;
  const {
    fixed: { etcd, monitoring, ...fixed },
    certificates,
    access,
  } = decisions;
  const servers = byServer(certificates.servers, (steps) => stepAt(steps, index));
  const inUse: Partial<Record<Server, Chain>> = byServer(servers, (step) => step.inUse);
  const encryption = stepAt(decisions.encryption, index);
  const { subjects } = stepAt(decisions.subjects, index);
  const { deployed } = decisions;
  const admissionTrust = servers["admission-controller"]?.serving.trust;
  const below = deployed && stepOfGarden(deployed, index, { etcd, admissionTrust });
  const issuer =
    settings.imports.gardenerAPIServer.componentConfiguration.workloadIdentity.issuer ??
    fixed.workloadIdentity.adoptedIssuer;

  const exported = {
    ...fingerprintsOf(byServer(certificates.servers, ([step]) => step.inUse)),
    ...(observed.state?.installed?.certificates.exported ?? fingerprintsOf(certificates.before)),
  };
  const stored = { servers: byServer(servers, ({ state }) => state), rotationId: certificates.rotationId, exported };
  const installed: Installed = {
    admissionController: observed.admissionEnabled,
    etcd,
    monitoring,
    subjects,
    certificates: { ...stored, ...(certificates.rotating && { rotating: true }) },
  };
  const state: GardenerState = {
    ...fixed,
    served: fixed.served || index > 0,
    encryption: encryption.state,
    virtualGarden: below?.state,
    installed,
  };
  const changingCA = Object.values(servers).some(({ state }) => state.previous);
  const record: GardenRecord = {
    identity: state.identity,
    encryptionKeys: encryption.record.needed,
    retiredEncryptionKeys: encryption.record.retired.length > 0 ? encryption.record.retired : undefined,
    ...workloadIdentityRecord(state.workloadIdentity, issuer !== undefined, observed.record),
    known: state.known,
    // A rotation that is under way is lost with the state, and a restore must begin it again.
    certificateRotationId: changingCA ? observed.record?.certificateRotationId : certificates.rotationId,
    encryptionRotationId: encryption.record.rotationId,
  };
  const material = {
    identity: state.identity,
    apiServer: stepAt(decisions.apiServer, index).serving,
    admissionController: servers["admission-controller"]?.serving,
    etcd: below?.etcdAccess ?? (etcdUsesTls(etcd.url) ? etcd : {}),
    encryptionConfiguration: encryption.text,
    workloadIdentity: { key: state.workloadIdentity.key, issuer },
    dnsCredentials: observed.dnsCredentials,
    globalMonitoring: decisions.globalMonitoring,
    gardenMinor: decisions.gardenMinor,
    subjects,
    vpaServed: observed.vpaServed,
  };

  const supplied = (Object.entries(inUse) as [Server, Chain][]).map(([server, chain]) => ({
    chain,
    given: suppliedFor(context, server).given,
  }));
  const { signer, accepted = [] } = below?.kubernetes?.signing ?? {};
  const waves = wavesOf(context, {
    material,
    state,
    record,
    access,
    address: below?.address ?? observed.address,
    tokenSuffixes: [...new Set([signer ?? [], accepted].flat())].map(tokenSuffix),
    writeBacks: writeBacks(supplied, ["manager", "tls", "ca"], observed.companionCAs),
    first: index === 0,
  });
  if (encryption.rewrite) {
    const task = rewriteTask({
      cluster: settings.garden,
      apis: apiServiceNames(settings.version),
      patterns: encryption.rewrite,
      from: encryption.state.change?.progress,
      stateAt: (progress) => ({ ...state, encryption: withProgress(encryption.state, progress) }),
    });
    const pending = "Rewrite every encrypted object: the API server has not rolled out yet. Run again.";
    waves.push({ title: "Encrypted objects", noWait: { action: "stop", pending }, task });
  }
  const rotating = certificates.rotating && changingCA;
  const finalState = (wasExported: boolean, saved: GardenerState): GardenerState => ({
    ...state,
    served: true,
    version: settings.version.text,
    encryption: afterRun(encryption.rewrite ? saved.encryption : encryption.state, wasExported),
    installed: {
      ...installed,
      certificates: {
        ...stored,
        servers: byServer(stored.servers, (server) => writtenBack(server)),
        exported: wasExported ? fingerprintsOf(inUse) : exported,
        ...(rotating && { rotating }),
      },
    },
  });
  const stage = {
    state,
    waves,
    finalState,
    awaitsExport: encryption.state.change?.exported === false,
    exports: () => exportsOf(settings, { state, material, inUse, tokens: access.tokens }),
    pending: decisions.pending,
  };
  return deployed && below ? onGarden(stage, deployed, below, isLast) : stage;
}

export function stagesOf(
  context: DecideContext,
  decisions: Decisions,
): [Stage<GardenerState>, ...Stage<GardenerState>[]] {
  const { certificates, encryption, subjects, deployed } = decisions;
  const titles = stageTitles([
    ...Object.values(certificates.servers),
    encryption,
    subjects,
    ...(deployed?.decision.tracks ?? []),
  ]);
  return mapSteps(titles, (title, index) => ({
    title,
    ...stageAt(context, decisions, index, index === titles.length - 1),
  }));
}
