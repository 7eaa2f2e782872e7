import { has } from "../../../gardener-api/index.ts";

export const VPA_GROUP = "autoscaling.k8s.io";

/** By API group: the CRDs that a gardenlet installs, and deletes with its Seed. */
const PLURALS = {
  [VPA_GROUP]: "verticalpodautoscalercheckpoints verticalpodautoscalers",
  "druid.gardener.cloud": "etcdcopybackupstasks etcdopstasks etcds",
  "extensions.gardener.cloud":
    "backupbuckets backupentries bastions clusters containerruntimes controlplanes dnsrecords extensions infrastructures networks operatingsystemconfigs selfhostedshootexposures workers",
  "extensions.istio.io": "wasmplugins",
  "fluentbit.fluent.io":
    "clusterfilters clusterfluentbitconfigs clusterinputs clustermultilineparsers clusteroutputs clusterparsers collectors filters fluentbitconfigs fluentbits multilineparsers outputs parsers",
  "machine.sapcloud.io": "machineclasses machinedeployments machines machinesets",
  "monitoring.coreos.com":
    "alertmanagerconfigs alertmanagers podmonitors probes prometheusagents prometheuses prometheusrules scrapeconfigs servicemonitors thanosrulers",
  "networking.istio.io":
    "destinationrules envoyfilters gateways proxyconfigs serviceentries sidecars virtualservices workloadentries workloadgroups",
  "opentelemetry.io": "instrumentations opampbridges opentelemetrycollectors targetallocators",
  "operator.victoriametrics.com": "vlsingles",
  "perses.dev": "perses persesdashboards persesdatasources persesglobaldatasources",
  "resources.gardener.cloud": "managedresources",
  "security.istio.io": "authorizationpolicies peerauthentications requestauthentications",
  "telemetry.istio.io": "telemetries",
};
const WITH_CLAIM_AUTOSCALER = [
  "clusterobservabilities.opentelemetry.io",
  "persistentvolumeclaimautoscalers.autoscaling.gardener.cloud",
];

export function seedCrds(minor: number): string[] {
  const names = Object.entries(PLURALS).flatMap(([group, plurals]) =>
    plurals.split(" ").map((plural) => `${plural}.${group}`),
  );
  return [...names, ...(has({ minor }, "claimAutoscaler") ? WITH_CLAIM_AUTOSCALER : [])];
}
