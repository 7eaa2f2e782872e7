import type { ObserveContext } from "../../../../operation/index.ts";
import type { EtcdSettings } from "../settings.ts";
import type { EtcdState } from "../state.ts";

export interface ActionContext {
  etcd: EtcdSettings;
  stored: EtcdState | undefined;
  /** From the exports under `restoreFrom`. */
  restored?: EtcdState;
  cluster: ObserveContext<unknown>;
}
