import { reportOf, servedTrust, stepAt, tokenSuffix, type Report, type Steps } from "../../../../credentials/index.ts";
import { Findings } from "../../../../imports/index.ts";
import { checkClient } from "../../../../operation/index.ts";
import type { SeedAuthorizer } from "../../kube-apiserver/index.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { ADMISSION_HOST } from "../names.ts";
import type { LiveControlPlane } from "../observe/index.ts";
import { topologyOf } from "../observe/installation.ts";
import { deployedRoles, PROGRAMS, ROLES } from "../programs/index.ts";
import type { ControlPlaneState } from "../state.ts";
import { checkKubernetes, checkRuntimeKubernetes, checkUpgrade } from "../upgrade.ts";
import { withConfinement } from "./confinement.ts";
import type { DecideContext } from "./context.ts";
import { decideAccess, decideSubjects, type Subjects } from "./credentials/access.ts";
import { decideCertificates } from "./credentials/certificates.ts";
import { decideEncryption } from "./credentials/encryption.ts";
import type { EtcdConnectionDecision } from "./credentials/etcd.ts";
import { agreedIdentity, newIdentity } from "./credentials/identity.ts";
import { readRestored } from "./credentials/restore.ts";
import { decideWorkloadIdentity } from "./credentials/workload-identity.ts";
import { decideMonitoring } from "./monitoring.ts";
import { controlPlaneStageAt, type ControlPlaneStage, type ControlPlaneStageInputs, type Decisions } from "./stage.ts";
import { warnOfUnknownZones } from "./zones.ts";

/** What the control plane needs to know of the other modules when it decides. */
export interface ControlPlaneInputs {
  /** The garden's Kubernetes minor version. */
  gardenMinor: number;
  etcd: EtcdConnectionDecision;
  /** In a garden that Groundwork deploys: the key that signs service-account tokens when the run begins. */
  tokenSigner: string | undefined;
  /** Who holds each program's rights in an installation that is being adopted. */
  adoptedSubjects: Subjects;
}

export interface ControlPlaneDecision {
  /** The steps of each rotation. */
  tracks: Steps<object>[];
  report: Report;
  seedAuthorizerAt(index: number): SeedAuthorizer | undefined;
  stageAt(index: number, inputs: ControlPlaneStageInputs): ControlPlaneStage;
}

/** Settles what the other modules also need: the seed authorizer, the exports under `restoreFrom`, and the identity. */
export function controlPlaneContext(
  imported: ControlPlaneSettings,
  observed: LiveControlPlane,
  { now, findings }: { now: Date; findings: Findings },
): DecideContext {
  const settings = withConfinement(imported, observed, findings);
  const restored = readRestored(settings, findings);
  findings.throwIfErrors();
  const known = new Set([...(observed.state?.known ?? []), ...(observed.record?.known ?? [])]);
  const identity = agreedIdentity(settings, observed, restored?.identity) ?? newIdentity();
  const context = { settings, observed, restored, identity, now, findings, known };
  warnOfUnknownZones(context);
  return context;
}

/** Refuses versions of Gardener and of Kubernetes that do not work together. */
export function checkClusters({ settings, observed, findings }: DecideContext, gardenMinor: number): void {
  const { version, programs } = settings;
  checkUpgrade(version, observed.versions, observed.coreApi !== undefined, settings.allowDowngrade);
  if (observed.admissionEnabled) checkRuntimeKubernetes(observed.runtimeMinor);
  const warning = checkKubernetes(version, gardenMinor);
  if (warning) findings.warn([], warning);
  if (observed.deployments.apiserver && observed.versions.running.apiserver === undefined && !observed.state) {
    findings.warn(
      [],
      `The running API server's image names no version, so the step to ${version.text} cannot be checked.`,
    );
  }
  for (const role of observed.vpaServed ? [] : ROLES.filter((role) => programs[role].deployment.vpa)) {
    const path = [PROGRAMS[role].block, "deploymentConfiguration", "vpa"];
    findings.warn(path, "has no effect until the runtime cluster has the VerticalPodAutoscaler CRD");
  }
}

/** The seed authorizer, as the admission controller's pods serve it before this run. */
export function storedSeedAuthorizer({ installed }: ControlPlaneState): SeedAuthorizer | undefined {
  const chain = installed?.certificates.servers["admission-controller"];
  return chain && { host: ADMISSION_HOST, trust: servedTrust(chain) };
}

export async function decideControlPlane(
  context: DecideContext,
  { gardenMinor, etcd, tokenSigner, adoptedSubjects }: ControlPlaneInputs,
): Promise<ControlPlaneDecision> {
  const { settings, observed, identity, now, findings } = context;
  const { state } = observed;
  // Checked here, with the other certificates, so that all their faults are reported together.
  checkClient(observed.certificates.etcd, { findings, now });
  const certificates = await decideCertificates(context);
  findings.throwIfErrors();
  const { apiserver: apiServer, "admission-controller": admission } = certificates.servers;
  if (!apiServer) throw new Error("the API server's certificate was neither decided nor reported as faulty");
  const encryption = decideEncryption({ ...context, known: certificates.known });
  const workloadIdentity = await decideWorkloadIdentity(context);
  const monitoring = decideMonitoring(context);
  const roles = deployedRoles(settings, { admissionController: observed.admissionEnabled });
  const access = decideAccess(context, roles, tokenSigner && tokenSuffix(tokenSigner));
  const subjects = decideSubjects(context, roles, adoptedSubjects);

  const decisions: Decisions = {
    fixed: {
      identity,
      topology: topologyOf(settings),
      workloadIdentity: workloadIdentity.state,
      version: state ? observed.versions.recorded : observed.versions.running.apiserver,
      served: state?.served ?? observed.trace !== undefined,
      known: [...encryption.known],
      etcd: etcd.state,
      monitoring: monitoring.state,
    },
    globalMonitoring: monitoring.material,
    access,
    certificates,
    apiServer,
    encryption: encryption.steps,
    subjects,
    gardenMinor,
  };
  return {
    tracks: [...Object.values(certificates.servers), encryption.steps, subjects],
    report: reportOf(...[certificates, encryption, workloadIdentity, etcd, access].map(({ report }) => report)),
    seedAuthorizerAt: (index) => admission && { host: ADMISSION_HOST, trust: stepAt(admission, index).serving.trust },
    stageAt: (index, inputs) => controlPlaneStageAt(context, decisions, index, inputs),
  };
}
