import type { Exports, Imports } from "../../../../schemas/operating-system-manager/types.ts";
import type { Supplied } from "../../../imports/index.ts";
import type { KubeObject } from "../../../kube/index.ts";

export type Block = Imports["operatingSystemManager"];

export interface Settings extends Omit<Block, "crds"> {
  rotation: Imports["certificateRotation"];
  /** The cluster CA, if the imports hold it. */
  inlineCA: Supplied | undefined;
  inlineCredentials: Record<string, string> | undefined;
  clusterDNS: string;
  /** Without a trailing slash. */
  webhookURL: string;
  images: Exports["images"];
  version: string | undefined;
  crds: KubeObject[];
}
