import parse from "semver/functions/parse.js";
import { targetOf } from "../../imports/index.ts";
import type { Starter } from "../../operation/index.ts";
import { BLOCK, NAME } from "./names.ts";

/** OpenShift 4.22 includes Kubernetes 1.35, and each minor release raises both minor versions by one. */
function kubernetesOf(openshift: string): string {
  const version = parse(openshift);
  const minor = version?.major === 4 ? version.minor : 22;
  return `1.${minor + 13}.0`;
}

const withoutV = (version: string): string => version.replace(/^v/, "");

export const starter: Starter = {
  component: "github.com/openshift/hypershift",
  // The image has no tag of its own: it is published inside each OpenShift release.
  images: (version) => ({ [NAME]: `registry.example/openshift/hypershift:${withoutV(version).replace("+", "-")}` }),
  imports: ({ version, target }) => ({
    hostedCluster:
      target ?? targetOf({ cluster: { server: "https://api.demo.example" }, user: { token: "replace-me" } }),
    [BLOCK]: {
      hostedControlPlane: { namespace: "clusters-demo", name: "demo" },
      versions: { openshift: withoutV(version), kubernetes: kubernetesOf(withoutV(version)) },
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
