import { expect } from "chai";
import { merged } from "../../bed/merged.ts";
import { base, configured, entry, read, specified, targetAt } from "./input.ts";

const withSeeds = (...seeds) => ({ ...base, seeds });
const withObjects = (...objects) => ({ ...base, gardenContents: { objects } });
const SPEC = "seeds[0].componentConfiguration.seedConfig.spec";
const remote = { seedCluster: targetAt("remote"), gardenServer: "https://api.garden.example.com" };

describe("the imports of a landscape's Seeds", () => {
  it("take the version, the registry and the internal domain from the control plane", async () => {
    const { parts, errors } = await read({
      ...withSeeds(entry()),
      registryOverrides: { "europe-docker.pkg.dev": "mirror.example" },
    });
    expect(errors).to.deep.equal([]);
    const { image, imports } = parts["seed/first"];
    expect(image).to.equal("mirror.example/gardener-project/releases/gardener/gardenlet:v1.149.3");
    expect(imports.componentConfiguration.seedConfig.spec.dns.internal).to.deep.equal({
      type: "test",
      domain: "internal.example.com",
      credentialsRef: {
        apiVersion: "v1",
        kind: "Secret",
        namespace: "garden",
        name: "internal-domain-internal-example-com",
      },
    });
  });

  it("take the default domains by priority and then in their order, unless they list their own", async () => {
    const domain = (name, more) => ({ domain: `${name}.test`, provider: "test", stringCredentials: {}, ...more });
    const defaultDomains = [
      domain("c"),
      domain("b"),
      domain("d", { priority: -1 }),
      domain("a", { priority: 1, zone: "Z1" }),
    ];
    const defaultsOf = async (seed) =>
      (await read({ ...withSeeds(seed), defaultDomains })).parts["seed/first"].imports.componentConfiguration.seedConfig
        .spec.dns.defaults;
    const inherited = await defaultsOf(entry());
    expect(inherited.map((one) => one.domain)).to.deep.equal(["a.test", "c.test", "b.test", "d.test"]);
    expect(inherited[0]).to.deep.equal({
      type: "test",
      domain: "a.test",
      zone: "Z1",
      credentialsRef: { apiVersion: "v1", kind: "Secret", namespace: "garden", name: "default-domain-a-test" },
    });
    const own = await defaultsOf(entry(specified({ dns: { defaults: [{ type: "test", domain: "b.test" }] } })));
    expect(own).to.deep.equal([inherited[2]]);
  });

  it("warn of each field that a Seed needs in production", async () => {
    const warned = async (spec) =>
      (await read(withSeeds(entry(specified(spec))))).warnings.filter((text) => text.startsWith(SPEC));
    expect((await warned({})).map((text) => text.slice(SPEC.length + 1).split(": is not set, so ")[0])).to.have.members(
      ["backup", "networks.blockCIDRs", "networks.nodes", "networks.shootDefaults.services"],
    );
    const networks = { nodes: "10.250.0.0/16", blockCIDRs: [], shootDefaults: { services: "100.64.0.0/13" } };
    expect(await warned({ networks, backup: { provider: "test", credentialsRef: { name: "a" } } })).to.deep.equal([]);
  });

  it("may stay a version behind, and find an exposed garden from another cluster", async () => {
    const exposed = {
      virtualGarden: { kubeAPIServer: { dnsAccessDomain: "garden.example.com", service: { type: "LoadBalancer" } } },
    };
    const { parts } = await read(
      merged(withSeeds(entry({ version: "v1.148.2", seedCluster: targetAt("remote") })), exposed),
    );
    expect(parts["seed/first"]).to.nested.include({
      version: "v1.148.2",
      "exposure.server": "https://api.garden.example.com",
    });
  });

  it("accept those of 2022, and warn of what is gone", async () => {
    const former = {
      ...entry(
        configured({ kubernetesLogLevel: 2, server: { https: { port: 2720 } }, controllers: { shootMigration: {} } }),
      ),
      apiVersion: "gardenlet.gardener.landscaper.gardener.cloud/v1alpha1",
      kind: "Imports",
      version: "v1.149.3",
      seedCluster: targetAt("seed"),
      gardenCluster: targetAt("garden"),
      deploymentConfiguration: { vpa: true, replicaCount: 1 },
    };
    const internal = { type: "test", domain: "internal.example.com", credentialsRef: { name: "dns" } };
    const { parts, warnings } = await read(
      merged(former, specified({ dns: { internal }, secretRef: { name: "seed" } })),
    );
    expect(parts).to.have.keys("gardenlet");
    expect(warnings.filter((text) => !text.includes("is not set, so")))
      .to.have.length(5)
      .and.satisfy((all) => all.every((text) => text.includes("is ignored")));
  });

  for (const [expected, ...seeds] of [
    ["seeds[0].version: a gardenlet of v1.149.4 cannot be newer", entry({ version: "v1.149.4" })],
    ["seeds[0].version: a gardenlet of v1.146.0 is more than 2", entry({ version: "v1.146.0" })],
    [`${SPEC}.networks.services: overlaps with pods`, entry(specified({ networks: { services: "10.2.1.0/24" } }))],
    [
      `${SPEC}.networks.blockCIDRs[0]: must be a range`,
      entry(specified({ networks: { blockCIDRs: ["169.254.169.254"] } })),
    ],
    [
      `${SPEC}.networks.shootDefaults.pods: must be a range`,
      entry(specified({ networks: { shootDefaults: { pods: "a" } } })),
    ],
    [
      `${SPEC}.backup.secretRef: no longer exists`,
      entry(specified({ backup: { provider: "test", secretRef: { name: "a" } } })),
    ],
    [`${SPEC}.backup.credentialsRef: is required`, entry(specified({ backup: { provider: "test" } }))],
    [`${SPEC}.ingres: is not a known field; did you mean ingress?`, entry(specified({ ingres: {} }))],
    ["seeds[0].seedBackupCredentials: needs a Secret in", entry({ seedBackupCredentials: { key: "YQ==" } })],
    ["seeds[0].seedDNSCredentials.key: must be base64", entry({ seedDNSCredentials: { key: "not base64!" } })],
    [
      "gardenClientConnection.kubeconfig: cannot be set",
      entry(configured({ gardenClientConnection: { kubeconfig: "a" } })),
    ],
    [
      "featureGates.VPAInPlaceUpdates: is not a feature gate of a gardenlet of v1.149",
      entry(configured({ featureGates: { VPAInPlaceUpdates: true } })),
    ],
    [
      "seeds[0].imageVectorOverwrite: must be YAML with a list named images",
      entry({ imageVectorOverwrite: "image: a" }),
    ],
    [
      "seeds[0].deploymentConfiguration.podLabels.role: must be gardenlet",
      entry({ deploymentConfiguration: { podLabels: { role: "a" } } }),
    ],
    ["seeds[0].gardenCluster: cannot be set", entry({ gardenCluster: targetAt("garden") })],
    ["seeds[0].gardenServer: is required", entry({ seedCluster: targetAt("remote") })],
    ["metadata.name: the name first is also that of seeds[0]", entry(), entry(remote)],
    ["seeds[1].seedCluster: the cluster", entry(), entry({}, "second")],
    [
      "Secret/garden/dns is also that of seeds[0]",
      entry({ seedDNSStringCredentials: { a: "b" } }),
      entry({ ...remote, seedDNSStringCredentials: { a: "b" } }, "second"),
    ],
  ]) {
    it(`are refused with "${expected}"`, async () => {
      const { errors } = await read(withSeeds(...seeds));
      expect(errors).to.have.length(1);
      expect(errors[0]).to.include(expected);
    });
  }
});

describe("the imports of a garden's contents", () => {
  const objectsOf = async (...objects) =>
    (await read(withObjects(...objects))).parts.contents.contents.map(({ object }) => object);
  const map = { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: "garden", name: "note" } };

  it("turn an Extension into a deployment and a registration, and warn of its admission outside a landscape", async () => {
    const helm = { ociRepository: { ref: "registry.example/provider:v1" } };
    const values = { replicas: 2, resources: { limits: null } };
    const extension = {
      apiVersion: "operator.gardener.cloud/v1alpha1",
      kind: "Extension",
      metadata: { name: "provider", annotations: { "security.gardener.cloud/pod-security-enforce": "baseline" } },
      spec: {
        resources: [
          { kind: "Extension", type: "dns", autoEnable: ["garden"], clusterCompatibility: ["garden", "shoot"] },
        ],
        deployment: {
          admission: {},
          extension: { helm, values, policy: "Always", injectGardenKubeconfig: true, runtimeClusterValues: {} },
        },
      },
    };
    const [deployment, registration] = await objectsOf(extension);
    expect(deployment).to.deep.equal({
      apiVersion: "core.gardener.cloud/v1",
      kind: "ControllerDeployment",
      metadata: { name: "provider" },
      helm: { ...helm, values },
      injectGardenKubeconfig: true,
    });
    expect(registration.metadata).to.deep.equal(extension.metadata);
    expect(registration.spec).to.deep.equal({
      resources: [{ kind: "Extension", type: "dns", clusterCompatibility: ["shoot"] }],
      deployment: { deploymentRefs: [{ name: "provider" }], policy: "Always" },
    });
    const warningsOf = async (imports) => (await read(imports)).warnings.join();
    const alone = { gardenCluster: targetAt("garden"), gardenContents: { objects: [extension] } };
    expect(await warningsOf(alone)).to.include("deployment.admission: is not deployed");
    expect(await warningsOf(withObjects(extension))).to.not.include("deployment.admission");
  });

  it("take what kubectl prints", async () => {
    const printed = merged(map, {
      metadata: {
        uid: "1",
        resourceVersion: "2",
        annotations: { "kubectl.kubernetes.io/last-applied-configuration": "{}" },
      },
      status: {},
    });
    expect(
      await objectsOf({ apiVersion: "v1", kind: "List", metadata: { resourceVersion: "" }, items: [printed] }),
    ).to.deep.equal([map]);
  });

  for (const [expected, ...objects] of [
    [
      "objects[0].kind: cannot be Seed",
      { apiVersion: "core.gardener.cloud/v1beta1", kind: "Seed", metadata: { name: "a" } },
    ],
    [
      "objects[0].kind: cannot be Shoot",
      { apiVersion: "core.gardener.cloud/v1beta1", kind: "Shoot", metadata: { name: "a" } },
    ],
    ["objects[0].stringdata: is not a field of Secret", { ...map, kind: "Secret", stringdata: { key: "value" } }],
    ["objects[0].data.key: is not base64", { ...map, kind: "Secret", data: { key: "secret!" } }],
    ["objects[0].metadata.name: is required", { ...map, metadata: {} }],
    [
      "objects[1]: is an internal domain, and so is gardenContents.objects[0]",
      ...["one", "two"].map((name) => ({
        apiVersion: "v1",
        kind: "Secret",
        metadata: { namespace: "garden", name, labels: { "gardener.cloud/role": "internal-domain" } },
      })),
    ],
    ["objects[1]: ConfigMap/garden/note is also given by gardenContents.objects[0]", map, map],
    [
      "objects[0].metadata.name: is reserved for Groundwork's",
      { ...map, kind: "Secret", metadata: { namespace: "garden", name: "groundwork-garden-contents" } },
    ],
  ]) {
    it(`are refused with "${expected}"`, async () =>
      expect((await read(withObjects(...objects))).errors.join("\n")).to.include(`gardenContents.${expected}`));
  }

  it("may not be an empty block, which would prune nothing", async () =>
    expect((await read({ ...base, gardenContents: null })).errors.join()).to.include("gardenContents: is empty"));
});
