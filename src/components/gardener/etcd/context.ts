import type { ModuleContext } from "../common/context.ts";
import type { LiveEtcd } from "./observe.ts";
import type { EtcdSettings } from "./settings.ts";
import type { EtcdSlice } from "./state.ts";

export interface EtcdContext extends ModuleContext<EtcdSettings, LiveEtcd, EtcdSlice> {
  /**
   * Names a trace of an existing Gardener installation, if there is one. Its data may be in an etcd that is not ours.
   */
  predecessor: string | undefined;
}
