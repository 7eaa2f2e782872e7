import { readFileSync } from "node:fs";
import { expect } from "chai";
import { load } from "js-yaml";
import {
  gardenerDescriptor,
  merged,
  readEtcd,
  releases,
  topologies,
  useRealPrograms,
  virtualGardenService,
} from "../bed/gardener/index.ts";
import { beyondLease, expectServing, expectWebhooksAnswer, recordWrites } from "../bed/gardener/installation.ts";
import { controllerDeployment, project } from "../bed/gardener/landscape.ts";
import { etcd, eventually, garden, reset, runtime, succeed } from "../bed/index.ts";
import { expectCleanLogs } from "./health.ts";

const topology = topologies.find(({ virtual }) => virtual);
const secret = (namespace, name, stringData) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace, name },
  stringData,
});

// Only the addresses of the clusters and of etcd differ from the file.
const imports = merged(load(readFileSync("examples/gardener/full.yaml", "utf8")), {
  runtimeCluster: runtime.target,
  virtualGarden: { kubeconfig: garden.target },
  gardenerAPIServer: { componentConfiguration: { etcd: { url: etcd.url } } },
});

for (const { version } of releases()) {
  describe(`the full example with the real Gardener ${version}`, function () {
    this.timeout(300_000);
    const input = { imports, descriptor: gardenerDescriptor(version) };

    before(async () => {
      await reset();
      await useRealPrograms();
      await Promise.all(["garden", "dns"].map((name) => runtime.namespace(name)));
      await runtime.create(virtualGardenService);
      await runtime.create(
        secret("garden", "etcd-client", {
          "ca.crt": etcd.caBundle,
          "tls.crt": etcd.clientCert,
          "tls.key": etcd.clientKey,
        }),
      );
      await runtime.create(secret("garden", "registry", { ".dockerconfigjson": "{}" }));
      await runtime.create(secret("dns", "route53", { AWS_ACCESS_KEY_ID: "id", AWS_SECRET_ACCESS_KEY: "key" }));
      await succeed("reconcile", input);
    });

    it("starts all four programs", async () => {
      await expectServing(topology);
      await expectWebhooksAnswer(topology);
    });

    it("passes the controller manager's configuration on", async () => {
      await garden.create(project);
      const [quota] = await eventually(async () => {
        const quotas = await garden.list("ResourceQuota", { namespace: project.spec.namespace });
        return quotas.length > 0 && quotas;
      });
      expect(quota.spec.hard).to.include({ "count/shoots.core.gardener.cloud": "100" });
    });

    it("still encrypts the default resources", async () => {
      await garden.create(controllerDeployment);
      expect((await readEtcd("controllerdeployments"))[0].value).to.match(/^k8s:enc:/);
    });

    it("is not fought over: a repeat writes nothing but the Lease", async () => {
      const writes = await recordWrites();
      await succeed("reconcile", input);
      expect(beyondLease(await writes())).to.deep.equal([]);
    });

    it("leaves no authorization, TLS or flag error in any log", expectCleanLogs);
  });
}
