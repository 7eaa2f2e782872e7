// What `diagnose` checks for the admission components: that their webhooks have pods which answer.
import { listIfAllowed, refOf } from "../../kube/index.ts";
import type { ClusterName, Examination, PartDiagnosis, Verdict } from "../../operation/index.ts";
import { NAMESPACE, POD_LABEL } from "./names.ts";

const LABELLED = { labelSelector: POD_LABEL, metadataOnly: true };

async function checkPods({ cluster, checkWorkload }: Examination, garden: ClusterName): Promise<Verdict[]> {
  const namespaces = await listIfAllowed(cluster(garden), { apiVersion: "v1", kind: "Namespace", ...LABELLED });
  if (!namespaces?.length) return [];
  const lists = ["Deployment", "StatefulSet"].map((kind) =>
    cluster("runtime").list({ apiVersion: "apps/v1", kind, namespace: NAMESPACE, ...LABELLED }),
  );
  const workloads = (await Promise.all(lists)).flatMap((list) => list ?? []);
  const missing = namespaces
    .map(({ metadata }) => metadata.labels?.[POD_LABEL])
    .filter((name) => !workloads.some(({ metadata }) => metadata.labels?.[POD_LABEL] === name))
    .map((name): Verdict => ({
      subject: `admission of ${name}`,
      state: "broken",
      detail: "its Deployment does not exist",
      remedy: "Run reconcile.",
    }));
  const checked = await Promise.all(workloads.map((live) => checkWorkload({ cluster: "runtime", ref: refOf(live) })));
  return [...missing, ...checked.flat()];
}

export const admissionDiagnosis: PartDiagnosis = {
  links: (examination, garden) => ({ webhooks: [() => checkPods(examination, garden.cluster)] }),
  lists: () => [
    { cluster: "runtime", query: { apiVersion: "v1", kind: "Pod", namespace: NAMESPACE, labelSelector: POD_LABEL } },
  ],
};
