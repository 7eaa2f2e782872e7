import type { GeneratedSigners } from "../../credentials/index.ts";
import { installationOf, type Live } from "../../kube/index.ts";
import { NAME } from "./names.ts";

export interface State {
  /** The name of the HostedControlPlane that this installation serves. */
  hostedControlPlane: string;
  /** Absent if the user has supplied every signer so far. */
  generated?: GeneratedSigners;
}

/** Whether the object exists and this component did not make it. Such an object is never deleted. */
export function isForeign(live: Live<object> | undefined): boolean {
  return live !== undefined && !installationOf(live)?.endsWith(`/${NAME}`);
}
