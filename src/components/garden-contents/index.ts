import type { Imports } from "../../../schemas/garden-contents/types.ts";
import type { Component } from "../../operation/index.ts";
import { decide } from "./decide.ts";
import { deletion } from "./deletion.ts";
import { NAME } from "./names.ts";
import { observe, type Observed } from "./observe/index.ts";
import { configure, type Settings } from "./settings.ts";

export const gardenContents: Component<Imports, Settings, Observed, object> = {
  name: NAME,
  block: "gardenContents",
  yields: true,
  withoutImages: true,
  clusters: { runtime: { label: "garden", path: ["gardenCluster"], releasedAs: "garden" } },
  home: () => ({ name: NAME, namespace: "garden" }),
  configure,
  observe,
  decide,
  deletion,
};
