import minorOf from "semver/functions/minor.js";
import { reportOf } from "../../../credentials/index.ts";
import type { Findings } from "../../../imports/index.ts";
import { checkClient, type Plan } from "../../../operation/index.ts";
import { ROLES } from "../names.ts";
import { deployedRoles } from "../objects/index.ts";
import type { Observed } from "../observe/index.ts";
import { topologyOf } from "../observe/installation.ts";
import { configurationPath, PROGRAM_FIELDS, type Settings } from "../settings/index.ts";
import type { GardenerState } from "../state/index.ts";
import { decideAccess, decideSubjects } from "./credentials/access.ts";
import { decideCertificates } from "./credentials/certificates.ts";
import { withConfinement } from "./confinement.ts";
import type { DecideContext } from "./context.ts";
import { tokenSuffix } from "../virtual-garden/names.ts";
import { decideDeployed, repairPlan, repairStage } from "./deployed.ts";
import { decideEncryption } from "./credentials/encryption.ts";
import { agreedIdentity, newIdentity } from "./credentials/identity.ts";
import { decideEtcd, decideMonitoring } from "./credentials/keys.ts";
import { decideWorkloadIdentity } from "./credentials/workload-identity.ts";
import { checkLoosened } from "./loosened.ts";
import { readRestored } from "./credentials/restore.ts";
import { stagesOf } from "./stages.ts";
import { checkKubernetes, checkRuntimeKubernetes, checkUpgrade } from "./upgrade.ts";

function checkClusters({ settings, observed, findings }: DecideContext, gardenMinor: number): void {
  const { imports, version, programs } = settings;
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
  const { candidateDeterminationStrategy: strategy } =
    imports.gardenerScheduler.componentConfiguration.config.schedulers.shoot;
  if (observed.schedulingStrategy && observed.schedulingStrategy !== strategy) {
    const path = configurationPath("scheduler", "config", "schedulers", "shoot", "candidateDeterminationStrategy");
    findings.warn(
      path,
      `is ${strategy}, and the running scheduler's is ${observed.schedulingStrategy}; set it to keep that`,
    );
  }
  for (const role of observed.vpaServed ? [] : ROLES.filter((one) => programs[one].deployment.vpa)) {
    const path = [PROGRAM_FIELDS[role].block, "deploymentConfiguration", "vpa"];
    findings.warn(path, "has no effect until the runtime cluster has the VerticalPodAutoscaler CRD");
  }
}

export async function decide(
  imported: Settings,
  observed: Observed,
  { now, findings }: { now: Date; findings: Findings },
): Promise<Plan<GardenerState>> {
  const { state, record } = observed;
  const settings = withConfinement(imported, observed, findings);
  const restored = readRestored(settings, findings);
  findings.throwIfErrors();
  const known = new Set([...(state?.known ?? []), ...(record?.known ?? [])]);
  const context: DecideContext = { settings, observed, restored, now, findings, known };
  const identity = agreedIdentity(settings, observed, restored?.identity) ?? newIdentity();
  const deployed = await decideDeployed(context);
  const { kubernetes, repair, report: below = {}, checks } = deployed?.decision ?? {};
  const gardenMinor = observed.gardenMinor ?? minorOf(kubernetes?.version.version ?? "");
  checkClusters(context, gardenMinor);
  const etcd = decideEtcd(context);
  if (deployed && repair && state?.installed) {
    const plan = repairPlan(context, deployed, repairStage(deployed, repair, state, etcd.state));
    return { ...plan, losses: [...(plan.losses ?? []), ...etcd.losses] };
  }
  checkLoosened(context);

  // Checked here, beside the other certificates, so that the faults of all are reported together.
  checkClient(observed.certificates.etcd, { findings, now });
  const certificates = await decideCertificates(context);
  findings.throwIfErrors();
  const apiServer = certificates.servers.apiserver;
  if (!apiServer) throw new Error("the API server's certificate was neither decided nor reported as faulty");
  const encryption = decideEncryption({ ...context, known: certificates.known });
  const workloadIdentity = await decideWorkloadIdentity(context);
  const monitoring = decideMonitoring(context);
  const roles = deployedRoles({ admissionController: observed.admissionEnabled });
  const served = state?.served ?? observed.trace !== undefined;
  const version = state ? observed.versions.recorded : observed.versions.running.apiserver;
  const fixed = {
    identity,
    topology: topologyOf(settings),
    workloadIdentity: workloadIdentity.state,
    version,
    served,
    known: [...encryption.known],
    etcd: etcd.state,
    monitoring: monitoring.state,
  };

  const access = decideAccess(context, roles, kubernetes && tokenSuffix(kubernetes.signing[0].signer));
  const subjects = decideSubjects(context, roles);
  const decided = [certificates, encryption, workloadIdentity, etcd, access];
  const { credentials, keyChanges, pending } = reportOf(below, ...decided.map(({ report }) => report));
  const [first, ...later] = stagesOf(context, {
    fixed,
    globalMonitoring: monitoring.material,
    access,
    certificates,
    apiServer,
    encryption: encryption.steps,
    subjects,
    pending,
    gardenMinor,
    deployed,
  });
  const whole = {
    ...first,
    claim: observed.leftovers,
    release: [...observed.secrets, ...(observed.deployed?.named ?? [])],
  };
  return {
    stages:
      deployed && repair
        ? [
            { ...repairStage(deployed, repair, first.state, etcd.state), exports: first.exports },
            { ...whole, title: "Deploy Gardener" },
          ]
        : [whole, ...later],
    checks,
    losses: etcd.losses,
    version: { desired: settings.version.text, live: observed.versions.running.apiserver },
    credentials,
    keyChanges,
    neverSettles: settings.imports.certificateRotation.rotate
      ? "certificateRotation.rotate would rotate again on every change. With watch, use certificateRotation.id."
      : undefined,
  };
}
