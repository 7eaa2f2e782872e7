import type { V1Service } from "@kubernetes/client-node";
import type { Exports } from "../../../../schemas/gardener/types.ts";
import { kubeconfigText } from "../../../credentials/index.ts";
import type { LiveObjects } from "../../../operation/index.ts";
import { bundleOf } from "../../../pki/index.ts";
import type { KubeApiServerContext } from "./decide/context.ts";
import { API_SERVER_HOST, API_SERVER_SERVICE } from "./names.ts";
import { balancerAddresses, exportedServer, type LiveService } from "./objects/exposure.ts";
import type { KubeApiServerMaterial } from "./objects/material.ts";

export function liveService(live: LiveObjects): LiveService {
  return live.get<V1Service>("runtime", API_SERVER_SERVICE);
}

export function adminKubeconfig(
  { settings, live: { sni } }: KubeApiServerContext,
  { serverCA, clientCA }: KubeApiServerMaterial,
  live: LiveObjects,
): string {
  const { host, url: server } = exportedServer(settings, liveService(live));
  const { trust } = serverCA.serving;
  // An SNI certificate without `ca.crt` is from a public CA, and clients then use their system's CAs.
  const ca = host === settings.given.sni?.hostname ? sni?.ca && bundleOf(sni.ca, trust) : trust;
  return kubeconfigText({ name: "virtual-garden", server, ca, userName: "admin", user: clientCA.inUse.client ?? {} });
}

export function kubeApiServerExports(
  context: KubeApiServerContext,
  material: KubeApiServerMaterial,
  live: LiveObjects,
): Partial<Exports> {
  return {
    kubeconfigYaml: adminKubeconfig(context, material, live),
    virtualGardenEndpoint: balancerAddresses(liveService(live))[0] ?? API_SERVER_HOST,
    virtualGardenApiserverCaPem: material.serverCA.serving.trust,
    serviceAccountKeyPem: material.signing.signer,
  };
}
