import { startProxy } from "../../bed/fault-proxy.ts";
import { garden, runtime } from "../../bed/index.ts";

/** Runs `work` with a function that sends a run's input through proxies, which both ask `decide`. */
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
