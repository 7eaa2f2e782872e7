// The admission components of extensions. It runs only as a part of a landscape. Its state is in the garden, so that a
// restore brings back the state together with the webhooks.
import type { Imports } from "../../../schemas/admission/types.ts";
import type { Component } from "../../operation/index.ts";
import { decide } from "./decide.ts";
import { deletion } from "./deletion.ts";
import { NAME, NAMESPACE, WAVES } from "./names.ts";
import { observe, type Observed } from "./observe/index.ts";
import { configure, warnAboutUnusedFiles, type Settings } from "./settings.ts";
import type { State } from "./state.ts";

export { admissionDiagnosis } from "./diagnosis.ts";
export type { Landscape, Settings } from "./settings.ts";

export const admission: Component<Imports, Settings, Observed, State> = {
  name: NAME,
  block: "gardenContents",
  withoutImages: true,
  withoutExports: true,
  stateCluster: "garden",
  clusters: {
    garden: { label: "garden", path: ["gardenCluster"] },
    runtime: { label: "runtime cluster", path: ["runtimeCluster"], shared: true, mark: "host" },
  },
  home: () => ({ name: NAME, namespace: NAMESPACE }),
  configure,
  validate: async (settings, findings) => warnAboutUnusedFiles(settings, findings),
  waves: Object.keys(WAVES),
  observe,
  decide,
  deletion,
};
