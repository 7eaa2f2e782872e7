import type { Starter } from "../../operation/index.ts";
import { describeChart } from "./from-cluster/index.ts";
import { ROLES } from "./names.ts";

const REPOSITORY = "europe-docker.pkg.dev/gardener-project/releases/gardener";
const EXAMPLE_ETCD = "http://etcd.garden.svc:2379";

export const starter: Starter = {
  component: "github.com/gardener/gardener",
  images: (version) =>
    Object.fromEntries(ROLES.map((role) => [role, `${REPOSITORY}/${role}:v${version.replace(/^v/, "")}`])),
  imports: ({ landscape, target, etcdUrl = EXAMPLE_ETCD }) =>
    landscape
      ? { virtualGarden: { enabled: true, etcd: {}, kubeAPIServer: {} }, gardenerAPIServer: {} }
      : {
          gardenerAPIServer: { componentConfiguration: { etcd: { url: etcdUrl } } },
          ...(target && { virtualGarden: { enabled: true, kubeconfig: target } }),
        },
  describe: (clusters, version) => describeChart(clusters, version, starter.images),
  advice: ({ landscape, etcdUrl }) => [
    landscape
      ? "Before the garden holds anything of value, set virtualGarden.etcd.backup, and replicas: 3 beside it."
      : `In gardenerAPIServer.componentConfiguration.etcd, ${etcdUrl ? "" : "set url, and "}add a secretRef if etcd asks for a client certificate.`,
  ],
};
