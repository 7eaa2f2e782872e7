import { givenHost, exportedServer } from "./virtual-garden/objects/exposure.ts";
import type { Settings } from "./settings/index.ts";

/** What the later parts of a landscape take from the control plane's imports. */
export interface Provided {
  version: string;
  /** The garden's address for pods outside the runtime cluster, if the imports give one. */
  outsideServer: string | undefined;
  domains: { role: string; secretName: string; domain: string; provider: string; zone?: string }[];
}

export function providedBy({ version, deployed, domains }: Settings): Provided {
  const kubernetes = deployed?.kubernetes;
  const isNamed =
    kubernetes &&
    givenHost(kubernetes) !== undefined &&
    (kubernetes.given.service.type !== "NodePort" || kubernetes.address?.port !== undefined);
  return {
    version: version.text,
    outsideServer: isNamed ? exportedServer(kubernetes, undefined).url : undefined,
    domains,
  };
}
