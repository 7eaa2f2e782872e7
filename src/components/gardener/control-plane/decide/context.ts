import type { Findings } from "../../../../imports/index.ts";
import type { ControlPlaneSettings } from "../model.ts";
import type { LiveControlPlane } from "../observe/index.ts";
import type { Restored } from "./credentials/restore.ts";

/** What every decision of the control plane starts from. */
export interface DecideContext {
  settings: ControlPlaneSettings;
  observed: LiveControlPlane;
  /** The exports under `restoreFrom`. */
  restored: Restored | undefined;
  identity: string;
  now: Date;
  findings: Findings;
  /** Short fingerprints of the certificates and encryption configurations that Groundwork made or adopted. */
  known: ReadonlySet<string>;
}
