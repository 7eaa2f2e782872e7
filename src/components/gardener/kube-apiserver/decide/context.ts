import type { ModuleContext } from "../../common/context.ts";
import type { LiveKubeApiServer } from "../observe/index.ts";
import type { KubeApiServerSettings } from "../settings/model.ts";
import type { KubeApiServerSlice } from "../state.ts";

export type KubeApiServerContext = ModuleContext<KubeApiServerSettings, LiveKubeApiServer, KubeApiServerSlice>;
