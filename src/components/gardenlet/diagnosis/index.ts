// What `diagnose` checks for the gardenlets and their Seeds.
import { SEED, SEED_LEASES } from "../../../gardener-api/index.ts";
import { ignoring } from "../../../kube/index.ts";
import { LANDSCAPE_POD_SELECTOR } from "../../../manifests/index.ts";
import type { ClusterName, Examination, PartDiagnosis, Verdict } from "../../../operation/index.ts";
import { DEPLOYMENT, NAMESPACE } from "../names.ts";
import { checkSeeds } from "./seeds.ts";

const PODS = { apiVersion: "v1", kind: "Pod", namespace: NAMESPACE, labelSelector: LANDSCAPE_POD_SELECTOR };

/** The cluster of `--seed-kubeconfig`, or the seed clusters of a landscape. */
function seedClusters(clusters: readonly ClusterName[]): ClusterName[] {
  return clusters.filter((name) => /^seed(\/|$)/.test(name));
}

/** The runtime cluster may be a seed cluster too, but need not be. */
async function checkGardenletInRuntime({ cluster, checkWorkload }: Examination): Promise<Verdict[]> {
  const gardenlet = await cluster("runtime").get(DEPLOYMENT.ref).catch(ignoring(403));
  return gardenlet ? checkWorkload({ cluster: "runtime", ref: DEPLOYMENT.ref }) : [];
}

async function checkGardenlet({ checkWorkload }: Examination, cluster: ClusterName): Promise<Verdict[]> {
  const verdicts = await checkWorkload({ cluster, ref: DEPLOYMENT.ref });
  return verdicts.map((verdict) => ({ ...verdict, subject: `${cluster}: ${verdict.subject}` }));
}

export const seedsDiagnosis: PartDiagnosis = {
  links(examination, garden) {
    const seeds = seedClusters(examination.clusters);
    return {
      seeds: [
        async () => seeds.flatMap((name) => examination.answerOf(name) ?? []),
        () => checkGardenletInRuntime(examination),
        ...seeds.map((name) => () => checkGardenlet(examination, name)),
        async () =>
          (await garden.servesApi())
            ? checkSeeds(examination.cluster(garden.cluster), garden.hasControllerManager)
            : undefined,
      ],
    };
  },
  lists: (clusters, garden) => [
    ...seedClusters(clusters).map((cluster) => ({ cluster, query: PODS })),
    ...[SEED, SEED_LEASES].map((query) => ({ cluster: garden, query })),
  ],
};
