import { GARDENER_COMPONENT, IMAGE_REPOSITORY } from "../../gardener-api/index.ts";
import { targetOf } from "../../imports/index.ts";
import type { Starter } from "../../operation/index.ts";
import { NAME } from "./names.ts";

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
  component: GARDENER_COMPONENT,
  images: (version) => ({
    [NAME]: `${IMAGE_REPOSITORY}/${NAME}:v${version.replace(/^v/, "")}`,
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
