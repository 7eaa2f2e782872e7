import type { V1Volume, V1VolumeMount } from "@kubernetes/client-node";
import { checksumOf } from "../../../manifests/checksum.ts";
import { configMapVolume, secretVolume } from "../../../manifests/pod.ts";
import { MANAGED_TRUST_BUNDLE } from "../names.ts";

/** A Secret or ConfigMap as it will be when the pod starts. */
export interface Mountable {
  metadata: { name: string };
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
}

export interface Mounted {
  kubeconfig: Mountable;
  rootCA: Mountable;
  kubeletClientCA: Mountable;
  managedTrustBundle?: Mountable;
  trustBundle?: Mountable;
  infraKubeconfig?: Mountable;
}

export const MOUNT_PATHS = {
  kubeconfig: "/etc/kubernetes/kubeconfig",
  rootCA: "/etc/kubernetes/root-ca",
  kubeletClientCA: "/etc/kubernetes/cluster-signer-ca",
  managedTrustBundle: "/etc/pki/ca-trust/extracted/pem",
  trustBundle: "/etc/pki/tls/certs",
  infraKubeconfig: "/etc/kubernetes/kubevirt-infra-kubeconfig",
} satisfies Record<keyof Mounted, string>;

export const SCRATCH_VOLUME = "tmp-dir";

export function volumesOf(mounted: Mounted): { volumes: V1Volume[]; volumeMounts: V1VolumeMount[] } {
  const { kubeconfig, rootCA, kubeletClientCA, trustBundle, infraKubeconfig } = mounted;
  const volumes: V1Volume[] = [];
  const volumeMounts: V1VolumeMount[] = [];
  const add = (volume: V1Volume, mountPath: string, { readOnly = false } = {}) => {
    volumes.push(volume);
    volumeMounts.push({ name: volume.name, mountPath, ...(readOnly && { readOnly }) });
  };
  const secret = (name: string, { metadata }: Mountable) => secretVolume(name, metadata.name, { defaultMode: 0o640 });
  const configMap = (name: string, { metadata }: Mountable, options = {}) =>
    configMapVolume(name, metadata.name, { defaultMode: 0o644, ...options });
  const bundleAs = (path: string) => ({ items: [{ key: "ca-bundle.crt", path }] });

  add(secret("kubeconfig", kubeconfig), MOUNT_PATHS.kubeconfig);
  add(configMap("root-ca", rootCA), MOUNT_PATHS.rootCA);
  add(configMap("cluster-signer-ca", kubeletClientCA), MOUNT_PATHS.kubeletClientCA);
  const managed = { metadata: { name: MANAGED_TRUST_BUNDLE } };
  const optionalBundle = { ...bundleAs("tls-ca-bundle.pem"), optional: true };
  add(configMap(MANAGED_TRUST_BUNDLE, managed, optionalBundle), MOUNT_PATHS.managedTrustBundle, { readOnly: true });
  if (trustBundle) {
    add(configMap("trusted-ca", trustBundle, bundleAs("user-ca-bundle.pem")), MOUNT_PATHS.trustBundle, {
      readOnly: true,
    });
  }
  if (infraKubeconfig) {
    add(secret("kubevirt-infra-kubeconfig", infraKubeconfig), MOUNT_PATHS.infraKubeconfig, { readOnly: true });
  }
  add({ name: SCRATCH_VOLUME, emptyDir: {} }, "/tmp");
  return { volumes, volumeMounts };
}

/** The operator reads its files once, so any change in them must restart it. */
export function configHash(mounted: Mounted): string {
  return checksumOf(...(Object.keys(MOUNT_PATHS) as (keyof Mounted)[]).map((name) => mounted[name]));
}
