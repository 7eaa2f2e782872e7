import minorOf from "semver/functions/minor.js";
import { mapSteps, reportOf } from "../../credentials/index.ts";
import { Findings } from "../../imports/index.ts";
import type { Plan } from "../../operation/index.ts";
import { checkClusters, controlPlaneContext, decideControlPlane, decideEtcdConnection } from "./control-plane/index.ts";
import { decideDeployedGarden, type DeployedGarden, type Repair } from "./deployed-garden.ts";
import { clusterCopyLosses } from "./keys/cluster-copy.ts";
import { recipientChanges, recipientsOf, refuseUnusedIdentity, sealingLosses } from "./keys/recipients.ts";
import { withSealing } from "./keys/sealed-stages.ts";
import { adoptionWaves, warnOfLiftedLimits, warnOfSchedulingChange } from "./migration/index.ts";
import type { Observed } from "./observe.ts";
import type { Settings } from "./settings.ts";
import { repairStage, stagesOf, type BaseDecisions } from "./stages.ts";
import type { GardenerState } from "./state.ts";

/** For an installation whose garden cannot be read. The run decides again after this stage. */
export function repairPlan(
  base: BaseDecisions,
  garden: DeployedGarden,
  repair: Repair,
  state: GardenerState,
): Plan<GardenerState> {
  const { credentials, keyChanges } = garden.report;
  base.context.findings.warn(
    [],
    `${repair.reason}, so Gardener's own objects are compared only after this step: ${repair.title}.`,
  );
  return { stages: [repairStage(base, garden, repair, state)], credentials, keyChanges, checks: garden.checks };
}

export async function decide(
  settings: Settings,
  observed: Observed,
  at: { now: Date; findings: Findings },
): Promise<Plan<GardenerState>> {
  const { state, former, sealedCopy, controlPlane: live } = observed;
  refuseUnusedIdentity(settings, state);
  const context = controlPlaneContext(settings, live, at);
  const garden = await decideDeployedGarden(settings, observed, context);
  const gardenMinor = live.gardenMinor ?? minorOf(garden?.kubeApiServer?.version.version ?? "");
  checkClusters(context, gardenMinor);
  warnOfSchedulingChange(context, former);
  const etcd = decideEtcdConnection(context);
  const base = { context, garden, etcdConnection: etcd.state };
  const losses = [...etcd.losses, ...sealingLosses(settings, state, sealedCopy)];
  if (garden?.repair && state?.installed) return { ...repairPlan(base, garden, garden.repair, state), losses };

  warnOfLiftedLimits(context);
  const controlPlane = await decideControlPlane(context, {
    gardenMinor,
    etcd,
    tokenSigner: garden?.kubeApiServer?.signing[0].signer,
    adoptedSubjects: former.subjects,
  });
  const { credentials, keyChanges, pending } = reportOf(garden?.report ?? {}, controlPlane.report);
  const stages = withSealing(stagesOf(base, controlPlane, adoptionWaves(settings, former)), {
    recipients: recipientsOf(settings),
    stored: state?.sealing,
    garden,
  });
  const states = stages.map((stage) => stage.state);
  const [plain, ...later] = mapSteps(stages, (stage) => ({ ...stage, pending }));
  const first = {
    ...plain,
    claim: [...former.leftovers, ...live.unwantedRbac],
    release: [...live.secrets, ...(garden?.referenced ?? [])],
  };
  return {
    // Before the first installation, the repair stores the new keys, and `plan` shows the control plane as a forecast.
    stages: garden?.repair
      ? [
          { ...repairStage(base, garden, garden.repair, first.state), exports: first.exports },
          { ...first, title: "Deploy Gardener" },
        ]
      : [first, ...later],
    checks: garden?.checks,
    toldOnce: garden?.kubeApiServer?.toldOnce,
    losses: [...losses, ...clusterCopyLosses(sealedCopy, { settings, stored: state, states })],
    version: { desired: settings.version.text, live: live.versions.running.apiserver },
    credentials,
    keyChanges: [...keyChanges, ...recipientChanges(settings, state)],
    neverSettles: settings.imports.certificateRotation.rotate
      ? "certificateRotation.rotate would rotate again on every change. With watch, use certificateRotation.id."
      : undefined,
  };
}
