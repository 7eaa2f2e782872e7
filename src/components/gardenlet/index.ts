import type { Imports } from "../../../schemas/gardenlet/types.ts";
import { readClusterUid, type Component } from "../../operation/index.ts";
import { decide } from "./decide/index.ts";
import { deletion } from "./deletion.ts";
import { exportsOwner } from "./exports.ts";
import { NAME, NAMESPACE } from "./names.ts";
import { observe, type Observed } from "./observe/index.ts";
import { configure, type Settings } from "./settings/index.ts";
import { starter } from "./starter.ts";
import type { GardenletState } from "./state.ts";

export { seedsDiagnosis } from "./diagnosis/index.ts";
export { LANDSCAPE_LABEL, SEED_LABEL } from "./names.ts";
export type { Landscape, Settings } from "./settings/index.ts";

export const gardenlet: Component<Imports, Settings, Observed, GardenletState> = {
  name: NAME,
  block: "componentConfiguration",
  alsoBy: "seedCluster",
  yields: true,
  stateCluster: "seed",
  clusters: {
    seed: { label: "seed cluster", path: ["seedCluster"] },
    garden: { label: "garden", path: ["gardenCluster"], shared: true },
  },
  starter,
  home: () => ({ name: NAME, namespace: NAMESPACE }),
  identity: {
    of: ({ seed }) => seed,
    confirmsReplacement: true,
    isSameCluster: async (name, { state, cluster }) =>
      state?.gardenUid !== undefined && state.gardenUid === (await readClusterUid(cluster(name))),
  },
  exportsOwner,
  configure,
  waves: ["garden-credentials", "prerequisites", "gardenlet"],
  observe,
  decide,
  deletion,
};
