import type { KubeObject } from "../../../kube/index.ts";
import { KINDS, NAME } from "../names.ts";
import { ownedMetadata, type HostedClusterConfigOperatorParams as Params } from "./params.ts";

export function podMonitor(params: Params): KubeObject & { spec: object } {
  // Prometheus reads `$1` in a replacement as a captured group.
  const replacement = params.clusterID.replaceAll("$", () => "$$");
  const relabelings = [{ action: "replace", replacement, targetLabel: "_id" }];
  return {
    ...KINDS.podMonitor,
    metadata: ownedMetadata(params),
    spec: {
      namespaceSelector: { matchNames: [params.namespace] },
      selector: { matchLabels: { app: NAME } },
      podMetricsEndpoints: [{ port: "metrics", relabelings, metricRelabelings: relabelings }],
    },
  };
}
