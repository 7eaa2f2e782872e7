import { targetOf } from "../../imports/index.ts";
import type { Starter } from "../../operation/index.ts";
import { NAME } from "./names.ts";
import { COMPONENT } from "./settings/index.ts";

const credentialsRef = { name: "internal-domain-internal-example-com" };
const spec = {
  provider: { type: "aws", region: "eu-west-1" },
  networks: { pods: "100.96.0.0/11", services: "100.64.0.0/13" },
  ingress: { domain: "ingress.first.example.com" },
  dns: {
    provider: { type: "aws-route53", credentialsRef },
    internal: { type: "aws-route53", domain: "internal.example.com", credentialsRef },
  },
};

export const starter: Starter = {
  component: COMPONENT,
  images: (version) => ({
    [NAME]: `europe-docker.pkg.dev/gardener-project/releases/gardener/${NAME}:v${version.replace(/^v/, "")}`,
  }),
  imports: ({ target }) => ({
    gardenCluster:
      target ?? targetOf({ cluster: { server: "https://api.garden.example.com" }, user: { token: "replace-me" } }),
    componentConfiguration: { seedConfig: { metadata: { name: "first" }, spec } },
  }),
  advice: ({ target }) => [
    ...(target ? [] : ["Replace gardenCluster with the garden's kubeconfig."]),
    "In componentConfiguration.seedConfig, set the name, the provider, the seed cluster's own networks, and the domains.",
  ],
};
