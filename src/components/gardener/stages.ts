// Joins the modules' parts of each stage. Each module's outputs become the inputs of the modules that depend on it.
import { mapSteps, stageTitles } from "../../credentials/index.ts";
import { when } from "../../manifests/index.ts";
import type { Stage } from "../../operation/index.ts";
import { savingWholeState, type NamedWave } from "./common/waves.ts";
import {
  externalEtcdAccess,
  prerequisitesWave,
  programRef,
  ROLES,
  storedSeedAuthorizer,
  type ControlPlaneDecision,
  type ControlPlaneState,
  type DecideContext,
  type EtcdConnection,
} from "./control-plane/index.ts";
import type { DeployedGarden, Repair } from "./deployed-garden.ts";
import {
  etcdAccessAt,
  etcdStageAt,
  finalEtcdState,
  ownerIdOf,
  storeCheckAfterRepair,
  storeCheckTask,
  type EtcdAccess,
  type EtcdStage,
  type EtcdState,
} from "./etcd/index.ts";
import { encryptionKeysOf } from "./keys/encryption-keys.ts";
import { hasUnexportedKeys, KEYS_NOT_EXPORTED, withKeysOf } from "./keys/exported-keys.ts";
import {
  API_SERVER_DEPLOYMENT,
  CONTROLLER_MANAGER_DEPLOYMENT,
  finalKubeApiServerState,
  kubeApiServerStageAt,
  type KubeApiServerStage,
  type KubeApiServerState,
  type SeedAuthorizer,
} from "./kube-apiserver/index.ts";
import { GARDEN_WAVES, inOrder, type WaveName } from "./order.ts";
import { joinState, type GardenerState, type GardenState } from "./state.ts";

type GardenerStage = Stage<GardenerState>;
type GardenerWave = NamedWave<WaveName, GardenerState>;

/** What is decided before the control plane's own keys. A repair needs nothing else. */
export interface BaseDecisions {
  context: DecideContext;
  garden: DeployedGarden | undefined;
  etcdConnection: EtcdConnection;
}

/** The part of etcd and the kube-apiserver in one stage. */
interface GardenStage {
  state: GardenState;
  etcdAccess: EtcdAccess;
  etcd: EtcdStage | undefined;
  kubeApiServer: KubeApiServerStage | undefined;
}

function gardenStageAt(
  garden: DeployedGarden,
  index: number,
  {
    etcdConnection,
    seedAuthorizer,
    isLastStage,
  }: { etcdConnection: EtcdConnection; seedAuthorizer: SeedAuthorizer | undefined; isLastStage: boolean },
): GardenStage {
  const etcdAccess = garden.etcd ? etcdAccessAt(garden.etcd, index) : externalEtcdAccess(etcdConnection);
  const kubeApiServer =
    garden.kubeApiServer && kubeApiServerStageAt(garden.kubeApiServer, index, { etcd: etcdAccess, seedAuthorizer });
  const etcd =
    garden.etcd &&
    etcdStageAt(garden.etcd, index, {
      owner: ownerIdOf(garden),
      clients: [...ROLES.map(programRef), ...when(kubeApiServer, CONTROLLER_MANAGER_DEPLOYMENT, API_SERVER_DEPLOYMENT)],
      clientImages: garden.clientImages,
      clientUpgradeBegins: garden.kubeApiServer?.version.minorUpgrade === "begins",
      encryption: kubeApiServer?.state.encryption.active,
      isLastStage,
    });
  const state = {
    chains: { ...kubeApiServer?.chains, ...etcd?.chains },
    known: garden.known,
    exportedKeys: garden.exportedKeys,
    etcd: etcd?.state,
    kubernetes: kubeApiServer?.state,
  };
  return { state, etcdAccess, etcd, kubeApiServer };
}

/** `whole` is the state that the stage stores. */
function gardenWaves(
  context: DecideContext,
  { state, etcd, kubeApiServer }: GardenStage,
  whole: GardenerState,
): GardenerWave[] {
  const withSlice = (slice: Partial<GardenState>): GardenerState => ({
    ...whole,
    virtualGarden: { ...state, ...slice },
  });
  const pasted = context.restored && {
    encryption: { active: context.restored.encryption, retired: context.restored.retired },
  };
  const keys = { encryptionKeys: encryptionKeysOf(withSlice({}), pasted) };
  return [
    prerequisitesWave(context),
    ...savingWholeState(etcd?.waves(keys) ?? [], (slice: EtcdState) => withSlice({ etcd: slice })),
    ...savingWholeState(kubeApiServer?.waves ?? [], (slice: KubeApiServerState) => withSlice({ kubernetes: slice })),
  ];
}

function finalGardenState({ etcd, kubernetes, ...rest }: GardenState, exported: boolean): GardenState {
  return {
    ...rest,
    etcd: etcd && finalEtcdState(etcd),
    kubernetes: kubernetes && finalKubeApiServerState(kubernetes, exported),
  };
}

/** What must pass before the first write of a run. */
function firstChecks(garden: DeployedGarden): Pick<GardenerStage, "precheck" | "losses"> {
  return {
    precheck: garden.etcd && storeCheckTask(garden.etcd, ownerIdOf(garden)),
    losses: garden.losses,
  };
}

/**
 * Brings etcd and the garden up. The control plane's slice of `state` is stored as it is, and is decided afterwards.
 */
export function repairStage(
  { context, etcdConnection }: BaseDecisions,
  garden: DeployedGarden,
  repair: Repair,
  state: GardenerState,
): GardenerStage {
  const stage = gardenStageAt(garden, 0, {
    etcdConnection,
    seedAuthorizer: storedSeedAuthorizer(state),
    isLastStage: false,
  });
  // A restore makes the retired keys readable again. That is stored when it begins, and not if its trial fails.
  const before = garden.etcd?.restore && garden.kubeApiServer?.context.stored?.kubernetes;
  return {
    ...firstChecks(garden),
    title: repair.title,
    preliminary: repair.reason,
    state: { ...state, virtualGarden: { ...stage.state, kubernetes: before ?? stage.state.kubernetes } },
    waves: inOrder(gardenWaves(context, stage, state), repair.waves),
    release: garden.referenced,
    exports: () => {
      throw new Error("there are no exports before the garden has been read");
    },
  };
}

function stageAt(
  { context, garden, etcdConnection }: BaseDecisions,
  controlPlane: ControlPlaneDecision,
  furtherWaves: readonly GardenerWave[],
  { index, isLastStage }: { index: number; isLastStage: boolean },
): Omit<GardenerStage, "title"> {
  if (!garden) {
    const stage = controlPlane.stageAt(index, { etcd: externalEtcdAccess(etcdConnection), garden: undefined });
    return { ...stage, waves: inOrder([...furtherWaves, ...stage.waves]) };
  }

  const below = gardenStageAt(garden, index, {
    etcdConnection,
    seedAuthorizer: controlPlane.seedAuthorizerAt(index),
    isLastStage,
  });
  const above = controlPlane.stageAt(index, { etcd: below.etcdAccess, garden: below.kubeApiServer?.access });
  const state = joinState(above.state, below.state);
  const waves = [
    ...gardenWaves(context, below, state),
    ...furtherWaves,
    ...savingWholeState(above.waves, (slice: ControlPlaneState) => joinState(slice, below.state)),
  ];
  if (below.kubeApiServer?.switchesTokenKey) {
    return {
      ...above,
      state,
      waves: inOrder(waves, GARDEN_WAVES),
      finalState: (exported, saved) => joinState(above.finalState(exported, saved), below.state),
      preliminary: "Gardener's programs do not have tokens of the new service-account key yet.",
    };
  }

  const checks = garden.repair
    ? { precheck: garden.etcd && storeCheckAfterRepair(garden.etcd, ownerIdOf(garden)) }
    : firstChecks(garden);
  return {
    ...(index === 0 && checks),
    state,
    waves: inOrder(waves),
    awaitsExport: above.awaitsExport || below.kubeApiServer?.awaitsExport === true,
    unexported: garden.hasBackups && hasUnexportedKeys(state, garden.exportedKeys) ? KEYS_NOT_EXPORTED : undefined,
    exports: (live) => ({
      ...above.exports(),
      ...below.kubeApiServer?.exports(live),
      ...below.etcd?.exports,
      virtualGardenKeys: JSON.parse(JSON.stringify({ ...below.state, exportedKeys: undefined })) as object,
    }),
    finalState: (exported, saved) =>
      joinState(above.finalState(exported, saved), {
        ...finalGardenState(saved.virtualGarden ?? below.state, exported),
        exportedKeys: withKeysOf(exported ? state : undefined, garden.exportedKeys),
      }),
  };
}

/** One stage for each step of the longest rotation. The rotations of all modules take their steps side by side. */
export function stagesOf(
  base: BaseDecisions,
  controlPlane: ControlPlaneDecision,
  furtherWaves: readonly GardenerWave[],
): [GardenerStage, ...GardenerStage[]] {
  const titles = stageTitles([...controlPlane.tracks, ...(base.garden?.tracks ?? [])]);
  return mapSteps(titles, (title, index) => ({
    title,
    ...stageAt(base, controlPlane, furtherWaves, { index, isLastStage: index === titles.length - 1 }),
  }));
}
