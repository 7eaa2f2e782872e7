import { expect } from "chai";
import { declaredBy, readConfiguration } from "../../../src/components/cluster-proxy/settings/resource.ts";
import { configurationObject } from "../../../src/components/cluster-proxy/settings/resource.ts";
import { profileTls } from "../../../src/components/cluster-proxy/settings/tls.ts";
import { clusterProxy } from "../../../src/components/cluster-proxy/index.ts";
import { Findings } from "../../../src/imports/findings.ts";
import { configurationOf, daysAgo, example, failureOf, hostname, makeSigner, settingsOf } from "./sample.ts";
import { desiredIn, inputOf, observationOf, planOf } from "./sample.ts";

const agent = { clusterName: "cluster1" };
const balancer = (loadBalancerService, more) => ({ entrypoint: { loadBalancerService, ...more } });
const resolver = { name: "a", clusterSet: "prod", namespace: "default", service: "hello" };

describe("cluster-proxy's imports", () => {
  it("have the defaults of a ManagedProxyConfiguration that says nothing", async () => {
    const { configuration } = await settingsOf({});
    const image = "registry.example/open-cluster-management/cluster-proxy:v0.11.0";
    const declared = declaredBy({ proxyServer: { image }, proxyAgent: { image } });
    expect(configuration).to.deep.equal({ ...declared, entrypoint: { type: "PortForward", port: 8091 } });
  });

  for (const [given, expected] of [
    [{ hostname: " Proxy.Example.COM. " }, { type: "Hostname", hostname: "proxy.example.com" }],
    [{ hostname: "2001:db8::1" }, { type: "Hostname", hostname: "2001:db8::1" }],
    [{ hostname: "[2001:DB8::1]" }, { type: "Hostname", hostname: "2001:db8::1" }],
    [{ hostname: "hub_1.example" }, { type: "Hostname", hostname: "hub_1.example" }],
    [{ type: "PortForward", hostname: "unused.example" }, { type: "PortForward" }],
    [
      { loadBalancerService: { annotations: [{ key: "example.com/a", value: "1" }, { key: "b" }] } },
      { type: "LoadBalancerService", name: "proxy-agent-entrypoint", annotations: { "example.com/a": "1", b: "" } },
    ],
  ]) {
    it(`read the entry point ${JSON.stringify(given)}`, async () => {
      const { configuration } = await settingsOf({ entrypoint: given });
      expect(configuration.entrypoint).to.deep.equal({ port: 8091, ...expected });
    });
  }

  for (const [block, message] of [
    [{ entrypoint: { type: "Hostname" } }, "entrypoint.hostname: is required"],
    [{ entrypoint: { type: "LoadBalancerService" } }, "entrypoint.loadBalancerService: is required"],
    [balancer({}, hostname), "entrypoint.type: is required"],
    [{ entrypoint: { hostname: "https://proxy.example" } }, "entrypoint.hostname: must be a DNS name or an IP"],
    [{ entrypoint: { hostname: "proxy.example:8091" } }, "entrypoint.hostname: must be a DNS name or an IP"],
    [{ entrypoint: { hostname: "*.example" } }, "entrypoint.hostname: must be a DNS name or an IP"],
    [{ additionalSANs: ["*.example", "10.0.0.256"] }, "additionalSANs[1]: must be a DNS name or an IP"],
    [{ userServer: { additionalSANs: [""] } }, "userServer.additionalSANs[0]: must be a DNS name or an IP"],
    [balancer({ name: "proxy-entrypoint" }), "entrypoint.loadBalancerService.name: is also the name"],
    [balancer({}, { port: 8090 }), "entrypoint.port: must not be 8090"],
    [balancer({ annotations: [{ key: "a b" }] }), "entrypoint.loadBalancerService.annotations[0].key: must be"],
    [balancer({ annotations: { "a b": "c" } }), 'entrypoint.loadBalancerService.annotations["a b"]'],
    [{ server: { serviceName: "1st" } }, "server.serviceName: names a Service"],
    [{ secretNames: { proxyClient: "proxy-server" } }, "secretNames.proxyClient: must not be proxy-server"],
    [{ secretNames: { agentServer: "cluster-proxy-signer" } }, "secretNames.agentServer: must not be"],
    [{ signer: { secretName: "groundwork-cluster-proxy" } }, "signer.secretName: must not be"],
    [{ signer: { crt: "text" } }, "signer.key: is required"],
    [{ agent }, "entrypoint.type: must be Hostname or LoadBalancerService"],
    [{ entrypoint: hostname, agent: { clusterName: "1st" } }, "agent.clusterName: names a Service"],
    [{ entrypoint: hostname, agent: { ...agent, proxy: { caBundle: "text" } } }, "agent.proxy.caBundle:"],
    [{ serviceResolvers: [resolver, resolver] }, "serviceResolvers[1].name: is given twice"],
    [{ tls: { cipherSuites: ["TLS_RSA_WITH_AES_128_CBC_SHA"] } }, "tls.cipherSuites[0]: must be a suite"],
    [{ tls: { cipherSuites: ["TLS_ECDHE_RSA_WITH_RC4_128_SHA"] } }, "tls.cipherSuites[0]: must be a suite"],
    [{ fromConfiguration: true, server: { replicas: 1 } }, "server.replicas: comes from the ManagedProxyConf"],
    [{ fromConfiguration: true, entrypoint: hostname }, "entrypoint: comes from the ManagedProxyConfiguration"],
  ]) {
    it(`refuse ${JSON.stringify(block)}`, async () => {
      expect(await failureOf(settingsOf(block))).to.include(`clusterProxy.${message}`);
    });
  }

  it("need the managed cluster for an agent", async () => {
    expect(await failureOf(settingsOf(example.clusterProxy, { hostedCluster: undefined }))).to.match(
      /^hostedCluster: /,
    );
  });

  it("refuse an expired signer, but not for delete", async () => {
    const signer = await makeSigner({ days: 1, since: daysAgo(2) });
    const settings = await settingsOf({ signer });
    expect(await failureOf(planOf(settings))).to.match(/signer\.crt: the CA certificate expired/);
    const findings = new Findings();
    await clusterProxy.validate(settings, findings);
    expect(findings.errors).to.have.length(1);
    await clusterProxy.deletion.guard(settings, observationOf());
    expect(await clusterProxy.deletion.plan(settings, observationOf(), {})).to.deep.equal({ spare: [] });
  });

  it("count a proxy's address as a secret, since it may hold a password", async () => {
    const proxy = { httpProxy: "user:first@proxy.example", httpsProxy: "user:second@proxy.example" };
    const { secrets } = await inputOf({ entrypoint: hostname, agent: { ...agent, proxy } });
    expect([...secrets]).to.include.members(Object.values(proxy));
  });
});

describe("a ManagedProxyConfiguration", () => {
  it("says the same as the imports it was written from", async () => {
    const { block, configuration } = await settingsOf({
      ...balancer({ name: "edge", annotations: { a: "b" } }, { port: 443 }),
      namespace: "hub",
      server: { replicas: 0, serviceName: "inner", additionalArgs: ["-v=2"], nodeSelector: { a: "b" } },
      agent: { ...agent, replicas: 1, additionalArgs: ["-v=3"], imagePullSecrets: ["pull"] },
      additionalSANs: ["a.example"],
      secretNames: { proxyServer: "a", proxyClient: "b", agentServer: "c" },
      userServer: {},
    });
    const findings = new Findings();
    expect(readConfiguration(configurationObject("x", configuration), block, findings)).to.deep.equal(configuration);
    expect(findings.errors).to.be.empty;
  });

  for (const [resource, message] of [
    [configurationOf({ entrypoint: { type: "Hostname" } }), "spec.proxyServer.entrypoint.hostname: is required"],
    [configurationOf({ inClusterServiceName: "A" }), "spec.proxyServer.inClusterServiceName: names a Service"],
    [configurationOf({ namespace: "a.b" }), "spec.proxyServer.namespace: must be a DNS label"],
    [configurationOf({ replicas: -1 }), "spec.proxyServer.replicas: must not be negative"],
    [configurationOf({ image: "" }), "spec.proxyServer.image: must be an image"],
    [configurationOf({}, { authentication: { signer: { type: "CertManager" } } }), "signer.type: must be SelfSigned"],
  ]) {
    it(`is refused with "${message}"`, async () => {
      const findings = new Findings();
      readConfiguration(resource, (await settingsOf({ fromConfiguration: true })).block, findings);
      expect(findings.errors).to.have.length(1);
      expect(findings.errors[0].message)
        .to.match(/^ManagedProxyConfiguration\/cluster-proxy: /)
        .and.include(message);
    });
  }
});

describe("the hub's TLS profile", () => {
  const suite = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256";
  for (const [data, tls, errors, warnings] of [
    [{}, { minVersion: "VersionTLS12", cipherSuites: [] }, 0, 0],
    [{ minTLSVersion: "VersionTLS13\n" }, { minVersion: "VersionTLS13", cipherSuites: [] }, 0, 0],
    [{ cipherSuites: `ECDHE-ECDSA-AES128-GCM-SHA256, ${suite}` }, { cipherSuites: [suite] }, 0, 0],
    [{ cipherSuites: `AES128-SHA,${suite}` }, { cipherSuites: [suite] }, 0, 1],
    [{ cipherSuites: "AES128-SHA" }, { cipherSuites: [] }, 1, 0],
    [{ minTLSVersion: "1.3" }, { cipherSuites: [] }, 1, 0],
  ]) {
    it(`reads ${JSON.stringify(data)}`, () => {
      const findings = new Findings();
      expect(profileTls({ kind: "ConfigMap", metadata: { name: "p" }, data }, findings)).to.deep.include(tls);
      expect([findings.errors.length, findings.warnings.length]).to.deep.equal([errors, warnings]);
    });
  }
});

describe("cluster-proxy's server", () => {
  async function argsFor(tag, tls) {
    const observation = observationOf([configurationOf({ image: `registry.example/server:${tag}` })]);
    const [stage] = (await planOf(await settingsOf({ fromConfiguration: true, tls }), observation)).stages;
    return (await desiredIn(stage))["Deployment/cluster-proxy"].object.spec.template.spec.containers[0].args;
  }

  for (const [tag, takes] of Object.entries({ "v0.9.1": false, "v0.10.0": false, "v0.11.0": true, latest: true })) {
    it(`gets ${takes ? "the" : "no"} flag for the least TLS version as ${tag}`, async () => {
      expect((await argsFor(tag)).includes("--tls-min-version=VersionTLS12")).to.equal(takes);
    });
  }

  it("cannot be held to TLS 1.3 before v0.11", async () => {
    expect(await failureOf(argsFor("v0.10.0", { minVersion: "VersionTLS13" }))).to.include(
      "needs cluster-proxy v0.11.0",
    );
  });

  it("brings a warning for a signer that ends before its certificates would", async () => {
    const observation = observationOf();
    await planOf(await settingsOf({ signer: await makeSigner({ days: 30 }) }), observation);
    expect(observation.findings.warnings.map(({ message }) => message).join()).to.include("the CA expires on");
  });
});
