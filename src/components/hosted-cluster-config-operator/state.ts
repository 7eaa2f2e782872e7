import { installationOf } from "../../kube/marks.ts";
import type { Live } from "../../kube/objects.ts";
import type { Pair } from "../../pki/index.ts";
import { NAME } from "./names.ts";

export interface State {
  /** The name of the HostedControlPlane that this installation serves. */
  hostedControlPlane: string;
  /** Absent while every signer has been someone else's. */
  generated?: GeneratedSigners;
}

export interface GeneratedSigners {
  /** Also here, and not only in its Secret: a replacement for a lost one would not be trusted. */
  signer: Pair;
  /** Goes on signing until the hosted API server trusts `signer`. */
  previous?: Pair;
  /** Of every signer that we have made. */
  fingerprints: string[];
}

/** Whether the object exists and this component did not make it. Such an object is never deleted. */
export function isFound(live: Live<object> | undefined): boolean {
  return live !== undefined && !installationOf(live)?.endsWith(`/${NAME}`);
}
