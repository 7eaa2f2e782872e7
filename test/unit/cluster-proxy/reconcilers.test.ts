import { X509Certificate } from "node:crypto";
import { expect } from "chai";
import { eventsTask } from "../../../src/components/cluster-proxy/decide/events.ts";
import { resolverSpec, serviceResolverReconciler } from "../../../src/components/cluster-proxy/decide/resolvers.ts";
import { setSelects } from "../../../src/components/cluster-proxy/decide/resolvers.ts";
import { USER_SERVER_SECRET } from "../../../src/components/cluster-proxy/names.ts";
import { readProxy } from "../../../src/components/cluster-proxy/observe/index.ts";
import { readResolvers } from "../../../src/components/cluster-proxy/observe/resolvers.ts";
import { HELLO_HOST, SET_LABEL, clusterSet, desiredIn, hostname, makeSigner, observationAfter } from "./sample.ts";
import { observationOf, planOf, preview, settingsOf, textIn } from "./sample.ts";

describe("managedProxyConfigurationReconciler", () => {
  let settings, installed, observation;
  before(async () => {
    settings = await settingsOf({ entrypoint: { loadBalancerService: {} } });
    [installed] = (await planOf(await settingsOf({}))).stages;
    const status = { loadBalancer: { ingress: [{ hostname: "lb.example" }, { ip: "2001:db8::1" }] } };
    const edits = [{ kind: "Service", metadata: { name: "proxy-agent-entrypoint" }, status }];
    observation = await observationAfter(installed, { edits });
  });

  it("keeps the stored signer", async () => {
    const { stages, credentials } = await planOf(settings, observation);
    expect(stages[0].state.generated).to.deep.equal(installed.state.generated);
    expect(stages[0].exports(preview).caCertificate).to.equal(installed.state.generated.crt);
    expect(credentials[0]).to.include({ kind: "ca", source: "generated" });
  });

  it("goes by the leaves' Secrets, the Deployment and the load balancer that were observed", async () => {
    const leavesIn = ({ leafSecrets }) => Object.keys(leafSecrets).filter((id) => leafSecrets[id]);
    expect(leavesIn(await readProxy(settings, observationOf()))).to.be.empty;

    const proxy = await readProxy(settings, observation);
    expect(leavesIn(proxy)).to.deep.equal(["proxyServer", "agentServer", "proxyClient"]);
    expect(proxy.leafSecrets.proxyClient.type).to.equal("kubernetes.io/tls");
    expect(proxy.deployment.spec.replicas).to.equal(3);
    expect(proxy.balancer.status.loadBalancer.ingress).to.have.length(2);
  });

  it("reconciles namespace, entry point, certificates, workload and status in that order", async () => {
    const [stage] = (await planOf(settings, observation)).stages;
    expect(stage.waves.map(({ title }) => title)).to.deep.equal([
      "Namespaces and CRDs",
      "Configuration",
      "Entry point",
      "Signer",
      "Certificates, accounts and Services",
      "Proxy server",
      "Status",
    ]);
    expect(stage.exports(preview).agentEndpoint).to.equal("[2001:db8::1]:8091");
  });

  it("uses each cluster's own DNS domain", async () => {
    const agent = { clusterName: "one", clusterDomain: "edge.test" };
    const block = { entrypoint: hostname, clusterDomain: "hub.test", userServer: {}, agent };
    const desired = await desiredIn((await planOf(await settingsOf(block))).stages[0]);
    expect(desired["Service/one"].object.spec.externalName).to.equal("kubernetes.default.svc.edge.test");
    const { subjectAltName } = new X509Certificate(textIn(desired[`Secret/${USER_SERVER_SECRET}`], "tls.crt"));
    expect(subjectAltName).to.include(".svc.hub.test").and.not.include("cluster.local");
  });

  it("foresees a new generation of the configuration only when its spec changes", async () => {
    const { object } = (await desiredIn(installed))["ManagedProxyConfiguration/cluster-proxy"];
    const edits = [{ ...object, metadata: { ...object.metadata, generation: 4 } }];
    const generation = async (block, more) => {
      const { stages } = await planOf(await settingsOf(block, more), await observationAfter(installed, { edits }));
      const { labels } = (await desiredIn(stages.at(-1)))["Deployment/cluster-proxy"].object.metadata;
      return labels["proxy.open-cluster-management.io/configuration-generation"];
    };
    expect(await generation({}, { certificateRotation: { id: "a" } })).to.equal("4");
    expect(await generation({ userServer: {} })).to.equal("5");
  });

  it("has events that list each change once, by kind", async () => {
    const change = (kind, outcome, cluster = "runtime") => ({ cluster, ref: { apiVersion: "v1", kind }, outcome });
    const changes = [change("Role", "created"), change("Deployment", "changed"), change("Secret", "created", "second")];
    const task = eventsTask();
    const events = async () => {
      const lines = [];
      await task.run({ live: { changes }, progress: (line) => lines.push(line) });
      return lines;
    };
    expect(await events()).to.deep.equal(["ProxyServerCreated: Role", "ProxyServerUpdated: Deployment"]);
    expect(await events()).to.be.empty;
  });

  it("gives the pods the user's flags as text, their proxy, its CA and the mirrored image", async () => {
    const { crt } = await makeSigner();
    const proxy = { httpsProxy: "https://proxy.example", caBundle: crt + crt };
    const block = {
      entrypoint: hostname,
      server: { additionalArgs: ["--server-id=$(HOME)"] },
      tls: { cipherSuites: ["ECDHE-ECDSA-AES128-GCM-SHA256"] },
      registryOverrides: { "registry.example": "mirror.example" },
      agent: { clusterName: "cluster1", kubeApiProxy: false, proxy },
    };
    const [stage] = (await planOf(await settingsOf(block))).stages;
    const desired = await desiredIn(stage);
    const container = (name) => desired[`Deployment/${name}`].object.spec.template.spec.containers[0];
    expect(container("cluster-proxy").args.slice(-3)).to.deep.equal([
      "--server-id=$$(HOME)",
      "--cipher-suites=TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
      "--tls-min-version=VersionTLS12",
    ]);
    expect(container("cluster-proxy-proxy-agent")).to.deep.include({
      image: "mirror.example/open-cluster-management/cluster-proxy:v0.11.0",
      env: [{ name: "HTTPS_PROXY", value: proxy.httpsProxy }],
    });
    expect(textIn(desired["Secret/cluster-proxy-ca"], "ca.crt")).to.equal(stage.state.trusted + crt);
    expect(desired).to.not.have.property("Service/cluster1");
  });
});

describe("serviceResolverReconciler", () => {
  const hello = { clusterSet: "prod", namespace: "default", service: "hello" };
  const resolver = (name, exposure, metadata) => ({
    kind: "ManagedProxyServiceResolver",
    metadata: { name, ...metadata },
    spec: resolverSpec({ ...hello, ...exposure }),
  });
  const hub = [
    clusterSet("prod"),
    clusterSet("test"),
    { kind: "ManagedCluster", metadata: { name: "cluster1", labels: { [SET_LABEL]: "prod" } } },
    resolver("twin"),
    resolver("other-set", { clusterSet: "test", service: "b" }),
    resolver("leaving", { service: "c" }, { deletionTimestamp: "2026-01-01T00:00:00Z" }),
    resolver("misspelt", { service: "Not a name" }),
  ];
  const block = { entrypoint: hostname, agent: { clusterName: "cluster1" } };
  const resolve = async ({ block }, observation = observationOf(hub)) =>
    serviceResolverReconciler(block, await readResolvers(block, observation), observation);

  it("routes each Service once, for the live resolvers whose set holds the ManagedCluster", async () => {
    const settings = await settingsOf({ ...block, serviceResolvers: [{ name: "ours", ...hello }] });
    const { routes, exports } = await resolve(settings);
    expect(routes).to.deep.equal([{ hostName: HELLO_HOST, namespace: "default", service: "hello" }]);
    expect(exports.filter(({ hostName }) => hostName).map(({ name }) => name)).to.deep.equal(["ours", "twin"]);
    expect(exports.find(({ name }) => name === "misspelt").reason).to.equal("ManagedProxyServiceResolverNotLegal");
  });

  it("does nothing unless the imports have serviceResolvers", async () => {
    expect(await resolve(await settingsOf(block))).to.deep.equal({ objects: [], routes: [], exports: [] });
  });

  const expression = (operator, key, ...values) => ({ matchExpressions: [{ key, operator, values }] });
  for (const [labelSelector, selects] of [
    [undefined, false],
    [{}, true],
    [{ matchLabels: { tier: "a" } }, true],
    [{ matchLabels: { tier: "a", zone: "" } }, false],
    [expression("In", "tier", "a", "b"), true],
    [expression("NotIn", "tier", "a"), false],
    [expression("NotIn", "zone", "a"), true],
    [expression("Exists", "constructor"), false],
    [expression("DoesNotExist", "zone"), true],
    [expression("Unheard", "tier"), false],
  ]) {
    it(`${selects ? "selects" : "passes over"} a cluster by ${JSON.stringify(labelSelector)}`, () => {
      const set = {
        metadata: { name: "prod" },
        spec: { clusterSelector: { selectorType: "LabelSelector", labelSelector } },
      };
      expect(setSelects(set, { tier: "a", [SET_LABEL]: "prod" })).to.equal(selects);
    });
  }
});
