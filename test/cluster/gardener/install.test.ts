import { X509Certificate } from "node:crypto";
import { statSync } from "node:fs";
import { expect } from "chai";
import { containerLogs, topologies } from "../../bed/gardener/index.ts";
import {
  apiServices,
  expectServing,
  expectWebhooksAnswer,
  podNames,
  runner,
  workloads,
} from "../../bed/gardener/installation.ts";
import { internalDomain } from "../../bed/gardener/landscape.ts";
import { withTraffic } from "../../bed/gardener/traffic.ts";
import { beyondLease, garden, recordWrites, reset, runtime, writesDuring } from "../../bed/index.ts";

const domain = (name) => ({
  provider: "test",
  domain: `${name}.example.test`,
  stringCredentials: { token: `token-of-${name}` },
});
const domains = { internalDomain, defaultDomains: [domain("one"), domain("two")] };

for (const topology of topologies) {
  describe(`Gardener in ${topology.name}`, () => {
    const { cluster } = topology;
    const { succeed } = runner(topology);
    let first, installWrites, gardenRequests;

    before(async () => {
      await reset();
      await runtime.namespace("garden", { "pod-security.kubernetes.io/enforce": "restricted" });
      const writes = await recordWrites();
      const mark = await cluster.mark();
      first = await succeed([], domains, { env: { OPERATION: "RECONCILE" } });
      installWrites = await writes();
      gardenRequests = await cluster.requests(mark);
    });

    describe("a first install", () => {
      it("serves the Gardener API from pods that the restricted level admits", async () => {
        await expectServing(topology);
        const { metadata } = await runtime.get("Namespace", "garden");
        expect(metadata.labels).to.include({ "pod-security.kubernetes.io/enforce": "restricted" });
      });

      it("registers webhooks that the API server can call", () => expectWebhooksAnswer(topology));

      it("starts no program before what it needs is there", async () => {
        expect((await containerLogs()).filter(({ exitCode }) => exitCode !== undefined)).to.deep.equal([]);
      });

      it("writes keys and RBAC, then the API server, its APIServices, the other three, and last the webhooks", () => {
        const positions = (resource, names) =>
          installWrites.flatMap((write, index) =>
            write.resource === resource && write.code === 201 && (names?.includes(write.name) ?? true) ? [index] : [],
          );
        const steps = [
          [...positions("secrets", ["gardener-apiserver-encryption-config"]), ...positions("clusterrolebindings")],
          positions("deployments", ["gardener-apiserver"]),
          positions("apiservices"),
          positions("deployments", workloads.slice(1)),
          [...positions("validatingwebhookconfigurations"), ...positions("mutatingwebhookconfigurations")],
        ];
        for (const step of steps) expect(step).not.to.be.empty;
        for (const [index, step] of steps.slice(1).entries())
          expect(Math.min(...step), `step ${index + 2}`).to.be.above(Math.max(...steps[index]));
      });

      it("starts the other three only once every API group answers, since they exit otherwise", async () => {
        const start = installWrites.find(
          ({ resource, name }) => resource === "deployments" && name !== "gardener-apiserver",
        ).time;
        const answered = gardenRequests
          .filter(({ code, time }) => code === 200 && time < start)
          .map(({ uri }) => uri.split("?")[0]);
        expect(answered).to.include.members(
          (await apiServices(cluster)).map(({ spec }) => `/apis/${spec.group}/${spec.version}`),
        );
      });

      it("keeps workloads in the runtime cluster and the API in the garden", async () => {
        expect(await garden.list("Deployment")).to.be.empty;
        expect(await apiServices(topology.virtual ? runtime : garden)).to.be.empty;
      });

      it("publishes the version and the domains", async () => {
        expect(
          (await cluster.get("ConfigMap", "gardener-system-public/gardener-info")).data.gardenerAPIServer,
        ).to.include("v1.149.3");
        expect(await cluster.secretData("garden/default-domain-one-example-test")).to.deep.equal({
          token: "token-of-one",
        });
        expect(await cluster.secretData("garden/internal-domain-internal-example-test")).to.deep.equal({
          token: "dns-token",
        });
      });

      it("exports the identity, key and certificates that are in use, for the owner's eyes only", async () => {
        const { exports, exportsPath } = first;
        expect(statSync(exportsPath).mode & 0o777).to.equal(0o600);
        expect((await cluster.get("ConfigMap", "kube-system/cluster-identity")).data["cluster-identity"]).to.equal(
          exports.gardenerIdentity,
        );
        const encryption = await runtime.secretData("garden/gardener-apiserver-encryption-config");
        expect(encryption["encryption-config.yaml"]).to.equal(exports.gardenerAPIServerEncryptionConfiguration);
        const [{ spec }] = await apiServices(cluster);
        const trusted = new X509Certificate(Buffer.from(spec.caBundle, "base64"));
        expect(trusted.fingerprint256).to.equal(new X509Certificate(exports.gardenerAPIServerCA.crt).fingerprint256);
        expect(new X509Certificate(exports.gardenerAPIServerTLSServing.crt).verify(trusted.publicKey)).to.equal(true);
      });

      it("prints no secret", () => {
        const key = first.exports.gardenerAPIServerEncryptionConfiguration.match(/secret: "?([^"\s]+)/)[1];
        for (const secret of [key, "PRIVATE KEY", "token-of-one", runtime.token])
          expect(first.stdout + first.stderr).not.to.include(secret);
      });
    });

    describe("later runs", () => {
      beforeEach(() => succeed("reconcile", domains));

      it("a repeat writes nothing but the Lease, restarts no pod and exports the same", async () => {
        const pods = await podNames();
        const writes = await recordWrites();
        const { exports } = await succeed("reconcile", domains);
        expect(beyondLease(await writes())).to.deep.equal([]);
        expect(await podNames()).to.deep.equal(pods);
        expect(exports).to.deep.equal(first.exports);
      });

      it("a removed domain loses its Secret, and the others stay", async () => {
        const writes = await writesDuring(() => succeed("reconcile", { ...domains, defaultDomains: [domain("two")] }));
        const changes = writes.filter((write) => !write.includes("/groundwork-"));
        expect(changes).to.deep.equal(["delete secrets/default-domain-one-example-test"]);
        expect(await cluster.get("Secret", "garden/default-domain-one-example-test")).to.equal(undefined);
      });

      it("a hand edit is repaired, and a stranger's annotation stays", async () => {
        const role = "gardener.cloud:system:scheduler";
        const { rules } = await cluster.get("ClusterRole", role);
        await cluster.patch("ClusterRole", role, {
          metadata: { annotations: { note: "mine" } },
          rules: [...rules, { apiGroups: ["*"], resources: ["*"], verbs: ["*"] }],
        });
        await cluster.patch("Secret", "garden/default-domain-one-example-test", { stringData: { token: "edited" } });
        await cluster.delete("APIService", "v1alpha1.operations.gardener.cloud");
        await runtime.patch("Deployment", "garden/gardener-scheduler", [
          { op: "replace", path: "/spec/replicas", value: 0 },
          { op: "add", path: "/spec/template/spec/containers/0/args/-", value: "--edited" },
        ]);

        await succeed("reconcile", domains);
        await expectServing(topology);
        const repaired = await cluster.get("ClusterRole", role);
        expect(repaired.rules).to.deep.equal(rules);
        expect(repaired.metadata.annotations).to.include({ note: "mine" });
        expect(await cluster.secretData("garden/default-domain-one-example-test")).to.deep.equal({
          token: "token-of-one",
        });
        const { spec } = await runtime.get("Deployment", "garden/gardener-scheduler");
        expect(spec.replicas).to.equal(1);
        expect(spec.template.spec.containers[0].args).not.to.include("--edited");
      });

      it("a changed value rolls the pods that use it and no others, while the API keeps answering", async () => {
        const others = await podNames("scheduler");
        const changed = { ...domains, gardenerAPIServer: { componentConfiguration: { logLevel: "debug" } } };
        const { result, failures } = await withTraffic(topology, () => succeed("reconcile", changed));
        expect(failures).to.deep.equal([]);
        await expectServing(topology);
        const [name] = await podNames("apiserver");
        expect((await runtime.get("Pod", `garden/${name}`)).spec.containers[0].args).to.include("--log-level=debug");
        expect(await podNames("scheduler")).to.deep.equal(others);
        expect(result.exports).to.deep.equal(first.exports);
      });
    });
  });
}
