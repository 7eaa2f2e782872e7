import type { Exports } from "../../../../../schemas/gardener/types.ts";
import {
  afterRun,
  stepAt,
  withProgress,
  writtenBack,
  type ServerStep,
  type Steps,
  tokenSuffix,
} from "../../../../credentials/index.ts";
import { apiServiceNames } from "../../../../gardener-api/index.ts";
import { rewriteTask, writeBacks, type EncryptionStep } from "../../../../operation/index.ts";
import { stopUntilRolledOut } from "../../common/waves.ts";
import type { EtcdAccess } from "../../etcd/index.ts";
import type { GardenAccess } from "../../kube-apiserver/index.ts";
import { exportsOf, fingerprintsOf } from "../exports.ts";
import type { Material } from "../material.ts";
import type { GardenRecord } from "../record.ts";
import type { Chain, ControlPlaneState, Server } from "../state.ts";
import type { DecideContext } from "./context.ts";
import type { AccessDecision, Subjects } from "./credentials/access.ts";
import type { CertificateDecision } from "./credentials/certificates.ts";
import { suppliedFor } from "./credentials/chain.ts";
import { workloadIdentityRecord } from "./credentials/workload-identity.ts";
import { wavesOf, type ControlPlaneWave } from "./waves.ts";
import { rolesOverZones } from "./zones.ts";

type Installed = NonNullable<ControlPlaneState["installed"]>;

/**
 * All that a run has decided. Certificates, encryption and subjects each have their own steps, which run side by side.
 */
export interface Decisions {
  fixed: Omit<ControlPlaneState, "encryption" | "installed"> & Pick<Installed, "etcd" | "monitoring">;
  globalMonitoring: Material["globalMonitoring"];
  access: AccessDecision;
  certificates: CertificateDecision;
  apiServer: Steps<ServerStep<Chain>>;
  encryption: Steps<EncryptionStep>;
  subjects: Steps<{ subjects: Subjects }>;
  gardenMinor: number;
}

/** What the control plane needs to know of the other modules in one stage. */
export interface ControlPlaneStageInputs {
  etcd: EtcdAccess;
  /** Set if Groundwork deploys the virtual garden. */
  garden: GardenAccess | undefined;
}

export interface ControlPlaneStage {
  state: ControlPlaneState;
  waves: ControlPlaneWave[];
  exports(): Omit<Exports, "pending">;
  /** The state after a run that has succeeded. `saved` is `state`, or what a task has stored since. */
  finalState(exported: boolean, saved: ControlPlaneState): ControlPlaneState;
  /** A new encryption key stays unused until it has been exported. */
  awaitsExport: boolean;
}

function byServer<From, To>(
  values: Partial<Record<Server, From>>,
  make: (value: From) => To,
): Partial<Record<Server, To>> {
  return Object.fromEntries(Object.entries(values).map(([server, value]) => [server, make(value)]));
}

export function controlPlaneStageAt(
  context: DecideContext,
  decisions: Decisions,
  index: number,
  inputs: ControlPlaneStageInputs,
): ControlPlaneStage {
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
  const state: ControlPlaneState = {
    ...fixed,
    served: fixed.served || index > 0,
    encryption: encryption.state,
    installed,
  };
  const changingCA = Object.values(servers).some(({ state }) => state.previous);
  const record: GardenRecord = {
    identity: state.identity,
    encryptionKeys: encryption.record.needed,
    retiredEncryptionKeys: encryption.record.retired.length > 0 ? encryption.record.retired : undefined,
    ...workloadIdentityRecord(state.workloadIdentity, issuer !== undefined, observed.record),
    known: state.known,
    // If the state is lost during a rotation, the rotation must begin again. So the record gets its id only at the end.
    certificateRotationId: changingCA ? observed.record?.certificateRotationId : certificates.rotationId,
    encryptionRotationId: encryption.record.rotationId,
  };
  const material = {
    identity: state.identity,
    apiServer: stepAt(decisions.apiServer, index).serving,
    admissionController: servers["admission-controller"]?.serving,
    etcd: inputs.etcd,
    encryptionConfiguration: encryption.text,
    workloadIdentity: { key: state.workloadIdentity.key, issuer },
    dnsCredentials: observed.dnsCredentials,
    globalMonitoring: decisions.globalMonitoring,
    gardenMinor: decisions.gardenMinor,
    subjects,
    vpaServed: observed.vpaServed,
    overZones: rolesOverZones(context),
  };

  const supplied = (Object.entries(inUse) as [Server, Chain][]).map(([server, chain]) => ({
    chain,
    given: suppliedFor(context, server).given,
  }));

  const waves = wavesOf(context, {
    material,
    state,
    record,
    access,
    address: inputs.garden?.address ?? observed.address,
    tokenSuffixes: inputs.garden?.tokenKeys.map(tokenSuffix) ?? [],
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
    const noWait = stopUntilRolledOut("Rewrite every encrypted object", "the API server has");
    waves.push({ name: "rewrite-gardener-objects", title: "Encrypted objects", noWait, task });
  }
  const rotating = certificates.rotating && changingCA;
  const finalState = (wasExported: boolean, saved: ControlPlaneState): ControlPlaneState => ({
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
  return {
    state,
    waves,
    finalState,
    awaitsExport: encryption.state.change?.exported === false,
    exports: () => exportsOf(settings, { state, material, inUse, tokens: access.tokens }),
  };
}
