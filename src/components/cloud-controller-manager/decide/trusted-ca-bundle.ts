import type { V1ConfigMap } from "@kubernetes/client-node";
import { readBundle, systemRoots, type Findings } from "../../../imports/index.ts";
import type { Manifest } from "../../../kube/index.ts";
import { configMap } from "../../../manifests/index.ts";
import { bundleOf } from "../../../pki/index.ts";
import { CLOUD_CA_KEY, TRUST_BUNDLE_KEY, TRUST_BUNDLE_MAP } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import { imported } from "../settings/origin.ts";

/**
 * Merges the CAs of the cloud, the proxy and the system into the bundle that every pod mounts. An invalid cloud or
 * proxy CA is left out with a warning. If the system roots are invalid, reports an error and returns undefined.
 */
export function trustedCABundleReconciler(
  { namespace, cloudConfig, proxy, systemTrustBundle }: Settings,
  findings: Findings,
): Manifest<V1ConfigMap> | undefined {
  const cloud = readBundle(cloudConfig?.content?.data?.[CLOUD_CA_KEY], {
    ...imported("cloudConfig", "caBundle"),
    source: cloudConfig?.origin.source && `${cloudConfig.origin.source}, key ${CLOUD_CA_KEY}`,
    findings,
    severity: "warn",
  });
  const proxyCA =
    proxy?.trustedCA && readBundle(proxy.trustedCA.text, { ...proxy.trustedCA.origin, findings, severity: "warn" });
  const system = systemTrustBundle?.trim()
    ? readBundle(systemTrustBundle, { ...imported("systemTrustBundle"), findings })
    : systemRoots();
  if (system === undefined) return undefined;
  return configMap({ namespace, name: TRUST_BUNDLE_MAP }, { [TRUST_BUNDLE_KEY]: bundleOf(cloud, proxyCA, system) });
}
