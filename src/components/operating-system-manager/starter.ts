import type { Starter } from "../../operation/index.ts";
import { BLOCK, Name } from "./names.ts";

export const starter: Starter = {
  component: `github.com/kubermatic/${Name}`,
  images: (version) => ({
    [Name]: `quay.io/kubermatic/${Name}:${version}`,
    "http-prober": "quay.io/kubermatic/http-prober:v0.5.1",
  }),
  imports: ({ target }) => ({
    [BLOCK]: {
      namespace: "cluster-example",
      clusterName: "example",
      apiServerHost: "apiserver-external.cluster-example.svc.cluster.local",
      clusterCA: { secretRef: { name: "ca" } },
      network: { serviceCIDRs: ["10.240.16.0/20"] },
    },
    hostedCluster: target,
  }),
  advice: ({ target }) => [
    `Replace namespace, clusterName, apiServerHost, clusterCA and network under ${BLOCK} with the hosted cluster's.`,
    ...(target ? [] : ["Add hostedCluster, or run init again with --hosted-kubeconfig."]),
  ],
};
