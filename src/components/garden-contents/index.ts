import type { Imports } from "../../../schemas/garden-contents/types.ts";
import { GARDEN_NAMESPACE } from "../../gardener-api/index.ts";
import type { Component } from "../../operation/index.ts";
import { decide } from "./decide.ts";
import { deletion } from "./deletion.ts";
import { NAME } from "./names.ts";
import { WAVES } from "./objects/order.ts";
import { observe, type Observed } from "./observe/index.ts";
import { configure, type Settings } from "./settings.ts";
import type { State } from "./state.ts";
import { usersObjects } from "./taken-along.ts";

export type { Landscape } from "./settings.ts";

export const gardenContents: Component<Imports, Settings, Observed, State> = {
  name: NAME,
  block: "gardenContents",
  yields: true,
  withoutImages: true,
  stateCluster: "garden",
  clusters: { garden: { label: "garden", path: ["gardenCluster"] } },
  home: () => ({ name: NAME, namespace: GARDEN_NAMESPACE }),
  configure,
  waves: Object.keys(WAVES),
  observe,
  decide,
  deletion,
  usersObjects,
};
