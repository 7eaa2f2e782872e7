import type { V1ConfigMap } from "@kubernetes/client-node";
import type { Findings } from "../../../imports/findings.ts";
import type { Manifest } from "../../../kube/objects.ts";
import { bundleOf } from "../../../pki/index.ts";
import { configMap } from "../../../manifests/objects.ts";
import { readBundle, systemRoots } from "../../../imports/supplied/trust-bundle.ts";
import type { CloudConfigSource } from "./cloud-config/index.ts";
import type { Proxy } from "../observe/cluster-inputs.ts";
import { CLOUD_CA_KEY, TRUST_BUNDLE_KEY, TRUST_BUNDLE_MAP } from "../names.ts";
import { imported } from "../settings/origin.ts";

export interface TrustSources {
  cloudConfig: CloudConfigSource | undefined;
  proxy: Proxy | undefined;
  systemTrustBundle: string | undefined;
}

/** Merges the CAs of the cloud, the proxy and the system into the bundle that every pod mounts. */
export class TrustedCABundleReconciler {
  private readonly namespace: string;
  private readonly findings: Findings;

  constructor(namespace: string, findings: Findings) {
    this.namespace = namespace;
    this.findings = findings;
  }

  /** A faulty cloud or proxy CA is left out with a warning. Faulty system roots are reported and give undefined. */
  reconcile({ cloudConfig, proxy, systemTrustBundle }: TrustSources): Manifest<V1ConfigMap> | undefined {
    const { findings, namespace } = this;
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
}
