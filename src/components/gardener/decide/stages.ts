import { afterRun, type RewriteProgress } from "../../../credentials/encryption/state.ts";
import type { Stage } from "../../../operation/plan.ts";
import type { Material } from "../objects/material.ts";
import type { GardenRecord } from "../state/record.ts";
import type { Chain, GardenerState, Server, ServerState } from "../state/index.ts";
import { rewriteTask } from "../tasks/rewrite.ts";
import type { AccessDecision, Subjects } from "./credentials/access.ts";
import { writtenBack, type CertificateDecision, type ServerStep } from "./credentials/certificates.ts";
import { stepAt, type DecideContext, type Steps } from "./context.ts";
import type { EncryptionStep } from "./encryption/index.ts";
import { exportsOf, fingerprintsOf } from "../exports.ts";
import { wavesOf } from "./waves.ts";
import { workloadIdentityRecord } from "./credentials/workload-identity.ts";
import { writeBacks } from "./credentials/write-back.ts";

type Installed = NonNullable<GardenerState["installed"]>;

/** All that a run has decided. Certificates, encryption and subjects each go their own steps, side by side. */
export interface Decisions {
  fixed: Omit<GardenerState, "encryption" | "installed" | "known"> & Pick<Installed, "etcd" | "monitoring">;
  globalMonitoring: Material["globalMonitoring"];
  access: AccessDecision;
  certificates: CertificateDecision;
  apiServer: Steps<ServerStep>;
  encryption: Steps<EncryptionStep>;
  subjects: Steps<{ subjects: Subjects }>;
}

function byServer<From, To>(
  values: Partial<Record<Server, From>>,
  make: (value: From) => To,
): Partial<Record<Server, To>> {
  return Object.fromEntries(Object.entries(values).map(([server, value]) => [server, make(value)]));
}

function tracksOf({ certificates, encryption, subjects }: Decisions): { title: string }[][] {
  return [...Object.values(certificates.servers), encryption, subjects];
}

function stageAt(deciding: DecideContext, decisions: Decisions, index: number): Stage<GardenerState> {
  const { settings, observed } = deciding;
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
    ...{ admissionController: observed.admissionEnabled, etcd, monitoring, subjects },
    certificates: { ...stored, ...(certificates.rotating && { rotating: true }) },
  };
  const state: GardenerState = {
    ...fixed,
    served: fixed.served || index > 0,
    known: [...deciding.known],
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
    // A rotation that is under way is lost with the state, and a restore must begin it again.
    certificateRotationId: changingCA ? observed.record?.certificateRotationId : certificates.rotationId,
    encryptionRotationId: encryption.record.rotationId,
  };
  const material = {
    identity: state.identity,
    apiServer: stepAt(decisions.apiServer, index).serving,
    admissionController: servers["admission-controller"]?.serving,
    etcd: etcd.url.startsWith("https:") ? etcd : {},
    encryptionConfiguration: encryption.text,
    workloadIdentity: { key: state.workloadIdentity.key, issuer },
    dnsCredentials: observed.dnsCredentials,
    globalMonitoring: decisions.globalMonitoring,
    gardenMinor: observed.gardenMinor,
    subjects,
    vpaServed: observed.vpaServed,
  };

  const waves = wavesOf(deciding, {
    material,
    state,
    record,
    access,
    writeBacks: writeBacks(deciding, inUse),
    first: index === 0,
  });
  let reached = encryption.state;
  if (encryption.rewrite) {
    const stateAt = (progress: RewriteProgress): GardenerState => {
      reached = { ...reached, change: reached.change && { ...reached.change, progress } };
      return { ...state, encryption: reached };
    };
    const task = rewriteTask(settings, { patterns: encryption.rewrite, from: reached.change?.progress, stateAt });
    const gate = "Rewrite every encrypted object: the API server has not rolled out yet. Run again.";
    waves.push({ title: "Encrypted objects", gate, task });
  }
  const rotating = certificates.rotating && changingCA;
  const finalState = (wasExported: boolean): GardenerState => ({
    ...state,
    served: true,
    version: settings.version.text,
    encryption: afterRun(reached, wasExported),
    installed: {
      ...installed,
      certificates: {
        ...stored,
        servers: byServer(stored.servers, (server: ServerState) => writtenBack(server)),
        exported: wasExported ? fingerprintsOf(inUse) : exported,
        ...(rotating && { rotating }),
      },
    },
  });
  return {
    title: tracksOf(decisions)
      .flatMap((steps) => steps[index]?.title || [])
      .join("; "),
    state,
    waves,
    finalState,
    exports: () => exportsOf(settings, { state, material, inUse, tokens: access.tokens }),
    pending: deciding.pending,
  };
}

export function stagesOf(
  deciding: DecideContext,
  decisions: Decisions,
): [Stage<GardenerState>, ...Stage<GardenerState>[]] {
  const later = Math.max(...tracksOf(decisions).map(({ length }) => length)) - 1;
  return [
    stageAt(deciding, decisions, 0),
    ...Array.from({ length: later }, (_, index) => stageAt(deciding, decisions, index + 1)),
  ];
}
