import { chmodSync, mkdirSync, rmSync } from "node:fs";
import { volumeFolders } from "./layout.ts";

const storageClassName = "folders";

export function emptyVolumes() {
  for (const path of volumeFolders) {
    rmSync(path, { recursive: true, force: true });
    mkdirSync(path, { recursive: true });
    chmodSync(path, 0o777);
  }
}

/** A default storage class of local folders, to which the kubelet applies `fsGroup` as it does to a disk. */
export async function offerVolumes(client) {
  emptyVolumes();
  await client.create({
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name: storageClassName, annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
    provisioner: "kubernetes.io/no-provisioner",
  });
  const nodeSelectorTerms = [{ matchExpressions: [{ key: "kubernetes.io/hostname", operator: "Exists" }] }];
  for (const [index, path] of volumeFolders.entries()) {
    const size = { capacity: { storage: "100Gi" }, accessModes: ["ReadWriteOnce"] };
    const spec = { storageClassName, ...size, local: { path }, nodeAffinity: { required: { nodeSelectorTerms } } };
    await client.create({ apiVersion: "v1", kind: "PersistentVolume", metadata: { name: `folder-${index}` }, spec });
  }
}
