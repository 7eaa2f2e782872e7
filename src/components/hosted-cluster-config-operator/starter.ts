import { targetOf } from "../../imports/index.ts";
import type { Starter } from "../../operation/index.ts";
import { BLOCK, NAME } from "./names.ts";

/** OpenShift 4.22 holds Kubernetes 1.35, and each minor release moves both by one. */
function kubernetesOf(openshift: string): string {
  const minor = /^4\.(\d+)\./.exec(openshift)?.[1];
  return `1.${Number(minor ?? 22) + 13}.0`;
}

const bare = (version: string): string => version.replace(/^v/, "");

export const starter: Starter = {
  component: "github.com/openshift/hypershift",
  // The image has no tag of its own: it is published inside each OpenShift release.
  images: (version) => ({ [NAME]: `registry.example/openshift/hypershift:${bare(version).replace("+", "-")}` }),
  imports: ({ version, target }) => ({
    hostedCluster:
      target ?? targetOf({ cluster: { server: "https://api.demo.example" }, user: { token: "replace-me" } }),
    [BLOCK]: {
      hostedControlPlane: { namespace: "clusters-demo", name: "demo" },
      versions: { openshift: bare(version), kubernetes: kubernetesOf(bare(version)) },
      konnectivity: { address: "konnectivity.demo.example", port: 443 },
      oauth: { address: "oauth.demo.example", port: 443 },
    },
  }),
  advice: ({ target }) => [
    ...(target ? [] : ["Put the hosted cluster's kubeconfig into hostedCluster."]),
    `In ${BLOCK}, set hostedControlPlane, konnectivity, oauth and versions.kubernetes to those of your hosted cluster.`,
    "In the descriptor, name the control-plane-operator image of your OpenShift release.",
  ],
};
