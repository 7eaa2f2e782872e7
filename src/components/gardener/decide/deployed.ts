// Joins Gardener's stages with those of an etcd and a virtual garden that Groundwork deploys below it.
import { servedTrust } from "../../../credentials/index.ts";
import { etcdUsesTls } from "../../../imports/index.ts";
import { when } from "../../../manifests/index.ts";
import { inRuntime, type Desired, type Plan, type Stage, type Wave } from "../../../operation/index.ts";
import { priorityClass } from "../objects/index.ts";
import type { EtcdState, GardenerState } from "../state/index.ts";
import { chooseBackup, type BackupChoice } from "../virtual-garden/backup/choice.ts";
import { jobContextOf } from "../virtual-garden/backup/context.ts";
import {
  hasUnexportedKeys,
  KEYS_NOT_EXPORTED,
  unexportedKeysCheck,
  withKeysOf,
} from "../virtual-garden/backup/exported-keys.ts";
import { storePrecheck } from "../virtual-garden/backup/precheck.ts";
import type { GardenContext } from "../virtual-garden/decide/context.ts";
import { checkParts } from "../virtual-garden/decide/data.ts";
import { decideGarden, type GardenDecision, type Repair } from "../virtual-garden/decide/index.ts";
import { lowerWaves } from "../virtual-garden/decide/lower-waves.ts";
import { gardenStepAt, settled, type GardenStep } from "../virtual-garden/decide/step.ts";
import { liveService, upperWaves } from "../virtual-garden/decide/upper-waves.ts";
import { gardenExports, readRestoredGarden } from "../virtual-garden/exports.ts";
import { at } from "../virtual-garden/names.ts";
import { balancerLosses } from "../virtual-garden/objects/exposure.ts";
import type { DecideContext } from "./context.ts";

type Untitled = Omit<Stage<GardenerState>, "title">;

export interface Deployed {
  context: GardenContext;
  decision: GardenDecision;
  /** What these pods need first, and Gardener's too. */
  shared: Desired[];
  /** For the first stage. */
  guards: Pick<Stage<GardenerState>, "precheck" | "losses">;
  /** For the plan: the check that follows the repair. */
  laterCheck: Stage<GardenerState>["precheck"];
}

const NO_BACKUP: BackupChoice = { backup: undefined, adopts: false, losses: [] };

function guardsOf(context: GardenContext, decision: GardenDecision, isolated: boolean): Deployed["guards"] {
  const jobContext = jobContextOf(context, decision);
  return {
    precheck: jobContext && storePrecheck(context, decision, jobContext, isolated),
    losses: [
      ...balancerLosses(context.settings.kubernetes, context.live.kubernetes?.service),
      ...context.choice.losses,
    ],
  };
}

/** A store of 0.2.0 is checked and marked once the garden is up, and its state is stored by then. */
function laterCheckOf(context: GardenContext, decision: GardenDecision, isolated: boolean): Deployed["laterCheck"] {
  if (!decision.storeUnmarked) return undefined;
  const later = { ...context, stored: context.stored ?? context.restored };
  return guardsOf(later, { ...decision, repair: undefined }, isolated).precheck;
}

/** Also refuses imports that add or drop one of those parts. */
export async function decideDeployed({
  settings,
  observed,
  restored: exported,
  now,
  findings,
}: DecideContext): Promise<Deployed | undefined> {
  const { imports, deployed, allowDowngrade } = settings;
  const restored = await readRestoredGarden(imports.restoreFrom, findings);
  findings.throwIfErrors();
  const predecessor = observed.trace ?? (imports.restoreFrom && "the import restoreFrom");
  const history = { stored: observed.state?.virtualGarden, restored, predecessor };
  checkParts({ ...history, settings: deployed ?? {} });
  if (!deployed || !observed.deployed) return undefined;
  const { state, deployed: live } = observed;
  const choice =
    deployed.etcd && live.etcd
      ? chooseBackup(deployed.etcd, { stored: history.stored?.etcd, restored: restored?.etcd, live: live.etcd })
      : NO_BACKUP;
  const etcd = deployed.etcd && { ...deployed.etcd, given: { ...deployed.etcd.given, backup: choice.backup } };
  if (etcd && !etcd.backupOff && !choice.backup) {
    const remedy = "Set it, or a lost volume loses the garden";
    findings.warn(at("etcd", "backup"), `has no default for a garden that exists without backups. ${remedy}`);
  }
  const pasted = exported && {
    encryption: { active: exported.encryption, retired: exported.retired },
    virtualGarden: restored,
  };
  const context = {
    ...history,
    settings: { ...deployed, imports, etcd },
    live,
    choice,
    exportedKeys: withKeysOf(pasted, history.stored?.exportedKeys),
    allowDowngrade,
    now,
    findings,
  };
  const decision = await decideGarden(context);
  const isAtRisk = choice.backup && state && hasUnexportedKeys(state, context.exportedKeys);
  const isolated = observed.policies.length > 0;
  const ownClass = when(imports.virtualGarden.priorityClassName === undefined, inRuntime(priorityClass()));
  return {
    context,
    decision: { ...decision, checks: [...decision.checks, ...when(isAtRisk, unexportedKeysCheck())] },
    shared: [...ownClass, ...observed.policies],
    guards: guardsOf(context, decision, isolated),
    laterCheck: laterCheckOf(context, decision, isolated),
  };
}

export function stepOfGarden(
  { context, decision }: Deployed,
  index: number,
  from: { etcd: EtcdState; admissionTrust: string | undefined },
): GardenStep {
  const { url, ...pair } = from.etcd;
  const etcd = context.settings.etcd ? undefined : { url, ...(etcdUsesTls(url) && pair) };
  return gardenStepAt(context, decision, index, { ...from, etcd });
}

function wavesBelow({ context, decision, shared }: Deployed, step: GardenStep, state: GardenerState): Wave[] {
  return lowerWaves(context, decision, step, { shared, within: (virtualGarden) => ({ ...state, virtualGarden }) });
}

/** Gardener's stage with the garden's waves around its own. */
export function onGarden(stage: Untitled, deployed: Deployed, step: GardenStep, isLast: boolean): Untitled {
  const { context, decision } = deployed;
  const below = wavesBelow(deployed, step, stage.state);
  if (step.index > 0 && decision.kubernetes?.signing[step.index]?.phase === "switch") {
    return {
      ...stage,
      waves: below,
      preliminary: "Gardener's programs have yet to get tokens of the new service-account key.",
    };
  }
  const within = (virtualGarden: GardenerState["virtualGarden"]): GardenerState => ({ ...stage.state, virtualGarden });
  const isAtRisk = context.choice.backup && hasUnexportedKeys(stage.state, context.exportedKeys);
  const exportedKeys = (exported: boolean) => withKeysOf(exported ? stage.state : undefined, context.exportedKeys);
  return {
    ...stage,
    ...(step.index === 0 && (decision.repair ? { precheck: deployed.laterCheck } : deployed.guards)),
    unexported: isAtRisk ? KEYS_NOT_EXPORTED : undefined,
    waves: [...below, ...stage.waves, ...upperWaves(context, decision, step, { within, isLast })],
    awaitsExport: stage.awaitsExport || step.state.kubernetes?.encryption.change?.exported === false,
    finalState: (exported, saved) => ({
      ...(stage.finalState?.(exported, saved) ?? saved),
      virtualGarden: { ...settled(saved.virtualGarden ?? step.state, exported), exportedKeys: exportedKeys(exported) },
    }),
    exports: (live) => ({
      ...stage.exports(live),
      ...gardenExports(context.settings, step, { service: liveService(live), sni: context.live.sni }),
    }),
  };
}

/** Brings etcd and the garden up, and stores nothing else but `state`. Gardener's own part is decided afterwards. */
export function repairStage(
  deployed: Deployed,
  repair: Repair,
  state: GardenerState,
  etcd: EtcdState,
): Stage<GardenerState> {
  const admission = state.installed?.certificates.servers["admission-controller"];
  const step = stepOfGarden(deployed, 0, { etcd, admissionTrust: admission && servedTrust(admission) });
  return {
    ...deployed.guards,
    title: repair.title,
    preliminary: repair.reason,
    state: { ...state, virtualGarden: step.state },
    waves: wavesBelow(deployed, step, state).slice(0, repair.onlyServices ? 1 : undefined),
    release: deployed.context.live.named,
    exports: () => {
      throw new Error("there are no exports before the garden has been read");
    },
  };
}

/** For an installation whose garden cannot be read. */
export function repairPlan(
  context: DecideContext,
  deployed: Deployed,
  stage: Stage<GardenerState>,
): Plan<GardenerState> {
  const { credentials, keyChanges } = deployed.decision.report;
  context.findings.warn(
    [],
    `${stage.preliminary}, so Gardener's own objects are compared only after this step: ${stage.title}.`,
  );
  return { stages: [stage], credentials, keyChanges, checks: deployed.decision.checks };
}
