import type { V1PersistentVolumeClaimSpec } from "@kubernetes/client-node";
import { amountOf } from "../../../../kube/index.ts";
import { withWebhookSkipLabels, withoutUnset } from "../../../../manifests/index.ts";
import { inRuntime, type Desired } from "../../../../operation/index.ts";
import type { NamedWave } from "../../common/waves.ts";
import type { LiveEtcd } from "../observe.ts";
import type { EtcdSettings } from "../settings.ts";
import { claimSpec } from "../volume-claim.ts";
import { convergeTask } from "./converge.ts";
import type { Goal } from "./next-action.ts";
import { etcdStatefulSet, type EtcdMaterial } from "./objects.ts";
import { recordedMembers } from "./view.ts";

/** The live StatefulSet's claim template cannot change, so each claim is grown by itself. */
export function grownClaims(etcd: EtcdSettings, { claims }: LiveEtcd): Desired[] {
  const { storage } = etcd.given;
  const small = claims.flatMap((live) =>
    live?.status?.phase === "Bound" &&
    !live.metadata.deletionTimestamp &&
    amountOf(live.spec?.resources?.requests?.storage) < amountOf(storage)
      ? live
      : [],
  );
  return small.map(({ apiVersion, kind, metadata: { name, namespace } }) =>
    inRuntime(
      { apiVersion, kind, metadata: { name, namespace }, spec: { resources: { requests: { storage } } } },
      { ownership: "borrowed" },
    ),
  );
}

function claimTemplate(etcd: EtcdSettings, { statefulSet }: LiveEtcd): V1PersistentVolumeClaimSpec {
  const { accessModes, resources, storageClassName } =
    statefulSet?.spec?.volumeClaimTemplates?.[0]?.spec ?? claimSpec(etcd);
  return withoutUnset({ accessModes, resources, storageClassName });
}

export function goalOf({ given, quotaBytes }: EtcdSettings): Goal {
  return { replicas: given.replicas, quotaBytes };
}

/** The StatefulSet, and the task that takes the members from `live.view` to the goal. */
export function memberWave(
  etcd: EtcdSettings,
  material: EtcdMaterial,
  live: LiveEtcd,
  goal = goalOf(etcd),
): NamedWave<"etcd"> {
  const withReplicas = (replicas: number) =>
    withWebhookSkipLabels(etcdStatefulSet(etcd, material, { replicas, volume: claimTemplate(etcd, live) }));
  const workload = withReplicas(Math.max(...recordedMembers(live.view)) + 1);
  const eventual = withReplicas(goal.replicas);
  return {
    name: "etcd",
    title: "etcd",
    // The task waits for the members, and sets their number.
    objects: [inRuntime(workload, { leave: ["spec.replicas"], ready: false, eventual }), ...grownClaims(etcd, live)],
    task: convergeTask(live.view, goal),
  };
}
