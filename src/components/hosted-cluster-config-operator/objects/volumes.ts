import { checksumOf, configMapVolume, scratchMount, secretVolume, type Mount } from "../../../manifests/index.ts";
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

const secret = (volume: string, { metadata }: Mountable) => secretVolume(metadata.name, { volume, defaultMode: 0o640 });
const configMap = (volume: string, { metadata }: Mountable, options = {}) =>
  configMapVolume(metadata.name, { volume, defaultMode: 0o644, ...options });

export function kubeconfigMount({ kubeconfig }: Mounted, path: string): Mount {
  return { volume: secret("kubeconfig", kubeconfig), path, writable: true };
}

export function operatorMounts(mounted: Mounted): Mount[] {
  const { rootCA, kubeletClientCA, trustBundle, infraKubeconfig } = mounted;
  const bundleAs = (file: string) => ({ files: { "ca-bundle.crt": file } });
  const managed = { defaultMode: 0o644, optional: true, ...bundleAs("tls-ca-bundle.pem") };
  const trusted = trustBundle && configMap("trusted-ca", trustBundle, bundleAs("user-ca-bundle.pem"));
  const infra = infraKubeconfig && secret("kubevirt-infra-kubeconfig", infraKubeconfig);
  return [
    kubeconfigMount(mounted, MOUNT_PATHS.kubeconfig),
    { volume: configMap("root-ca", rootCA), path: MOUNT_PATHS.rootCA, writable: true },
    { volume: configMap("cluster-signer-ca", kubeletClientCA), path: MOUNT_PATHS.kubeletClientCA, writable: true },
    { volume: configMapVolume(MANAGED_TRUST_BUNDLE, managed), path: MOUNT_PATHS.managedTrustBundle },
    ...(trusted ? [{ volume: trusted, path: MOUNT_PATHS.trustBundle }] : []),
    ...(infra ? [{ volume: infra, path: MOUNT_PATHS.infraKubeconfig }] : []),
    scratchMount(SCRATCH_VOLUME, "/tmp"),
  ];
}

/** The operator reads its files once, so any change in them must restart it. */
export function configHash(mounted: Mounted): string {
  return checksumOf(...(Object.keys(MOUNT_PATHS) as (keyof Mounted)[]).map((name) => mounted[name]));
}
