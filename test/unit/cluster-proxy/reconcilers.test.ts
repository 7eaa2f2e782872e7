import { expect } from "chai";
import { ManagedProxyConfigurationReconciler } from "../../../src/components/cluster-proxy/decide/index.ts";
import { registerClusterManagementAddonReconciler } from "../../../src/components/cluster-proxy/decide/index.ts";
import { Manager } from "../../../src/components/cluster-proxy/observe/index.ts";
import { setSelects } from "../../../src/components/cluster-proxy/decide/cluster-set.ts";
import { ServiceResolverReconciler } from "../../../src/components/cluster-proxy/decide/resolvers.ts";
import { registerServiceResolverReconciler } from "../../../src/components/cluster-proxy/decide/resolvers.ts";
import { resolverSpec } from "../../../src/components/cluster-proxy/settings/resolver.ts";
import { HELLO_HOST, NS, SET_LABEL, clusterSet, desiredIn, hostname, makeSigner, observationAfter } from "./sample.ts";
import { observationOf, planOf, preview, settingsOf, textIn } from "./sample.ts";

const noResolvers = { objects: [], routes: [], exports: [] };

describe("ManagedProxyConfigurationReconciler", () => {
  let settings, installed, reconciler;
  before(async () => {
    settings = await settingsOf({ entrypoint: { loadBalancerService: {} } });
    [installed] = (await planOf(await settingsOf({}))).stages;
    const status = { loadBalancer: { ingress: [{ hostname: "lb.example" }, { ip: "2001:db8::1" }] } };
    const edits = [{ kind: "Service", metadata: { name: "proxy-agent-entrypoint" }, status }];
    const manager = new Manager(await observationAfter(installed, { edits }));
    reconciler = await registerClusterManagementAddonReconciler(manager, settings);
  });

  it("has the stored signer as its caPair", async () => {
    expect(await reconciler.caPair()).to.deep.equal(installed.state.generated);
    expect((await reconciler.certificates()).credentials[0]).to.include({ kind: "ca", source: "generated" });
  });

  it("gives what setupWithManager read through its getters and its secretLister", async () => {
    const unread = new ManagedProxyConfigurationReconciler(
      new Manager(await observationAfter(installed)),
      settings,
      settings.configuration,
    );
    expect(unread.secretLister()).to.be.empty;
    await unread.setupWithManager();
    expect(unread.secretLister().map(({ id }) => id)).to.deep.equal(["proxyServer", "agentServer", "proxyClient"]);

    const ref = { apiVersion: "v1", kind: "Secret", namespace: NS, name: "proxy-client" };
    expect(reconciler.secretGetter({ cluster: "runtime", ref }).type).to.equal("kubernetes.io/tls");
    expect(reconciler.deploymentGetter().spec.replicas).to.equal(3);
    expect(reconciler.serviceGetter().status.loadBalancer.ingress).to.have.length(2);
  });

  it("reconciles namespace, entry point, certificates, workload and status in that order", async () => {
    const [stage] = (await reconciler.reconcile(noResolvers)).stages;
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

  it("has an eventRecorder that lists each change once, by kind", () => {
    const change = (kind, outcome, cluster = "runtime") => ({ cluster, ref: { apiVersion: "v1", kind }, outcome });
    const changes = [change("Role", "created"), change("Deployment", "changed"), change("Secret", "created", "hosted")];
    expect(reconciler.eventRecorder.record(changes)).to.deep.equal([
      { reason: "ProxyServerCreated", kinds: ["Role"] },
      { reason: "ProxyServerUpdated", kinds: ["Deployment"] },
    ]);
    expect(reconciler.eventRecorder.record(changes)).to.be.empty;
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
      image: "mirror.example/open-cluster-management/cluster-proxy:v0.10.0",
      env: [{ name: "HTTPS_PROXY", value: proxy.httpsProxy }],
    });
    expect(textIn(desired["Secret/cluster-proxy-ca"], "ca.crt")).to.equal(stage.state.trusted + crt);
    expect(desired).to.not.have.property("Service/cluster1");
  });
});

describe("ServiceResolverReconciler", () => {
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

  it("routes each Service once, for the live resolvers whose set holds the ManagedCluster", async () => {
    const settings = await settingsOf({ ...block, serviceResolvers: [{ name: "ours", ...hello }] });
    const reconciler = await registerServiceResolverReconciler(new Manager(observationOf(hub)), settings);
    const { routes, exports } = reconciler.reconcile();
    expect(routes).to.deep.equal([{ hostName: HELLO_HOST, namespace: "default", service: "hello" }]);
    expect(exports.filter(({ hostName }) => hostName).map(({ name }) => name)).to.deep.equal(["ours", "twin"]);
    expect(exports.find(({ name }) => name === "misspelt").reason).to.equal("ManagedProxyServiceResolverNotLegal");
  });

  it("does nothing unless the imports have serviceResolvers", async () => {
    const reconciler = new ServiceResolverReconciler(new Manager(observationOf(hub)), (await settingsOf(block)).block);
    await reconciler.setupWithManager();
    expect(reconciler.reconcile()).to.deep.equal(noResolvers);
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
