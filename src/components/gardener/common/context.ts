import { Findings } from "../../../imports/index.ts";
import type { Nodes } from "./zones.ts";

/**
 * What the modules `etcd` and `kube-apiserver` decide from. `Slice` is the part of the stored state that a module
 * reads.
 */
export interface ModuleContext<Settings, Live, Slice> {
  settings: Settings;
  live: Live;
  stored: Slice | undefined;
  /** The same slice, from the exports under `restoreFrom`. */
  restored: Slice | undefined;
  nodes: Nodes;
  allowDowngrade: boolean;
  now: Date;
  findings: Findings;
}

export interface RunMode {
  /** The run must first bring the garden up. A requested rotation waits until then. */
  repairing: boolean;
  /** The run replaces etcd's data with a snapshot. */
  restoring: boolean;
}
