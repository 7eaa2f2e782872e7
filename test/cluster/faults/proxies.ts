import { startProxy } from "../../bed/fault-proxy.ts";
import { garden, runtime } from "../../bed/index.ts";

/**
 * Runs `work` with a function that changes a run's input so that it reaches both clusters through proxies. The proxies
 * ask `decide` about each request.
 */
export async function withProxies(decide, work) {
  const [first, second] = await Promise.all([runtime, garden].map((cluster) => startProxy(cluster, decide)));
  const proxied = ({ imports, ...input }) => ({
    ...input,
    imports: {
      ...imports,
      runtimeCluster: first.target,
      ...(imports.hostedCluster && { hostedCluster: second.target }),
      ...(imports.virtualGarden && { virtualGarden: { ...imports.virtualGarden, kubeconfig: second.target } }),
    },
  });
  try {
    return await work(proxied);
  } finally {
    first.close();
    second.close();
  }
}
