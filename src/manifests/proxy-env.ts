import type { V1EnvVar } from "@kubernetes/client-node";
import { literalEnv } from "./env.ts";

export interface ProxySettings {
  httpProxy?: string;
  httpsProxy?: string;
  noProxy?: string;
}

/**
 * The proxy variables that are not empty. If `alwaysDirect` is given, `NO_PROXY` is set only if there is a proxy. It
 * then includes those hosts, and is sorted without duplicates.
 */
export function proxyEnv(proxy: ProxySettings | undefined, alwaysDirect?: readonly string[]): V1EnvVar[] {
  const { httpProxy, httpsProxy, noProxy = "" } = proxy ?? {};
  const hosts = [...noProxy.split(","), ...(alwaysDirect ?? [])].map((host) => host.trim()).filter(Boolean);
  const merged = httpProxy || httpsProxy ? [...new Set(hosts)].sort().join(",") : undefined;
  return literalEnv({ HTTP_PROXY: httpProxy, HTTPS_PROXY: httpsProxy, NO_PROXY: alwaysDirect ? merged : noProxy });
}
