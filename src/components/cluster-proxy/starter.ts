import type { Starter } from "../../operation/index.ts";
import { BLOCK, NAME } from "./names.ts";

const WITH_AGENT = { entrypoint: { hostname: "proxy.example.com" }, agent: { clusterName: "cluster1" } };

export const starter: Starter = {
  component: "open-cluster-management.io/cluster-proxy",
  images: (version) => ({ [NAME]: `quay.io/open-cluster-management/cluster-proxy:v${version.replace(/^v/, "")}` }),
  imports: ({ target }) => (target ? { [BLOCK]: WITH_AGENT, hostedCluster: target } : { [BLOCK]: {} }),
  advice: ({ target }) =>
    target
      ? [
          `Set ${BLOCK}.entrypoint.hostname to the name under which the managed cluster reaches the proxy.`,
          `Set ${BLOCK}.agent.clusterName to the managed cluster's name.`,
        ]
      : [`This deploys the server alone. An agent needs hostedCluster, ${BLOCK}.agent and ${BLOCK}.entrypoint.`],
};
