import { expect } from "chai";
import { parseYaml } from "../../../../src/imports/document/yaml.ts";
import { merged } from "../../../bed/merged.ts";
import { apiServer, apiServerPods, build, configOf, read, target, virtual } from "../inputs.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const dns = { provider: "aws-route53", credentials: { AWS_ACCESS_KEY_ID: base64("an id") } };

describe("imports written for the 2022 executor", () => {
  it("work in the spellings of its docs and examples, with a warning for each (D7)", async () => {
    const componentConfiguration = {
      etcd: { url: "virtual-garden-etcd-main-client.garden.svc:2379" },
      audit: { log: { maxAgema: 7 }, webhook: { kubeconfig: target, InitialBackoff: "3s" } },
    };
    const base = {
      runtimeCluster: target,
      clusterIdentity: "dev",
      defaultDomain: { domain: "shoots.test", ...dns },
      gardenerAPIserver: { componentConfiguration },
      ...configOf("gardenerAdmissionController", { server: { https: { bindAddress: "0.0.0.0", port: 2721 } } }),
    };
    const { settings, flags, names, get, warnings } = await build({}, { base });
    expect(settings.imports.identity).to.equal("dev");
    expect(names).to.include("Secret/garden/default-domain-shoots-test");
    expect(flags).to.include.members([
      `--etcd-servers=${componentConfiguration.etcd.url}`,
      "--audit-log-maxage=7",
      "--audit-webhook-initial-backoff=3s",
    ]);
    expect(get("Service/garden/gardener-admission-controller").spec.ports[0].targetPort).to.equal(2721);
    expect(warnings.filter((line) => line.includes("old spelling"))).to.have.length(6);
  });

  const incomplete = {
    "no optional block": {},
    "an admission controller without config": { gardenerAdmissionController: { enabled: true } },
    "only env for the controller manager": {
      gardenerControllerManager: { deploymentConfiguration: { env: [{ name: "A", value: "b" }] } },
    },
    "empty blocks": { rbac: { seedAuthorizer: {} }, gardenerScheduler: {}, virtualGarden: {} },
    "null for every block": { rbac: null, alerting: null, gardenerScheduler: null, gardenerAdmissionController: null },
  };
  for (const [what, more] of Object.entries(incomplete)) {
    it(`give all four Deployments with ${what} and no etcd certificate (D8, D9)`, async () => {
      const { names, flags } = await build(more, { material: { etcd: {} } });
      expect(names.filter((name) => name.startsWith("Deployment/"))).to.have.length(4);
      expect(flags.filter((flag) => flag.startsWith("--etcd-"))).to.deep.equal([
        "--etcd-servers=https://etcd.garden.svc:2379",
      ]);
    });
  }

  it("keep the names of DNS credentials (D10)", async () => {
    const internalDomain = { domain: "in.test", zone: "Z1", ...dns, stringCredentials: { "Service.json": "{}" } };
    const { secret, get } = await build({ internalDomain });
    expect(secret("internal-domain-in-test")).to.deep.equal({ AWS_ACCESS_KEY_ID: "an id", "Service.json": "{}" });
    expect(get("Secret/garden/internal-domain-in-test").metadata).to.deep.include({
      labels: { app: "gardener", "gardener.cloud/role": "internal-domain" },
      annotations: {
        "dns.gardener.cloud/provider": "aws-route53",
        "dns.gardener.cloud/domain": "in.test",
        "dns.gardener.cloud/zone": "Z1",
      },
    });
  });

  it("configure admission plugins and project tokens for webhooks (D21)", async () => {
    const plugin = { name: "ShootDNSRewriting", configuration: { commonSuffixes: [".gardener.cloud"] } };
    const mutatingWebhook = { kubeconfig: target, tokenProjection: { enabled: true, audience: "hooks" } };
    const { get, secret, pod, container } = await build(
      apiServer({ admission: { plugins: [plugin], mutatingWebhook } }),
    );
    const { plugins } = parseYaml(
      get("ConfigMap/garden/gardener-apiserver-admission-config").data["configuration.yaml"],
    );
    expect(plugins).to.deep.include(plugin);
    expect(plugins[0].configuration.kubeConfigFile).to.equal("/var/run/secrets/admission-kubeconfig/mutating-webhook");
    expect(secret("gardener-apiserver-admission-kubeconfig")["mutating-webhook"]).to.equal(
      target.spec.config.kubeconfig,
    );
    const { name, projected } = pod("apiserver").spec.volumes.find((volume) => volume.projected);
    expect(projected.sources).to.deep.equal([
      { serviceAccountToken: { path: "mutating-webhook-token", audience: "hooks", expirationSeconds: 3600 } },
    ]);
    expect(container("apiserver").volumeMounts).to.deep.include({
      name,
      mountPath: "/var/run/secrets/admission-tokens",
      readOnly: true,
    });
  });

  it("name the ServiceAccount in both clusters of a virtual garden (D21)", async () => {
    const { get, pod, names } = await build(merged(virtual, apiServerPods({ serviceAccountName: "api" })));
    expect(pod("apiserver").spec.serviceAccountName).to.equal("api");
    expect(names.filter((name) => name === "ServiceAccount/garden/api")).to.have.length(2);
    expect(get("Secret/garden/api-token").metadata.annotations).to.deep.equal({
      "kubernetes.io/service-account.name": "api",
    });
    expect(get("ClusterRoleBinding/gardener.cloud:system:apiserver").subjects).to.deep.equal([
      { kind: "ServiceAccount", namespace: "garden", name: "api" },
    ]);
  });

  it("survive a bad scaleDownMode, and get a HorizontalPodAutoscaler for hvpa (D30)", async () => {
    const hvpa = {
      enabled: true,
      hvpaConfigurationVPA: { scaleDownMode: "Sometimes" },
      hvpaConfigurationHPA: { minReplicas: 2 },
    };
    const { get, find, warnings } = await build(apiServerPods({ hvpa }));
    expect(warnings.join()).to.match(/hvpa\.hvpaConfigurationVPA: is ignored/);
    expect(get("HorizontalPodAutoscaler/garden/gardener-apiserver").spec).to.include({
      minReplicas: 2,
      maxReplicas: 4,
    });
    const { object, leave } = find("Deployment/garden/gardener-apiserver");
    expect([object.spec.replicas, leave]).to.deep.equal([2, ["spec.replicas"]]);
    expect(get("PodDisruptionBudget/garden/gardener-apiserver").spec.maxUnavailable).to.equal(1);
  });

  it("are blamed by the fields that they really have (D30)", async () => {
    const { errors } = await read({ runtimeCluster: { spec: { config: null } }, virtualGarden: { enabled: true } });
    expect(errors.map((line) => line.split(": ")[0])).to.have.members([
      "runtimeCluster.spec.config.kubeconfig",
      "virtualGarden.kubeconfig",
    ]);
  });

  it("lose the gates, plugins and locks that Gardener has dropped, with a warning for each", async () => {
    const more = merged(
      apiServer({
        featureGates: { UseDNSRecords: true, InPlaceNodeUpdates: false },
        admission: { disableAdmissionPlugins: ["PlantValidator"] },
      }),
      configOf("gardenerControllerManager", {
        featureGates: { CachedRuntimeClients: true },
        leaderElection: { resourceLock: "configmapsleases" },
      }),
    );
    const { desired, flags, warnings } = await build(more);
    expect(JSON.stringify(desired)).not.to.match(/UseDNSRecords|PlantValidator|CachedRuntimeClients|configmapsleases/);
    expect(flags).to.include("--feature-gates=InPlaceNodeUpdates=false");
    expect(warnings).to.have.length(4);
  });

  it("may hold the zero values that Go writes for what is not set", async () => {
    const { config } = await build(
      configOf("gardenerScheduler", {
        clientConnection: { kubeconfig: "", qps: 0, burst: 0 },
        leaderElection: {
          leaseDuration: "0s",
          renewDeadline: "0s",
          retryPeriod: "0s",
          resourceLock: "",
          resourceName: "",
        },
        logLevel: "",
        server: { metrics: { port: 0 } },
      }),
    );
    expect(config("scheduler")).to.deep.equal((await build()).config("scheduler"));
  });

  it("turn minTimeout into whole seconds, and a zero into the default", async () => {
    const { flags, container } = await build(
      merged(
        apiServer({ requests: { minTimeout: "1m0.5s", timeout: "0s", maxMutatingInflight: 0 } }),
        apiServerPods({ livenessProbe: { timeoutSeconds: 0 } }),
      ),
    );
    expect(flags.filter((flag) => /request/.test(flag))).to.deep.equal(["--min-request-timeout=61"]);
    expect(container("apiserver").livenessProbe.timeoutSeconds).to.equal(15);
  });
});
