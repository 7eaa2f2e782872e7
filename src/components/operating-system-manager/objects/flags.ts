import { literal, when } from "../../../manifests/index.ts";
import type { Settings } from "../settings/model.ts";

/** The controller's arguments, always in the same order. */
export function controllerFlags({ clusterDNS, cloud, node, disableDefaultProfiles }: Settings): string[] {
  const valued = (flag: string, value: string | undefined) => (value ? [flag, value] : []);
  const sorted = <T>(map: Record<string, T>) => Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1));
  const gates = sorted(node.kubeletFeatureGates).map(([gate, on]) => `${gate}=${on}`);
  return [
    ["-kubeconfig", "/etc/kubernetes/kubeconfig/kubeconfig"],
    ["-health-probe-address", "0.0.0.0:8085"],
    ["-metrics-address", "0.0.0.0:8080"],
    ["-namespace", "kube-system"],
    ["-cluster-dns", clusterDNS],
    valued("-container-runtime", node.containerRuntime),
    when(cloud.external, "-external-cloud-provider"),
    valued("-node-insecure-registries", node.insecureRegistries.join(",")),
    valued("-node-registry-mirrors", node.registryMirrors.join(",")),
    valued("-pause-image", node.pauseImage),
    when(node.nonRootDeviceOwnership, "-device-ownership-from-security-context"),
    sorted(node.containerdMirrors).flatMap(([registry, mirrors]) =>
      mirrors.map((mirror) => `-node-containerd-registry-mirrors=${registry}=${mirror}`),
    ),
    valued("-node-http-proxy", node.httpProxy),
    valued("-node-no-proxy", node.noProxy),
    valued("-node-kubelet-feature-gates", gates.join(",")),
    valued("-node-registry-credentials-secret", node.registryCredentialsSecret),
    when(disableDefaultProfiles, "-disable-default-osps"),
  ]
    .flat()
    .map(literal);
}
