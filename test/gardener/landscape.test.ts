import { expect } from "chai";
import { readEtcd, releases, topologies, useRealPrograms } from "../bed/gardener/index.ts";
import { expectServing, runner } from "../bed/gardener/installation.ts";
import * as landscape from "../bed/gardener/landscape.ts";
import { eventually, passes, reset, runtime } from "../bed/index.ts";
import { expectCleanLogs } from "./health.ts";

const { cloudProfile, controllerDeployment, controllerRegistration, internalDomain, project, seed, shoot } = landscape;
const imports = { internalDomain, gardenerAdmissionController: { deploymentConfiguration: { replicaCount: 1 } } };
const shootKey = `${shoot.metadata.namespace}/${shoot.metadata.name}`;

for (const { version } of releases()) {
  for (const topology of topologies) {
    describe(`the real Gardener ${version} in ${topology.name}`, () => {
      const { cluster } = topology;
      const { succeed, attempt } = runner(topology, { version });
      // Admission plugins read from caches, which may not yet hold the object created just before.
      const create = (object) => eventually(() => cluster.create(object), { timeout: 20_000, interval: 500 });

      before(async () => {
        await reset();
        await useRealPrograms();
        await succeed("reconcile", imports);
      });

      it("is ready when reconcile ends", () => expectServing(topology));

      it("gives a Project its namespace and roles", async () => {
        await create(project);
        await eventually(async () => (await cluster.get("Project", "dev")).status?.phase === "Ready");
        expect((await cluster.get("Namespace", "garden-dev")).metadata.labels).to.include({
          "gardener.cloud/role": "project",
        });
        const bindings = await cluster.list("RoleBinding", { namespace: "garden-dev" });
        expect(bindings.map(({ metadata }) => metadata.name)).to.include("gardener.cloud:system:project-member");
        expect(await cluster.get("ClusterRole", "gardener.cloud:system:project:dev")).not.to.equal(undefined);
      });

      it("schedules a Shoot onto a Seed", async () => {
        for (const object of [controllerRegistration, cloudProfile, seed, shoot]) await create(object);
        await eventually(
          passes(async () => {
            // There is no gardenlet, so the controller manager keeps taking this status back.
            await cluster.status("Seed", seed.metadata.name, landscape.readySeedStatus());
            expect((await cluster.get("Shoot", shootKey)).spec.seedName).to.equal(seed.metadata.name);
          }),
        );
      });

      it("refuses a kubeconfig that runs a command, through the admission controller", async () => {
        const user = {
          exec: { apiVersion: "client.authentication.k8s.io/v1", command: "true", interactiveMode: "Never" },
        };
        const kubeconfig = JSON.stringify({ apiVersion: "v1", kind: "Config", users: [{ name: "user", user }] });
        const secret = { metadata: { name: "kubeconfig" }, stringData: { kubeconfig } };
        const { body } = await cluster.raw("POST", "/api/v1/namespaces/garden-dev/secrets", secret);
        expect(body.message).to.match(/"validate-kubeconfig-secrets.gardener.cloud" denied .*exec/);
      });

      it("stores a ControllerDeployment as ciphertext", async () => {
        await create(controllerDeployment);
        const [{ value }] = await readEtcd("controllerdeployments");
        expect(value)
          .to.match(/^k8s:enc:aescbc:v1:/)
          .and.not.include(controllerDeployment.helm.values.password);
      });

      it("stays ready, with no authorization, TLS or flag error in any log", async () => {
        await expectServing(topology);
        await expectCleanLogs();
      });

      it("is not deleted while the Seed exists", async () => {
        await cluster.patch("Shoot", shootKey, {
          metadata: { annotations: { "confirmation.gardener.cloud/deletion": "true" } },
        });
        await cluster.delete("Shoot", shootKey);
        await eventually(async () => !(await cluster.get("Shoot", shootKey)));
        const { code, stderr } = await attempt("delete", imports);
        expect(code, stderr).to.equal(1);
        expect(stderr).to.include(seed.metadata.name);
        await expectServing(topology);
      });

      it("is deleted once the Seed is gone", async () => {
        await eventually(passes(() => cluster.delete("Seed", seed.metadata.name)));
        await eventually(async () => !(await cluster.get("Seed", seed.metadata.name)));
        await succeed("delete", imports);
        expect(await runtime.list("Pod")).to.deep.equal([]);
      });

      it("reads the old ControllerDeployment after a new install", async () => {
        await succeed("reconcile", imports);
        const { helm } = await cluster.request(
          "GET",
          "/apis/core.gardener.cloud/v1/controllerdeployments/provider-test",
        );
        expect(helm).to.deep.equal(controllerDeployment.helm);
      });
    });
  }
}
