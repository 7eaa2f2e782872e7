import type { Starter } from "../../operation/index.ts";
import { imageNames } from "./objects/workloads.ts";
import { platforms } from "./objects/platforms.ts";

export const starter: Starter = {
  component: "github.com/openshift/cluster-cloud-controller-manager-operator",
  images(version) {
    // The images are tagged by minor release.
    const tag = version.replace(/^v/, "").split(".", 2).join(".");
    return Object.fromEntries(
      platforms.flatMap(imageNames).map((name) => [name, `quay.io/openshift/origin-${name}:${tag}`]),
    );
  },
  imports: ({ target }) =>
    target ? { hostedCluster: target, cloudControllerManager: { cluster: "hosted" } } : { cloudControllerManager: {} },
  advice: ({ target }) => [
    "The platform and its cloud config are read from the cluster. Without OpenShift's configuration objects, " +
      "set infrastructure, cloudConfig and featureGates under cloudControllerManager.",
    ...(target
      ? ["If the runtime cluster serves several hosted clusters, give each a stateNamespace of its own."]
      : []),
  ],
};
