import { expect } from "chai";
import { load } from "js-yaml";
import { groundwork, reset, runtime, succeed } from "../../bed/index.ts";
import { allKinds, authority, cloudConf, clusterOperator, conditions, configHash, deployment } from "./fixtures.ts";
import { expectNoPassword, infrastructure, inputFor, inputOf, installKinds, ns } from "./fixtures.ts";
import { putConfig, putConfigMap, recorded, settled } from "./fixtures.ts";

const source = { name: "cloud-provider-config", key: "config" };

/** What the controller's newest pods read. */
async function bundle() {
  const [{ spec }] = await runtime.list("Deployment", { namespace: ns });
  const { configMap } = spec.template.spec.volumes.find(({ configMap }) =>
    configMap?.name.startsWith("ccm-trusted-ca"),
  );
  return (await runtime.get("ConfigMap", `${ns}/${configMap.name}`)).data["ca-bundle.crt"];
}

async function putInfrastructure(platformStatus, platformSpec = {}) {
  const status = { infrastructureName: "demo-x7k2p", controlPlaneTopology: "HighlyAvailable", platformStatus };
  await putConfig("Infrastructure", { cloudConfig: source, platformSpec }, status);
}

async function putGates(names) {
  const entry = (version, enabled) => ({ version, enabled: enabled.map((name) => ({ name })) });
  await putConfig(
    "FeatureGate",
    {},
    { featureGates: [entry("4.21.0", ["CloudControllerManagerWebhook"]), entry("4.22.0", names)] },
  );
}

describe("the cloud controller manager's inputs", () => {
  let cloudCA, proxyCA, systemCA;
  before(async () => ([cloudCA, proxyCA, systemCA] = await Promise.all(["cloud", "proxy", "system"].map(authority))));
  beforeEach(reset);

  it("give the same operands from the cluster's objects as from the imports", async () => {
    const config = '[Global]\npassword = "hunter2;x"\n[VirtualCenter "old.example"]\ndatacenters = DC0\n';
    const domain = (name, datacenter) => ({
      name,
      region: "east",
      zone: name,
      server: "vc.example",
      topology: {
        datacenter,
        computeCluster: `/${datacenter}/host/c`,
        datastore: `/${datacenter}/datastore/d`,
        networks: ["n"],
      },
    });
    const vcenters = [{ server: "vc.example", port: 443, datacenters: ["DC1"] }];
    const platformSpec = {
      type: "VSphere",
      vsphere: { vcenters, failureDomains: [domain("a", "DC1"), domain("b", "DC2")] },
    };
    const platformStatus = {
      type: "VSphere",
      vsphere: { apiServerInternalIPs: ["192.0.2.1", "fd01::1"], ingressIPs: ["192.0.2.2"] },
    };
    const serviceNetwork = ["172.30.0.0/16", "fd02::/112"];
    const proxy = { httpsProxy: "http://proxy.example:3128", noProxy: ".cluster.local" };
    const ciphers = ["ECDHE-RSA-AES128-GCM-SHA256"];

    await installKinds(allKinds);
    await putInfrastructure(platformStatus, platformSpec);
    await putGates(["VSphereMultiVCenterDay2"]);
    await putConfig("Network", { serviceNetwork });
    await putConfig("Proxy", { trustedCA: { name: "user-ca" } }, proxy);
    const tlsSecurityProfile = { type: "Custom", custom: { minTLSVersion: "VersionTLS11", ciphers } };
    await putConfig("APIServer", { tlsAdherence: "StrictAllComponents", tlsSecurityProfile });
    await putConfigMap("openshift-config", "user-ca", { "ca-bundle.crt": proxyCA });
    await putConfigMap("openshift-config", source.name, { config, "ca-bundle.pem": cloudCA });
    expectNoPassword(await succeed("reconcile", inputOf({ systemTrustBundle: systemCA })));

    const excluded = "192.0.2.1/32,fd01::1/128,192.0.2.2/32,fd69::2/128";
    const data = await cloudConf();
    expect(data).to.have.keys("cloud.conf", "ca-bundle.pem");
    expect(load(data["cloud.conf"])).to.deep.equal({
      global: { password: "hunter2;x", ipFamily: ["ipv4", "ipv6"] },
      vcenter: { "vc.example": { server: "vc.example", port: 443, datacenters: ["DC1", "DC2"] } },
      labels: { zone: "openshift-zone", region: "openshift-region" },
      nodes: { excludeInternalNetworkSubnetCidr: excluded, excludeExternalNetworkSubnetCidr: excluded },
    });
    expect((await runtime.get("ConfigMap", "openshift-config-managed/kube-cloud-config")).data).to.deep.equal(data);
    expect(await bundle()).to.equal(cloudCA + proxyCA + systemCA);
    const live = await deployment("vsphere");
    expect(live.spec.template.spec.containers[0].command[2]).to.include(
      "--tls-cipher-suites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 ",
    );
    expect(configHash(live), "a hash although the optional Secret is absent").to.match(/^[0-9a-f]{64}$/);

    const imported = inputOf({
      infrastructure: infrastructure("VSphere", { platformStatus, platformSpec }),
      cloudConfig: { config, caBundle: cloudCA },
      serviceNetwork,
      proxy: { ...proxy, trustedCA: proxyCA },
      featureGates: { VSphereMultiVCenterDay2: true, VSphereMixedNodeEnv: false },
      tls: { minVersion: "VersionTLS11", cipherSuites: ciphers },
      systemTrustBundle: systemCA,
    });
    expect((await recorded(() => succeed("reconcile", imported))).writes).to.be.empty;

    const { requests } = await recorded(() => succeed("delete", inputOf({})));
    expect(requests.filter(({ namespace }) => namespace?.startsWith("openshift-config"))).to.be.empty;
    expect(await deployment("vsphere")).to.equal(undefined);
    expect((await runtime.get("ConfigMap", `openshift-config/${source.name}`)).data.config).to.equal(config);
  });

  it("take AWS's config from the managed ConfigMap, and follow the gates and an immutable source", async () => {
    await installKinds(["Infrastructure", "FeatureGate"]);
    await putInfrastructure({ type: "AWS" });
    await putGates([]);
    await putConfigMap("openshift-config", source.name, { config: "[Global]\nZone = ignored" });
    const extra = { binaryData: { blob: "AAEC" }, immutable: true };
    await putConfigMap("openshift-config-managed", "kube-cloud-config", { "cloud.conf": "" }, extra);
    const keys = async () => (await cloudConf())["cloud.conf"].match(/^\w+/gm);

    await succeed("reconcile", inputOf({}));
    expect(await keys()).to.have.length(3);
    await putGates(["AWSServiceLBNetworkSecurityGroup"]);
    await succeed("reconcile", inputOf({}));
    expect((await keys()).slice(3)).to.deep.equal(["NLBSecurityGroupMode"]);
    expect(await runtime.get("ConfigMap", `${ns}/cloud-conf`)).to.deep.include(extra);

    await runtime.delete("Infrastructure", "cluster");
    const { code, stderr, writes } = await recorded(() => groundwork("reconcile", inputOf({})));
    expect([code, writes]).to.deep.equal([1, []]);
    expect(stderr).to.include("the platform is no longer known");
  });

  async function expectRefused(prefix, input, place) {
    const before = await Promise.all([cloudConf(), deployment(prefix)]);
    const run = await recorded(() => groundwork("reconcile", input));
    expect(run.code).to.equal(2);
    expect(run.stderr).to.include(place);
    expectNoPassword(run);
    expect(run.writes).to.deep.equal(["clusteroperators/status"]);
    expect(await Promise.all([cloudConf(), deployment(prefix)])).to.deep.equal(before);
    expect(await conditions()).to.deep.equal({
      ...settled,
      Degraded: "True SyncingFailed",
      Upgradeable: "False",
      CloudConfigControllerAvailable: "False SyncingFailed",
      CloudConfigControllerDegraded: "True SyncingFailed",
    });
    expect(JSON.stringify(await clusterOperator()))
      .to.include(place)
      .and.not.include("hunter2");
  }

  it("refuse an imported Azure config for another cloud, and write only the status", async () => {
    await installKinds();
    await succeed("reconcile", inputFor("Azure"));
    const bad = inputFor("Azure", {
      cloudConfig: { config: '{"aadClientSecret": "hunter2",\n"cloud": "AzureChinaCloud"}' },
    });
    await expectRefused("azure", bad, "cloudControllerManager.cloudConfig.config: line 2");
    const { code, stderr } = await groundwork("validate", bad);
    expect([code, stderr.includes("line 2")]).to.deep.equal([2, true]);
  });

  it("refuse a foreign OpenStack Secret in the cluster's config, before and after an install", async () => {
    await installKinds(["ClusterOperator", "Infrastructure"]);
    await putInfrastructure({ type: "OpenStack" });
    const put = (config) => putConfigMap("openshift-config", source.name, { config });
    const input = inputOf({ featureGates: {}, credentials: { "clouds.yaml": "clouds: {}" } });
    const bad = "[Global]\npassword = hunter2\nsecret-name = foreign";

    await put(bad);
    const first = await recorded(() => groundwork("reconcile", input));
    expect([first.code, first.writes]).to.deep.equal([2, ["clusteroperators", "clusteroperators/status"]]);
    await put("");
    await succeed("reconcile", input);
    expect(await conditions()).to.deep.equal(settled);
    await put(bad);
    await expectRefused("openstack", input, `ConfigMap/openshift-config/${source.name}, key config: line 3`);
  });

  it("restart the pods for a new config, CA or credential, and give the proxy to containers alone", async () => {
    const proxy = {
      httpProxy: "http://user:pa$(X)@proxy.example",
      httpsProxy: "",
      noProxy: ".example",
      trustedCA: cloudCA,
    };
    const settings = { proxy, cloudConfig: { config: "{}", caBundle: cloudCA }, systemTrustBundle: systemCA };
    const hashes = new Set();
    const change = async (more) => {
      const run = await succeed(["reconcile", "--no-wait"], inputFor("Azure", Object.assign(settings, more)));
      hashes.add(configHash(await deployment("azure")));
      return run;
    };

    await change({});
    expect(await bundle()).to.equal(cloudCA + systemCA);
    for (const { spec } of [
      await deployment("azure"),
      await runtime.get("DaemonSet", `${ns}/azure-cloud-node-manager`),
    ]) {
      expect(spec.template.spec.containers[0].env.filter(({ name }) => name.endsWith("PROXY"))).to.deep.equal([
        { name: "HTTP_PROXY", value: "http://user:pa$$(X)@proxy.example" },
        { name: "NO_PROXY", value: ".example" },
      ]);
      expect(spec.template.spec.initContainers[0].env).to.equal(undefined);
    }
    await change({ proxy: { trustedCA: proxyCA } });
    const { stderr } = await change({
      cloudConfig: { config: '{"location": "west"}' },
      proxy: { trustedCA: proxyCA.replace(/\n.{8}/, "\n") },
    });
    expect(stderr).to.match(/proxy\.trustedCA.*left out of the trust bundle/);
    expect(await bundle()).to.equal(systemCA);
    await change({ cloudConfig: { config: '{"location": "east"}' } });
    await change({ credentials: { password: "another" } });
    expect(hashes.size).to.equal(5);

    await change({ credentials: undefined });
    expect(await runtime.secretData(`${ns}/azure-cloud-credentials`)).to.deep.equal({ password: "another" });
    await runtime.delete("Secret", `${ns}/azure-cloud-credentials`);
    expect((await change({})).stderr).to.include("azure-cloud-credentials: does not exist");
    expect(hashes.size, "the running pods are left alone").to.equal(5);
  });
});
