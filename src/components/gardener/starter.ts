import { GARDENER_COMPONENT, IMAGE_REPOSITORY } from "../../gardener-api/index.ts";
import type { Starter } from "../../operation/index.ts";
import { ROLES } from "./control-plane/index.ts";
import { DEFAULT_BACKUP } from "./etcd/index.ts";
import { describeChart } from "./migration/index.ts";

const { persistentVolumeClaim } = DEFAULT_BACKUP;
const EXAMPLE_ETCD = "http://etcd.garden.svc:2379";

export const starter: Starter = {
  component: GARDENER_COMPONENT,
  images: (version) =>
    Object.fromEntries(ROLES.map((role) => [role, `${IMAGE_REPOSITORY}/${role}:v${version.replace(/^v/, "")}`])),
  imports: ({ landscape, target, etcdUrl = EXAMPLE_ETCD }) =>
    landscape
      ? {
          virtualGarden: { enabled: true, etcd: { backup: { persistentVolumeClaim } }, kubeAPIServer: {} },
          gardenerAPIServer: {},
        }
      : {
          gardenerAPIServer: { componentConfiguration: { etcd: { url: etcdUrl } } },
          ...(target && { virtualGarden: { enabled: true, kubeconfig: target } }),
        },
  describe: (clusters, version) => describeChart(clusters, version, starter.images),
  advice: ({ landscape, etcdUrl }) => [
    landscape
      ? "Backups go to a claim, which may be lost with the cluster. Before the garden holds anything of value, name a remote in virtualGarden.etcd.backup, and set replicas: 3 beside it."
      : `In gardenerAPIServer.componentConfiguration.etcd, ${etcdUrl ? "" : "set url, and "}add a secretRef if etcd asks for a client certificate.`,
  ],
};
