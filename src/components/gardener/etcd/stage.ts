// What etcd contributes to one stage of a run.
import type { Exports } from "../../../../schemas/gardener/types.ts";
import { digestOf, type ObjectRef } from "../../../kube/index.ts";
import { unlessEmpty, when } from "../../../manifests/index.ts";
import { inRuntime } from "../../../operation/index.ts";
import { chainStepsAt, storedChainsAt, type StoredChains } from "../common/chains.ts";
import { sharedWave, type NamedWave, type SharedWaveName } from "../common/waves.ts";
import { etcdAccessAt } from "./access.ts";
import { storedBackup } from "./backup/choice.ts";
import type { GardenKeys } from "./backup/keys.ts";
import { shipperWaves } from "./backup/shipper.ts";
import { cronJobsWave, storeClaim, testSnapshotWaves, upgradeSnapshotWaves } from "./backup/waves.ts";
import { jobContextOf, type EtcdDecision } from "./decide.ts";
import type { JobContext } from "./jobs/context.ts";
import { JOB_PRIORITY_CLASS } from "./jobs/priority.ts";
import { withoutGrowth } from "./members/next-action.ts";
import { bootstrapConfigMap, etcdSecrets, etcdServices, type EtcdMaterial } from "./members/objects.ts";
import { etcdPolicy } from "./members/policy.ts";
import { strandedMemberWaves } from "./members/stranded.ts";
import { recordedMembers, strandedMember } from "./members/view.ts";
import { goalOf, memberWave } from "./members/wave.ts";
import { membersWithoutNode } from "./members/zones.ts";
import { ETCD_HOST, ETCD_PORTS, type EtcdChainName } from "./names.ts";
import { finishWaves, type FinishWaveName } from "./restore/finish.ts";
import { restoringOn } from "./restore/record.ts";
import { restoreWaves, startWave, type RestoreWaveName } from "./restore/sequence.ts";
import type { EtcdSettings } from "./settings.ts";
import type { EtcdState } from "./state.ts";

export type EtcdWaveName =
  | SharedWaveName
  | RestoreWaveName
  | FinishWaveName
  | "etcd-policy"
  | "upgrade-snapshot"
  | "etcd"
  | "etcd-jobs"
  | "snapshot"
  | "shipper"
  | "stranded-member";
type EtcdWave = NamedWave<EtcdWaveName, EtcdState>;

/** What etcd needs to know of the other modules. */
export interface EtcdInputs {
  /** The id by which the backup store knows this installation. */
  owner: string;
  /** The Deployments that use etcd, directly or through the garden. A restore stops them. */
  clients: readonly ObjectRef[];
  clientImages: readonly string[];
  /** A client begins an upgrade that changes the data for good, so a snapshot is taken first. */
  clientUpgradeBegins: boolean;
  /** The kube-apiserver's encryption configuration. A new one needs a new snapshot. */
  encryption: string | undefined;
  isLastStage: boolean;
}

export interface EtcdStage {
  chains: StoredChains<EtcdChainName>;
  state: EtcdState;
  /** The backup agent's pods get keys of the other modules, which are decided after etcd's state. */
  waves(keys: GardenKeys): EtcdWave[];
  exports: Partial<Exports>;
}

function stateOf({ context, state, version, storeUnmarked, backupKeys }: EtcdDecision): EtcdState {
  const { replicas, backup } = context.settings.given;
  return {
    ...state,
    version: version.version,
    ran: version.ran,
    replicas,
    backup: storedBackup(backup),
    backupKeys: unlessEmpty(backupKeys),
    ...(storeUnmarked && { storeUnmarked }),
  };
}

function servicesWave(etcd: EtcdSettings): EtcdWave {
  const services = etcdServices(etcd).map((object) => inRuntime(object));
  const jobClass = when(etcd.pods.priorityClassName === undefined, inRuntime(JOB_PRIORITY_CLASS));
  return sharedWave("garden-services", [...jobClass, ...services, ...storeClaim(etcd)]);
}

/** The waves that bring the members up, with the data that they have or with a snapshot. */
function memberWaves(
  decision: EtcdDecision,
  material: EtcdMaterial,
  jobs: JobContext,
  inputs: EtcdInputs,
  isFirstStage: boolean,
): EtcdWave[] {
  const { settings, live } = decision.context;
  const secrets = etcdSecrets(material).map((object) => inRuntime(object));
  if (decision.restore) {
    const restore = { ...decision.restore, jobs, live, state: stateOf(decision) };
    return [...restoreWaves(restore, inputs), sharedWave("garden-keys", secrets), startWave(restore, material)];
  }
  const bootstrap = bootstrapConfigMap(recordedMembers(live.view), decision.state.founded ? "existing" : "new");
  // After a restore, the other members are added once Gardener runs.
  const goal = isFirstStage && restoringOn(live.bootstrap) ? withoutGrowth(goalOf(settings)) : goalOf(settings);
  const addsPods = decision.hasQuorum && recordedMembers(live.view).length < goal.replicas;
  const stranded = strandedMember(live.view)?.ordinal;
  const withoutNode = membersWithoutNode(settings, live, decision.context.nodes);
  return [
    sharedWave("garden-keys", [...secrets, inRuntime(bootstrap, { ownership: "created" })]),
    { ...memberWave(settings, material, live, { ...goal, stranded, withoutNode }), addsPods },
  ];
}

function wavesAt(decision: EtcdDecision, index: number, inputs: EtcdInputs, jobs: JobContext): EtcdWave[] {
  const { context, certificates, version, restore, state } = decision;
  const { settings, live } = context;
  const material = { version: version.version, maxSkew: decision.maxSkew, ...chainStepsAt(certificates, index) };
  const isFirstStage = index === 0;
  const upgradeBegins = isFirstStage && !restore && (version.minorUpgrade === "begins" || inputs.clientUpgradeBegins);
  return [
    {
      name: "etcd-policy",
      title: "NetworkPolicy of etcd",
      objects: when(live.managesPolicy, inRuntime(etcdPolicy(settings))),
    },
    servicesWave(settings),
    ...(upgradeBegins ? upgradeSnapshotWaves(jobs) : []),
    ...memberWaves(decision, material, jobs, inputs, isFirstStage),
    ...(isFirstStage
      ? finishWaves(jobs, live, restore ? [...state.restores, restore.request.id] : state.restores)
      : []),
    cronJobsWave(jobs),
    ...(inputs.isLastStage
      ? testSnapshotWaves(jobs, live, { encryption: inputs.encryption, isForced: restore !== undefined })
      : []),
    ...shipperWaves(jobs, live.backups, digestOf(etcdAccessAt(decision, index))),
    ...(inputs.isLastStage && !restore ? strandedMemberWaves(live.view) : []),
  ];
}

export function etcdStageAt(decision: EtcdDecision, index: number, inputs: EtcdInputs): EtcdStage {
  const { ca, crt, key } = etcdAccessAt(decision, index);
  return {
    chains: storedChainsAt(decision.certificates, index),
    state: stateOf(decision),
    waves: (keys) => wavesAt(decision, index, inputs, jobContextOf(decision, inputs.owner, keys)),
    exports: {
      etcdUrl: `${ETCD_HOST}:${ETCD_PORTS.client}`,
      etcdCaPem: ca,
      etcdClientTlsPem: crt,
      etcdClientTlsKeyPem: key,
    },
  };
}
