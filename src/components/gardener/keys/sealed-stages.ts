// Adds sealing to the stages of a run: the sealed exports, and their copy in the backup store.
import type { Exports } from "../../../../schemas/gardener/types.ts";
import { mapSteps } from "../../../credentials/index.ts";
import { inRuntime, type LiveObjects, type Stage } from "../../../operation/index.ts";
import { savingWholeState, type NamedWave } from "../common/waves.ts";
import type { DeployedGarden } from "../deployed-garden.ts";
import { inOrder, type WaveName } from "../order.ts";
import type { GardenerState, SealingState, StoreCopy } from "../state.ts";
import { heldByExports } from "./held-keys.ts";
import { sealedExports } from "./seal.ts";
import { sealerFor, type Sealer } from "./sealed-secret.ts";
import { copyTask, isCovered, usesNewKey, wantedCopy } from "./store-copy.ts";

type GardenerStage = Stage<GardenerState>;
type GardenerWave = NamedWave<WaveName, GardenerState>;

interface Sealing {
  recipients: string[];
  sealer: Sealer;
  garden: DeployedGarden | undefined;
}

/** Only addresses in the exports depend on live objects, and no key does. */
const NOTHING_LIVE: LiveObjects = { get: () => undefined, changes: [], preview: true };

/** The garden's part is sealed as the finished stage leaves it. The next run then has the same text to seal. */
function settledExports(stage: GardenerStage, live: LiveObjects): Exports {
  const garden = stage.finalState?.(false, stage.state).virtualGarden;
  const virtualGardenKeys = garden && { ...garden, exportedKeys: undefined };
  return { ...stage.exports(live), virtualGardenKeys } as Exports;
}

/** Keeps `sealing` in every state that the stage stores before it ends. */
function storing(stage: GardenerStage, sealing: SealingState): GardenerStage & { waves: GardenerWave[] } {
  const withSealing = (state: GardenerState): GardenerState => ({ ...state, sealing });
  return {
    ...stage,
    state: withSealing(stage.state),
    waves: savingWholeState(stage.waves as GardenerWave[], withSealing),
  };
}

/** `arrived` is the copy that the store has before this stage. The result has the copy that it has afterwards. */
function sealedStage(
  plain: GardenerStage,
  { recipients, sealer, garden }: Sealing,
  { arrived, isFirst }: { arrived: StoreCopy | undefined; isFirst: boolean },
): { stage: GardenerStage; arrived: StoreCopy | undefined } {
  // Such a stage has no exports, and brings no key that the stage before it did not have.
  if (plain.preliminary !== undefined) return { stage: storing(plain, { recipients, copy: arrived }), arrived };

  const sealed = (live: LiveObjects) => sealer(settledExports(plain, live), live);
  const copy = wantedCopy(plain.state, heldByExports(settledExports(plain, NOTHING_LIVE)), recipients);
  // Even if this run fails, a backup may store the text for other recipients. The earlier copy is then not the newest.
  const stage = storing(plain, { recipients, copy: arrived?.destination === copy?.destination ? arrived : undefined });
  const isDue = copy !== undefined && !isCovered(copy, arrived);
  // In a first stage, new keys are only stored or trusted. So the copy comes after all repairs, and a store that is
  // down holds none of them up.
  const comesFirst = isDue && (!isFirst || usesNewKey(plain.state));
  const wave: GardenerWave = {
    name: comesFirst ? "sealed-exports-first" : "sealed-exports",
    title: "Sealed exports",
    objects: async (live) => [inRuntime((await sealed(live)).secret)],
    task: isDue ? copyTask(garden, async ({ live }) => (await sealed(live)).text) : undefined,
  };
  // A stage ends only once its copy has arrived, so its keys then count as exported.
  const counts = copy !== undefined;
  return {
    arrived: copy,
    stage: {
      ...stage,
      waves: inOrder([...stage.waves, wave]),
      sealExports: async (exports, live) => sealedExports(exports as Exports, (await sealed(live)).part),
      finalState: (exported, saved) => ({
        ...(plain.finalState?.(exported || counts, saved) ?? saved),
        sealing: { recipients, copy },
      }),
      ...(counts && { awaitsExport: false, unexported: undefined }),
    },
  };
}

/** Returns the stages unchanged if there are no recipients. */
export function withSealing(
  stages: [GardenerStage, ...GardenerStage[]],
  { recipients, stored, garden }: Omit<Sealing, "sealer"> & { stored: SealingState | undefined },
): [GardenerStage, ...GardenerStage[]] {
  if (recipients.length === 0) return stages;
  const sealing = { recipients, garden, sealer: sealerFor(recipients) };
  let arrived = stored?.copy;
  return mapSteps(stages, (plain, index) => {
    const sealed = sealedStage(plain, sealing, { arrived, isFirst: index === 0 });
    arrived = sealed.arrived;
    return sealed.stage;
  });
}
