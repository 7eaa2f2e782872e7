import type { V1PersistentVolumeClaimSpec } from "@kubernetes/client-node";
import { amountOf } from "../../../../kube/index.ts";
import { withWebhookSkipLabels, withoutUnset } from "../../../../manifests/index.ts";
import { inRuntime, type Desired } from "../../../../operation/index.ts";
import type { NamedWave } from "../../common/waves.ts";
import type { LiveEtcd } from "../observe.ts";
import type { EtcdSettings } from "../settings.ts";
import { convergeTask } from "./converge.ts";
import { claimSpec, etcdStatefulSet, type EtcdMaterial } from "./objects.ts";
import { recordedMembers } from "./view.ts";

/** The live StatefulSet's claim template cannot change, so each claim is grown by itself. */
function volumesOf(
  etcd: EtcdSettings,
  { statefulSet, claims }: LiveEtcd,
): { volume: V1PersistentVolumeClaimSpec; grown: Desired[] } {
  const { accessModes, resources, storageClassName } =
    statefulSet?.spec?.volumeClaimTemplates?.[0]?.spec ?? claimSpec(etcd);
  const { storage } = etcd.given;
  const small = claims.flatMap((live) =>
    live?.status?.phase === "Bound" &&
    !live.metadata.deletionTimestamp &&
    amountOf(live.spec?.resources?.requests?.storage) < amountOf(storage)
      ? live
      : [],
  );
  const grown = small.map(({ apiVersion, kind, metadata: { name, namespace } }) =>
    inRuntime(
      { apiVersion, kind, metadata: { name, namespace }, spec: { resources: { requests: { storage } } } },
      { ownership: "borrowed" },
    ),
  );
  return { volume: withoutUnset({ accessModes, resources, storageClassName }), grown };
}

/** The StatefulSet, and the task that takes the members from `live.view` to what the settings ask for. */
export function memberWave(etcd: EtcdSettings, material: EtcdMaterial, live: LiveEtcd): NamedWave<"etcd"> {
  const { volume, grown } = volumesOf(etcd, live);
  const replicas = Math.max(...recordedMembers(live.view)) + 1;
  const workload = withWebhookSkipLabels(etcdStatefulSet(etcd, material, { replicas, volume }));
  return {
    name: "etcd",
    title: "etcd",
    // The task waits for the members, and sets their number.
    objects: [inRuntime(workload, { leave: ["spec.replicas"], ready: false }), ...grown],
    task: convergeTask(live.view, { replicas: etcd.given.replicas, quotaBytes: etcd.quotaBytes }),
  };
}
