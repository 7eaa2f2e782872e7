import { expect } from "chai";
import { CONFIGURATION_CRD } from "../../../src/components/cluster-proxy/objects/crds.ts";
import { crdObject } from "../../../src/manifests/crds.ts";
import { groundwork, reset, runtime, sharedPath, succeed, writesDuring } from "../../bed/index.ts";
import { NS, configurationOf, hostname } from "../../unit/cluster-proxy/sample.ts";
import { configuration, containerOf, contentsOf, input, installClusterSets, reconcile } from "./hub.ts";

describe("cluster-proxy's ManagedProxyConfiguration", () => {
  beforeEach(reset);

  it("can be the input, and then stays the user's", async () => {
    const block = { fromConfiguration: true };
    const absent = await groundwork("reconcile", input(block));
    expect(absent.code).to.equal(2);
    expect(absent.stderr).to.include("ManagedProxyConfiguration/cluster-proxy does not exist");

    await runtime.installCrd(
      sharedPath("reference/crds/managedproxyconfigurations.yaml") ?? crdObject(CONFIGURATION_CRD),
    );
    const entrypoint = { type: "Hostname", hostname: { value: "proxy.example.test" } };
    const { spec, metadata } = await runtime.create(configurationOf({ namespace: "tunnels", replicas: 1, entrypoint }));
    await runtime.namespace(NS);
    const profile = { metadata: { name: "ocm-tls-profile", namespace: NS }, data: { minTLSVersion: "VersionTLS13" } };
    await runtime.create({ apiVersion: "v1", kind: "ConfigMap", ...profile });

    const { exports } = await reconcile(block);
    expect(exports).to.include({
      proxyEndpoint: "proxy-entrypoint.tunnels:8090",
      agentEndpoint: "proxy.example.test:8091",
    });
    const deployment = await runtime.get("Deployment", "tunnels/cluster-proxy");
    expect(deployment.metadata.ownerReferences[0].uid).to.equal(metadata.uid);
    expect(containerOf(deployment).image).to.equal("registry.example/server:v1");
    expect(containerOf(deployment).args).to.include("--tls-min-version=VersionTLS13");
    expect((await configuration()).status.conditions[0]).to.include({ reason: "SuccessfullyDeployed" });

    const forgotten = await groundwork("reconcile", input({}));
    expect(forgotten.code).to.equal(1);
    expect(forgotten.stderr).to.include("Set clusterProxy.fromConfiguration");

    await succeed("delete", input(block));
    expect([...(await contentsOf(runtime, "tunnels")), ...(await contentsOf(runtime))]).to.be.empty;
    expect((await configuration()).spec).to.deep.equal(spec);
  });

  it("gets our own CRDs on a hub without any, which settles even as its own managed cluster", async () => {
    await installClusterSets();
    const block = {
      server: { replicas: 1, nodeSelector: { zone: "a" }, tolerations: [{ key: "a", operator: "Exists" }] },
      entrypoint: hostname,
      userServer: { additionalSANs: ["user.example.test"] },
      serviceResolvers: [{ name: "hello", clusterSet: "prod", namespace: "default", service: "hello" }],
      agent: { clusterName: "local-cluster", clusterLabels: {}, replicas: 1 },
    };
    const itself = { hostedCluster: runtime.target };
    await reconcile(block, itself);
    expect((await configuration()).spec.proxyServer.nodePlacement.nodeSelector).to.deep.equal({ zone: "a" });
    expect(await writesDuring(() => reconcile(block, itself))).to.be.empty;
  });

  it("gets no status from a run that is refused", async () => {
    const block = { server: { replicas: 0 } };
    await reconcile(block);
    await runtime.delete("Secret", `${NS}/proxy-client`);
    await runtime.putSecret(
      `${NS}/proxy-client`,
      {},
      { annotations: { "cert-manager.io/certificate-name": "client" } },
    );
    const refused = async () => expect((await groundwork("reconcile", input(block))).code).to.equal(1);
    expect(await writesDuring(refused)).to.be.empty;
  });
});
