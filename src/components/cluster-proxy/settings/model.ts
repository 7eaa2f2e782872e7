import type { Imports } from "../../../../schemas/cluster-proxy/types.ts";

export type Block = Imports["clusterProxy"];
type AgentBlock = NonNullable<Block["agent"]>;

/** What both the imports and a ManagedProxyConfiguration can say, spelled as in the imports and still unchecked. */
export interface Declared extends Pick<Block, "namespace" | "entrypoint" | "additionalSANs" | "secretNames"> {
  server: Omit<Block["server"], "imagePullSecrets"> & { image: string };
  agent: Pick<AgentBlock, "replicas" | "additionalArgs" | "imagePullSecrets"> & { image: string };
  userServer?: Block["userServer"];
}

export type Entrypoint = { port: number } & (
  | { type: "PortForward" }
  | { type: "Hostname"; hostname: string }
  | { type: "LoadBalancerService"; name: string; annotations: Record<string, string> }
);

/** The same, checked. */
export interface Configuration extends Omit<Declared, "entrypoint"> {
  entrypoint: Entrypoint;
}
