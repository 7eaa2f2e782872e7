import type { Imports } from "../../../../schemas/cluster-proxy/types.ts";

export type Block = Imports["clusterProxy"];
type AgentBlock = NonNullable<Block["agent"]>;

/**
 * The fields that both the imports and a ManagedProxyConfiguration have. They are spelled as in the imports, and not
 * checked yet.
 */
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

/** The same fields, after they have been checked. */
export interface Configuration extends Omit<Declared, "entrypoint"> {
  entrypoint: Entrypoint;
}
