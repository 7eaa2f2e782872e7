import type { V1PersistentVolumeClaimSpec } from "@kubernetes/client-node";
import { amountOf } from "../../../../kube/index.ts";
import { unhooked, withoutUnset } from "../../../../manifests/index.ts";
import { inRuntime, type Desired, type Wave } from "../../../../operation/index.ts";
import { convergeTask } from "../etcd/converge.ts";
import { restoredView } from "../etcd/forecast.ts";
import type { JobContext } from "../objects/backup.ts";
import { claimSpec, etcdStatefulSet } from "../objects/etcd.ts";
import type { EtcdMaterial } from "../objects/material.ts";
import type { LiveEtcd } from "../observe/index.ts";
import type { EtcdSettings } from "../settings/index.ts";
import type { GardenContext } from "./context.ts";

interface Members {
  etcd: EtcdSettings;
  live: LiveEtcd;
  material: EtcdMaterial;
  /** Their ordinals when the wave begins. */
  members: number[];
  jobContext: JobContext;
}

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

export function memberWave(
  { settings }: GardenContext,
  { etcd, live, material, members }: Members,
  { restoring }: { restoring: boolean },
): Wave {
  const { volume, grown } = volumesOf(etcd, live);
  const workload = unhooked(etcdStatefulSet(settings, etcd, material, { replicas: Math.max(...members) + 1, volume }));
  const aim = { replicas: etcd.given.replicas, quotaBytes: etcd.quotaBytes };
  return {
    title: "etcd",
    // Its task judges the members, and sets their number.
    objects: [inRuntime(workload, { leave: ["spec.replicas"], ready: false }), ...grown],
    task: convergeTask(restoring ? restoredView() : live.view, aim),
  };
}
