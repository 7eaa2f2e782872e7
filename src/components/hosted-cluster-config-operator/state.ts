import type { GeneratedSigners } from "../../credentials/index.ts";
import { installationOf, type Live } from "../../kube/index.ts";
import { NAME } from "./names.ts";

export interface State {
  /** The name of the HostedControlPlane that this installation serves. */
  hostedControlPlane: string;
  /** Absent while every signer has been someone else's. */
  generated?: GeneratedSigners;
}

/** Whether the object exists and this component did not make it. Such an object is never deleted. */
export function isFound(live: Live<object> | undefined): boolean {
  return live !== undefined && !installationOf(live)?.endsWith(`/${NAME}`);
}
