import { GARDENER_COMPONENT, IMAGE_REPOSITORY } from "../../gardener-api/index.ts";
import { targetOf } from "../../imports/index.ts";
import type { Starter } from "../../operation/index.ts";
import { NAME } from "./names.ts";

const credentialsRef = { name: "internal-domain-internal-example-com" };
const spec = {
  provider: { type: "aws", region: "eu-west-1" },
  networks: {
    nodes: "10.250.0.0/16",
    pods: "10.100.0.0/16",
    services: "10.101.0.0/16",
    shootDefaults: { pods: "100.96.0.0/11", services: "100.64.0.0/13" },
    blockCIDRs: ["169.254.169.254/32"],
  },
  backup: { provider: "aws", credentialsRef: { name: "seed-first-backup" } },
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
    "Give the credentials for the Shoots' backups as seedBackupStringCredentials, or name a Secret in the garden that has them.",
  ],
};
