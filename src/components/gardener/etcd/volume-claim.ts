// The claims of the members, and of a store in the cluster.
import type { V1PersistentVolumeClaim, V1PersistentVolumeClaimSpec } from "@kubernetes/client-node";
import type { Manifest } from "../../../kube/index.ts";
import { componentMetadata } from "../common/names.ts";
import type { EtcdSettings } from "./settings.ts";

export function claimSpec({ given: { storage, storageClassName } }: EtcdSettings): V1PersistentVolumeClaimSpec {
  return {
    accessModes: ["ReadWriteOnce"],
    resources: { requests: { storage } },
    ...(storageClassName && { storageClassName }),
  };
}

export function volumeClaim(
  name: string,
  part: "etcd" | "etcd-backup",
  spec: V1PersistentVolumeClaimSpec,
): Manifest<V1PersistentVolumeClaim> {
  return { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: componentMetadata(part, name), spec };
}
