import { clientLeaf, liveChain, serverLeaf, type ChainSpec } from "../../common/chains.ts";
import {
  ADMINISTRATOR,
  API_SERVER,
  FRONT_PROXY_USER,
  KUBE_CHAIN_SECRETS,
  KUBE_CHAIN_TITLES,
  SERVER_TRUST,
  type KubeChainName,
} from "../names.ts";
import { certificateNames } from "../objects/exposure.ts";
import type { KubeApiServerContext } from "./context.ts";

export function kubeChainSpecs({ settings, live }: KubeApiServerContext): Record<KubeChainName, ChainSpec> {
  const found = (name: KubeChainName, trust = KUBE_CHAIN_SECRETS[name]) => ({
    titles: KUBE_CHAIN_TITLES[name],
    live: liveChain(live.secrets[KUBE_CHAIN_SECRETS[name]], live.secrets[trust]),
  });
  const confirm = (name: KubeChainName) => `then set virtualGarden.rotation.${name}.confirmed to`;
  return {
    serverCA: {
      ...found("serverCA", SERVER_TRUST),
      tls: serverLeaf(API_SERVER, certificateNames(settings, live.service)),
      consent: {
        request: `Switch the virtual garden to its new CA: first give all your clients the export virtualGardenApiserverCaPem, ${confirm("serverCA")}`,
      },
    },
    clientCA: {
      ...found("clientCA"),
      tls: clientLeaf("system:kube-controller-manager"),
      client: clientLeaf(ADMINISTRATOR),
      consent: {
        holdsLeaves: true,
        request: `Drop the virtual garden's former client CA: first replace every copy of the export kubeconfigYaml, ${confirm("clientCA")}`,
      },
    },
    frontProxyCA: { ...found("frontProxyCA"), tls: clientLeaf(FRONT_PROXY_USER) },
  };
}
