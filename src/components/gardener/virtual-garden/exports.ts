import type { V1Service } from "@kubernetes/client-node";
import type { Exports } from "../../../../schemas/gardener/types.ts";
import { kubeconfigText } from "../../../credentials/index.ts";
import { parseEncryption, type Findings } from "../../../imports/index.ts";
import { isFields } from "../../../kube/index.ts";
import { stateFaults } from "../../../operation/index.ts";
import { bundleOf } from "../../../pki/index.ts";
import { HOME } from "../names.ts";
import { API_SERVER_HOST, ETCD_HOST, ETCD_PORTS } from "./names.ts";
import { balancerAddresses, exportedServer } from "./objects/exposure.ts";
import type { EtcdMaterial, KubernetesMaterial } from "./objects/material.ts";
import type { Sni } from "./observe/references.ts";
import type { GardenSettings, KubernetesSettings } from "./settings/index.ts";
import type { GardenState } from "./state.ts";

type LiveService = Pick<V1Service, "spec" | "status"> | undefined;

const FIELD = ["restoreFrom", "virtualGardenKeys"];

export function adminKubeconfig(
  kubernetes: KubernetesSettings,
  { serverCA, clientCA }: KubernetesMaterial,
  service: LiveService,
  sni: Sni | undefined,
): string {
  const { host, url: server } = exportedServer(kubernetes, service);
  const { trust } = serverCA.serving;
  const ca = host === kubernetes.given.sni?.hostname ? sni?.ca && bundleOf(sni.ca, trust) : trust;
  return kubeconfigText({ name: "virtual-garden", server, ca, userName: "admin", user: clientCA.inUse.client ?? {} });
}

export function gardenExports(
  settings: GardenSettings,
  { state, etcd, kubernetes }: { state: GardenState; etcd?: EtcdMaterial; kubernetes?: KubernetesMaterial },
  live: { service: LiveService; sni: Sni | undefined },
): Partial<Exports> {
  return {
    ...(settings.kubernetes &&
      kubernetes && {
        kubeconfigYaml: adminKubeconfig(settings.kubernetes, kubernetes, live.service, live.sni),
        virtualGardenEndpoint: balancerAddresses(live.service)[0] ?? API_SERVER_HOST,
        virtualGardenApiserverCaPem: kubernetes.serverCA.serving.trust,
        serviceAccountKeyPem: kubernetes.signing.signer,
      }),
    ...(etcd && {
      etcdUrl: `${ETCD_HOST}:${ETCD_PORTS.client}`,
      etcdCaPem: etcd.etcdCA.serving.trust,
      etcdClientTlsPem: etcd.etcdCA.inUse.client?.crt,
      etcdClientTlsKeyPem: etcd.etcdCA.inUse.client?.key,
    }),
    virtualGardenKeys: JSON.parse(
      JSON.stringify({ ...state, exportedKeys: undefined }),
    ) as Exports["virtualGardenKeys"],
  };
}

/** What the exports under `restoreFrom` hold of an etcd or a garden of ours. */
export async function readRestoredGarden(exported: unknown, findings: Findings): Promise<GardenState | undefined> {
  const keys = isFields(exported) ? exported.virtualGardenKeys : undefined;
  if (keys === undefined) return undefined;
  const faults = await stateFaults(HOME.name, { virtualGarden: keys });
  if (faults.some((fault) => fault.includes("virtualGarden"))) {
    return void findings.error(FIELD, "is not as Groundwork exported it; paste the exports unchanged");
  }
  const { active, change } = (keys as GardenState).kubernetes?.encryption ?? {};
  for (const text of [active, change?.target]) if (text) parseEncryption(text, FIELD, findings);
  return keys as GardenState;
}
