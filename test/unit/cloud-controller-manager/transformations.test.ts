import { expect } from "chai";
import { platformOf } from "../../../src/components/cloud-controller-manager/objects/platforms.ts";
import { parseYaml } from "../../../src/imports/document/yaml.ts";

let warnings;
async function transform(type, text, { gates = [], ...context } = {}) {
  warnings = [];
  const warn = (message, line) => warnings.push(`${line}: ${message}`);
  const { transform } = platformOf(type, context.azureCloudName);
  return transform(text, { serviceNetwork: [], featureGates: new Set(gates), warn, ...context });
}
const lines = (text) => text.replace(/ +=/g, " =").split("\n").filter(Boolean);

describe("the AWS cloud config", () => {
  const defaults = [
    "DisableSecurityGroupIngress = false",
    "ClusterServiceLoadBalancerHealthProbeMode = Shared",
    "ClusterServiceSharedLoadBalancerHealthProbePort = 0",
  ];

  it("has three keys when empty, and a fourth with the gate", async () => {
    expect(lines(await transform("AWS", ""))).to.deep.equal(["[Global]", ...defaults]);
    const gates = ["AWSServiceLBNetworkSecurityGroup"];
    expect(lines(await transform("AWS", "[Global]\nNLBSecurityGroupMode = Other", { gates }))).to.deep.equal([
      "[Global]",
      ...defaults,
      "NLBSecurityGroupMode = Managed",
    ]);
  });

  it("ignores letter case, joins sections, lets the last value win and keeps each family", async () => {
    const text = `[global]
      nodeipfamilies = dropped
      NodeIPFamilies
      NodeIPFamilies = ipv6
      ZONE = first
      vpc =
      [GLOBAL]
      zone = "a;b"
      NodeIPFamilies = ipv4
      DisableSecurityGroupIngress
      ClusterServiceLoadBalancerHealthProbeMode = ServiceNodePort
      ClusterServiceSharedLoadBalancerHealthProbePort = 0x10`;
    expect(lines(await transform("AWS", text))).to.deep.equal([
      "[Global]",
      'Zone = "a;b"',
      "DisableSecurityGroupIngress = true",
      "NodeIPFamilies = ipv6",
      "NodeIPFamilies = ipv4",
      "ClusterServiceLoadBalancerHealthProbeMode = ServiceNodePort",
      "ClusterServiceSharedLoadBalancerHealthProbePort = 16",
    ]);
    expect(warnings).to.be.empty;
  });

  it("sorts overrides as text, and warns of what it drops or misses", async () => {
    const text = '[ServiceOverride "2"]\nurl=u\nService=s3\n[serviceoverride "10"]\nTypo=1\n[Other]\na=b';
    expect(lines(await transform("AWS", text)).slice(4)).to.deep.equal([
      '[ServiceOverride "10"]',
      '[ServiceOverride "2"]',
      "Service = s3",
      "URL = u",
    ]);
    expect(warnings.map((warning) => parseInt(warning))).to.deep.equal([1, 5, 4, 6]);
  });
});

describe("the Azure cloud config", () => {
  it("does not depend on the order of its keys", async () => {
    expect(await transform("Azure", '{"b": 1, "a": 2}')).to.equal(await transform("Azure", '{"a": 2, "b": 1}'));
  });

  const fixed = { vmType: "standard", clusterServiceLoadBalancerHealthProbeMode: "shared" };
  for (const [given, azureCloudName, expected] of [
    [{}, undefined, { cloud: "AzurePublicCloud", ...fixed }],
    [{ cloud: "", vmType: null }, "AzureChinaCloud", { cloud: "AzureChinaCloud", ...fixed }],
    [{ Cloud: "AZUREPUBLICCLOUD", VMTYPE: "vmss" }, "", { cloud: "AzurePublicCloud", ...fixed, vmType: "vmss" }],
    [
      { novel: { a: [1] }, clusterServiceLoadBalancerHealthProbeMode: "servicenodeport" },
      undefined,
      { cloud: "AzurePublicCloud", novel: { a: [1] }, ...fixed },
    ],
    [{ cloud: "anything" }, "AzureStackCloud", { cloud: "anything", vmType: "standard" }],
    [{ vmType: "vmss" }, "AzureStackCloud", { vmType: "vmss" }],
  ]) {
    it(`completes ${JSON.stringify(given)} for ${azureCloudName || "no cloud name"}`, async () => {
      expect(JSON.parse(await transform("Azure", JSON.stringify(given), { azureCloudName }))).to.deep.equal(expected);
    });
  }
});

describe("the OpenStack cloud config", () => {
  const global = ["use-clouds = true", "clouds-file = /etc/openstack/secret/clouds.yaml", "cloud = openstack"];

  it("is made from nothing", async () => {
    expect(lines(await transform("OpenStack", ""))).to.deep.equal([
      "[Global]",
      ...global,
      "[LoadBalancer]",
      "max-shared-lb = 1",
      "manage-security-groups = true",
    ]);
  });

  it("drops the legacy settings and keeps all others, repeated keys and subsections included", async () => {
    const text = `[global]
      Secret-Name = "openstack-credentials" ; as installed
      secret-namespace = kube-system
      kubeconfig-path =
      cloud = other
      region = one
      [BlockStorage]
      ignore-volume-az = true
      [Networking]
      public-network-name = a
      public-network-name = b
      [loadbalancer]
      use-octavia = true
      MAX-SHARED-LB = 3
      [LoadBalancerClass "Internal"]
      subnet-id = "#1"`;
    expect(lines(await transform("OpenStack", text))).to.deep.equal([
      "[global]",
      "region = one",
      ...global,
      "[Networking]",
      "public-network-name = a",
      "public-network-name = b",
      "[loadbalancer]",
      "MAX-SHARED-LB = 3",
      "manage-security-groups = true",
      '[LoadBalancerClass "Internal"]',
      'subnet-id = "#1"',
    ]);
  });
});

describe("the vSphere cloud config", () => {
  const ini = `# from the installer
    [Global]
    password = "0123#"
    insecure-flag = "1"
    port = 443
    [Workspace]
    server = old
    [VirtualCenter "vc.example"]
    datacenters = "DC1, DC2,"
    ip-family = ipv6,ipv4
    [Labels]
    zone = z
    [Nodes]
    internal-vm-network-name = inner`;
  const converted = {
    global: { password: "0123#", insecureFlag: true, port: 443 },
    vcenter: { "vc.example": { server: "vc.example", datacenters: ["DC1", "DC2"], ipFamily: ["ipv6", "ipv4"] } },
    labels: { zone: "z" },
    nodes: { internalVmNetworkName: "inner" },
  };
  const vSphere = async (text, context) => parseYaml(await transform("VSphere", text, context));

  it("turns INI into YAML, which then stays as it is", async () => {
    const text = await transform("VSphere", ini);
    expect(parseYaml(text)).to.deep.equal(converted);
    expect(warnings).to.be.empty;
    expect(await transform("VSphere", text)).to.equal(text);
  });

  it("keeps text in YAML as it is spelled, and leaves out what is empty", async () => {
    const text = "Global:\n  User: no\n  password: 0123\n  server: s\n  insecureFlag: off\n  caFile:\nlabels: {}\n";
    expect(await vSphere(text)).to.deep.equal({ global: { user: "no", password: "0123", server: "s" } });
  });

  it("rebuilds the vCenters, and adds one that only a failure domain names", async () => {
    const spec = {
      vcenters: [{ server: "a", port: 8443, datacenters: ["DC1"] }],
      failureDomains: [{ server: "b", topology: { datacenter: "DC9" } }],
    };
    expect(await vSphere(ini, { vsphere: { spec }, serviceNetwork: ["172.30.0.0/16"] })).to.deep.equal({
      global: converted.global,
      labels: converted.labels,
      vcenter: { a: spec.vcenters[0], b: { server: "b", datacenters: ["DC9"] } },
    });
  });

  for (const [serviceNetwork, ipFamily] of [
    [["fd00::/112"], ["ipv6"]],
    [
      ["fd00::/112", "172.30.0.0/16"],
      ["ipv6", "ipv4"],
    ],
  ]) {
    it(`lists the families of ${serviceNetwork} and excludes the shared addresses`, async () => {
      const spec = { nodeNetworking: { external: { network: "out", excludeNetworkSubnetCidr: ["10.0.0.0/8"] } } };
      const status = { apiServerInternalIPs: ["192.0.2.1"], ingressIPs: ["fd01::1"] };
      const { global, nodes } = await vSphere(ini, { vsphere: { spec, status }, serviceNetwork });
      expect(global.ipFamily).to.deep.equal(ipFamily);
      expect(nodes).to.deep.equal({
        externalVmNetworkName: "out",
        excludeExternalNetworkSubnetCidr: "10.0.0.0/8,192.0.2.1/32,fd01::1/128,fd69::2/128",
        excludeInternalNetworkSubnetCidr: "192.0.2.1/32,fd01::1/128,fd69::2/128",
      });
      expect(warnings.join()).to.include("no vCenter");
    });
  }
});

describe("a cloud config without a transformation", () => {
  for (const [type, text] of [
    ["GCP", "; note\r\n[global]\r\nnode-tags=a\r\nnode-tags=b"],
    ["IBMCloud", '[kubernetes]\nconfig-file = ""\n'],
    ["PowerVS", ""],
    ["Nutanix", '{ "prismCentral": {} }\n'],
  ]) {
    it(`stays byte for byte on ${type}`, async () => expect(await transform(type, text)).to.equal(text));
  }
});

describe("a bad cloud config", () => {
  const legacy = "[Global]\nsecret-name = openstack-credentials\nsecret-namespace = kube-system\n";
  for (const [type, text, line, message] of [
    ["AWS", "[Global]\nDisableSecurityGroupIngress = hunter2", 2, "must be true or false"],
    ["AWS", "[Global]\nClusterServiceSharedLoadBalancerHealthProbePort = 2147483648", 2, "whole number"],
    ["AWS", "[Global]\n\nzone", 3, "Zone needs a value"],
    ["Azure", " \n", undefined, "is empty"],
    ["Azure", '{\n"aadClientSecret": hunter2\n}', 2, "not valid JSON"],
    ["Azure", '{\n"a": 1,\n}', 3, "not valid JSON"],
    ["Azure", '{\r\n"a": "hunter2\tx"}', 2, "not valid JSON"],
    ["Azure", '\n["hunter2"]', 2, "must be a JSON object"],
    ["Azure", '{\n"a": 1,\n"cloud": "hunter2"}', 3, "conflicts with the infrastructure"],
    ["Azure", '{"vmType": 1}', 1, "must be a string"],
    ["Azure", '{\n"useInstanceMetadata": "true"}', 2, "unquoted boolean"],
    ["Azure", '{"cloudProviderBackoffDuration": "6"}', 1, "unquoted number"],
    ["OpenStack", `${legacy}secret-name = hunter2`, 4, "must set secret-name = openstack-credentials"],
    ["OpenStack", `${legacy}kubeconfig-path = hunter2`, 4, "must not set kubeconfig-path"],
    ["OpenStack", "\n[Global]\nsecret-name = openstack-credentials", 2, "must set secret-namespace"],
    ["VSphere", "# nothing\n", undefined, "is empty"],
    ["VSphere", "; nothing\n", undefined, "is empty"],
    ["VSphere", "password = hunter2\n[Global]", 1, "needs a [Section]"],
    ["VSphere", "[Global]\nport = hunter2", 2, "whole number"],
    ["VSphere", "password: hunter2", 1, "none of the sections"],
    ["VSphere", "hunter2", 1, "must be a YAML map"],
    ["VSphere", "global:\n  password: hunter2: x\n", 2, "not valid YAML"],
    ["VSphere", "global:\n  password: *hunter2\n", 2, "alias"],
    ["VSphere", "global:\n  password: [hunter2]\n", 2, "single value"],
    ["VSphere", "vcenter:\n  a:\n    datacenters: hunter2\n", 3, "must be a list"],
    ["GCP", '[global]\ntoken-body = "hunter2', 2, "not closed"],
    ["Nutanix", "{\n'password': 'hunter2'}", 2, "not valid JSON"],
  ]) {
    it(`${JSON.stringify(text)} is refused on ${type} with its line`, async () => {
      const error = await transform(type, text).catch((thrown) => thrown);
      expect(error).to.include({ name: "DocumentError", line });
      expect(error.message).to.include(message).and.not.include("hunter2");
      expect(error.cause).to.equal(undefined);
    });
  }
});
