import type { V1CronJob, V1PersistentVolumeClaim, V1StatefulSet } from "@kubernetes/client-node";
import type { Cluster } from "../../kube/cluster.ts";
import { allOrErrors, ignoring } from "../../kube/errors.ts";
import { isKind, knownKind } from "../../kube/kinds.ts";
import type { Live } from "../../kube/objects.ts";
import type { ClusterRef } from "../model/plan.ts";
import type { Session } from "../session/session.ts";
import type { Loss } from "../model/loss.ts";

interface Claim {
  name: string;
  live: Live<V1PersistentVolumeClaim> | undefined;
}

function claimNames(workload: Live): string[] {
  if (!knownKind(workload)) return [];
  const { metadata, spec } = workload as Live<V1StatefulSet>;
  const pod = spec?.template?.spec ?? (workload as Live<V1CronJob>).spec?.jobTemplate?.spec?.template.spec;
  const perPod = (spec?.volumeClaimTemplates ?? []).flatMap((template) =>
    Array.from(
      { length: spec?.replicas ?? 1 },
      (_, ordinal) => `${template.metadata?.name}-${metadata.name}-${ordinal}`,
    ),
  );
  return [...perPod, ...(pod?.volumes ?? []).flatMap(({ persistentVolumeClaim: claim }) => claim?.claimName ?? [])];
}

/** Reads the claims that a workload's pods mount. Claims that we may not read are left out. */
export async function claimsOf(cluster: Cluster, workload: Live): Promise<Claim[]> {
  const { metadata } = workload;
  const read = async (name: string): Promise<Claim> => {
    const ref = { apiVersion: "v1", kind: "PersistentVolumeClaim", namespace: metadata.namespace, name };
    return { name, live: await cluster.get<V1PersistentVolumeClaim>(ref) };
  };
  const found = await allOrErrors(claimNames(workload).map((name) => read(name).catch(ignoring(403))));
  return found.flatMap((claim) => claim ?? []);
}

/** The data that is lost by deleting a claim, or a workload whose pods are all that still keeps their volumes. */
export async function volumesLost(session: Session, place: ClusterRef, live: Live): Promise<Loss[]> {
  const deleted = `${session.describe(place)} would be deleted`;
  const { uid } = live.metadata;
  if (isKind(live, "PersistentVolumeClaim"))
    return [{ text: `${deleted}, and the data on its volume with it.`, subject: uid }];

  const isServing = ((live as Live<V1StatefulSet>).status?.readyReplicas ?? 0) > 0;
  const claims = await claimsOf(session.cluster(place.cluster), live);
  const names = claims
    .filter(
      ({ live: claim }) =>
        claim?.metadata.deletionTimestamp ?? (isServing && (!claim || claim.status?.phase === "Lost")),
    )
    .map(({ name }) => name)
    .join(", ");
  const text = `${deleted}. These claims are being deleted or are lost, so their data would be gone once its pods stop: ${names}.`;
  return names ? [{ text, subject: `${uid} ${names}` }] : [];
}
