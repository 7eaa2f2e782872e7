import { expect } from "chai";
import { merged } from "../../../bed/merged.ts";
import { inlineTarget, kubeconfig } from "../../imports/sample.ts";
import { apiServer, apiServerPods, configOf, read, target, virtual } from "../inputs.ts";

const API = "gardenerAPIServer.componentConfiguration";
const PODS = "gardenerAPIServer.deploymentConfiguration";
const MANAGER = "gardenerControllerManager.componentConfiguration.config";
const ADMISSION = "gardenerAdmissionController.componentConfiguration.config";

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

const manager = (config) => configOf("gardenerControllerManager", config);
const admissionServer = (server) => configOf("gardenerAdmissionController", { server });
const limits = (resourceAdmissionConfiguration) => admissionServer({ resourceAdmissionConfiguration });
const garden = (more) => merged(virtual, { virtualGarden: more });
const credentials = (more) => garden({ credentials: more });
const domain = (more) => ({ domain: "example.test", provider: "test", ...more });
const rule = (more) => apiServer({ audit: { policy: { rules: [{ level: "None", ...more }] } } });
const hpa = (hvpaConfigurationHPA) => apiServerPods({ hvpa: { enabled: true, hvpaConfigurationHPA } });
const off = { gardenerAdmissionController: { enabled: false } };
const authorizer = { rbac: { seedAuthorizer: { enabled: true } } };
const plugin = { name: "ValidatingAdmissionWebhook", configuration: {} };
const exec = { exec: { apiVersion: "client.authentication.k8s.io/v1", command: "login", interactiveMode: "Never" } };
const users = { user: "someone" };
const volume = { additionalVolumes: [{ name: "data", emptyDir: {} }] };

// prettier-ignore
const cases = [
  [{ virtualGarden: { enabled: true } }, "virtualGarden.kubeconfig", "is required"],
  [{ identity: "my landscape\n" }, "identity", "spaces"],
  [garden({ clusterIP: "10.0.0" }), "virtualGarden.clusterIP", "IP address"],
  [garden({ clusterIP: "127.0.0.1" }), "virtualGarden.clusterIP", "IP address"],
  [garden({ internalServer: "http://garden" }), "virtualGarden.internalServer", "https://"],
  [credentials({ audience: "garden" }), "virtualGarden.credentials.audience", "tokenRequest"],
  [credentials({ scheduler: users }), "virtualGarden.credentials.scheduler.user", "needs a kubeconfig"],
  [credentials({ scheduler: { kubeconfig: JSON.stringify(kubeconfig(exec)) } }), "virtualGarden.credentials.scheduler.kubeconfig", "uses exec"],
  [credentials({ type: "projectedToken", apiServer: users, scheduler: users, controllerManager: users }), "virtualGarden.credentials.admissionController.user", "is required"],
  [{ registryOverrides: { "europe-docker.pkg.dev/gardener-project/releases/gardener/scheduler": "mirror.test/Upper" } }, "registryOverrides", "no image reference"],
  [{ internalDomain: domain() }, "internalDomain.credentials", "If the provider needs none, write stringCredentials: {}"],
  [{ internalDomain: domain({ credentials: { key: "abc" } }) }, "internalDomain.credentials.key", "stringCredentials, or use secretRef"],
  [{ internalDomain: domain({ credentials: { key: "AKIAIOSFODNN7EXAMPLE" } }) }, "internalDomain.credentials.key", "not the base64 of a text"],
  [{ internalDomain: domain({ credentials: { key: "YQ==" }, stringCredentials: { key: "a" } }) }, "internalDomain.credentials.key", "also in stringCredentials"],
  [{ internalDomain: domain({ stringCredentials: { "a/b": "c" } }) }, 'internalDomain.stringCredentials["a/b"]', "not a valid key for a Secret"],
  [{ internalDomain: domain({ stringCredentials: { a: "b" }, secretRef: { name: "dns" } }) }, "internalDomain.secretRef", "together"],
  [{ defaultDomains: ["a.b-c", "a-b.c"].map((name) => domain({ domain: name, credentials: {} })) }, "defaultDomains[1].domain", "same Secret name"],
  [{ alerting: [{ authType: "basic", url: "a", username: "b" }] }, "alerting[0].password", "is required"],
  [{ alerting: [{ authType: "oauth" }] }, "alerting[0].authType", "smtp"],
  [{ alerting: [{ authType: "none", url: "a" }, { authType: "none", url: "b" }] }, "alerting[1]", "one too many"],
  [merged(authorizer, off), "rbac.seedAuthorizer.enabled", "needs the admission controller"],
  [merged(authorizer, { gardenerAdmissionController: { seedRestriction: { enabled: false } } }), "gardenerAdmissionController.seedRestriction.enabled", "must be true"],
  [{ gardenerAdmissionController: { deploymentConfiguration: { replicaCount: 0 } } }, "gardenerAdmissionController.deploymentConfiguration.replicaCount", "enabled: false"],
  [apiServerPods({ replicaCount: -1 }), `${PODS}.replicaCount`, "0"],
  [apiServerPods({ podLabels: { role: "other" } }), `${PODS}.podLabels.role`, "must be apiserver"],
  [apiServerPods({ resources: { requests: { cpu: 2 }, limits: { cpu: "500m" } } }), `${PODS}.resources.requests.cpu`, "more than its limit"],
  [apiServerPods({ resources: { requests: { mem: "1Gi" } } }), `${PODS}.resources.requests.mem`, "not a resource name"],
  [apiServerPods({ tolerations: [{ value: "a" }] }), `${PODS}.tolerations[0]`, "needs a key"],
  [apiServerPods({ tolerations: [{ key: "a", tolerationSeconds: 5 }] }), `${PODS}.tolerations[0].effect`, "NoExecute"],
  [apiServerPods({ topologySpreadConstraints: [{ topologyKey: "a", minDomains: 2 }] }), `${PODS}.topologySpreadConstraints[0].whenUnsatisfiable`, "DoNotSchedule"],
  [apiServerPods({ affinity: { podAffinity: { [REQUIRED]: [{ topologyKey: "a", labelSelector: { matchExpressions: [{ key: "a", operator: "Exists", values: ["b"] }] } }] } } }), `${PODS}.affinity.podAffinity.${REQUIRED}[0].labelSelector.matchExpressions[0].values`, "be absent"],
  [apiServerPods({ additionalVolumes: [{ name: "a", secret: {} }] }), `${PODS}.additionalVolumes[0].secret.secretName`, "is required"],
  [apiServerPods({ env: [{ name: "A", value: "b", valueFrom: { fieldRef: { fieldPath: "c" } } }] }), `${PODS}.env[0]`, "both"],
  [apiServerPods({ additionalVolumes: [{ name: "gardener-apiserver-cert" }] }), `${PODS}.additionalVolumes[0].name`, "Groundwork"],
  [apiServerPods({ additionalVolumeMounts: [{ name: "data", mountPath: "/data" }] }), `${PODS}.additionalVolumeMounts[0].name`, "not in additionalVolumes"],
  [apiServerPods({ ...volume, additionalVolumeMounts: [{ name: "data", mountPath: "/etc/gardener-apiserver/srv" }] }), `${PODS}.additionalVolumeMounts[0].mountPath`, "collides"],
  [hpa({ minReplicas: 5 }), `${PODS}.hvpa.hvpaConfigurationHPA.maxReplicas`, "less than minReplicas"],
  [hpa({ targetAverageUtilizationCpu: 0, targetAverageUtilizationMemory: 0 }), `${PODS}.hvpa.hvpaConfigurationHPA`, "needs a target"],
  [apiServer({ etcd: { url: "https://etcd:2379 --other" } }), `${API}.etcd.url`, "must be a URL"],
  [apiServer({ etcd: { url: "https://user:password@etcd" } }), `${API}.etcd.url`, "must be a URL"],
  [apiServer({ goAwayChance: 0.5 }), `${API}.goAwayChance`, "0.02"],
  [apiServer({ shutdownDelayDuration: "-5s" }), `${API}.shutdownDelayDuration`, "duration"],
  [apiServer({ shootAdminKubeconfigMaxExpiration: "59m" }), `${API}.shootAdminKubeconfigMaxExpiration`, "at least 1h"],
  [apiServer({ workloadIdentity: { issuer: "http://issuer.test" } }), `${API}.workloadIdentity.issuer`, "https"],
  [apiServer({ workloadIdentity: { minExpiration: "72h" } }), `${API}.workloadIdentity.maxExpiration`, "less than"],
  [apiServer({ workloadIdentity: { signingKey: "no key" } }), `${API}.workloadIdentity.signingKey`, "PEM"],
  [apiServer({ encryptedResources: ["shoots"] }), `${API}.encryptedResources[0]`, "with its group"],
  [apiServer({ featureGates: { InPlaceNodeUpdate: true } }), `${API}.featureGates.InPlaceNodeUpdate`, "did you mean InPlaceNodeUpdates?"],
  [apiServer({ admission: { enableAdmissionPlugins: ["ShootDnsRewriting"] } }), `${API}.admission.enableAdmissionPlugins[0]`, "did you mean ShootDNSRewriting?"],
  [apiServer({ admission: { enableAdmissionPlugins: ["ShootDNS"], disableAdmissionPlugins: ["ShootDNS"] } }), `${API}.admission.disableAdmissionPlugins[0]`, "also in"],
  [apiServer({ admission: { plugins: [{ ...plugin, path: "/file" }] } }), `${API}.admission.plugins[0].path`, "must be absent"],
  [apiServer({ admission: { plugins: [plugin, plugin] } }), `${API}.admission.plugins[1].name`, "twice"],
  [apiServer({ admission: { plugins: [plugin], validatingWebhook: { kubeconfig: target } } }), `${API}.admission.plugins[0].name`, "already configured"],
  [apiServer({ admission: { mutatingWebhook: { kubeconfig: inlineTarget({ kind: "Config" }) } } }), `${API}.admission.mutatingWebhook.kubeconfig.spec.config.kubeconfig`, "users"],
  [apiServer({ audit: { webhook: {} } }), `${API}.audit.webhook.kubeconfig`, "is required"],
  [apiServer({ audit: { log: { mode: "async" } } }), `${API}.audit.log.mode`, "blocking"],
  [apiServer({ audit: { log: { path: "audit.log" } } }), `${API}.audit.log.path`, "absolute"],
  [apiServer({ audit: { log: { path: "/audit.log" } } }), `${API}.audit.log.path`, "writable"],
  [apiServer({ audit: { log: { path: "/etc/gardener-apiserver/srv/audit.log" } } }), `${API}.audit.log.path`, "writable"],
  [apiServer({ audit: { log: { truncateMaxBatchSize: 10 } } }), `${API}.audit.log.truncateMaxBatchSize`, "at least"],
  [rule({ nonResourceURLs: ["/a*b"] }), `${API}.audit.policy.rules[0].nonResourceURLs[0]`, "only at its end"],
  [rule({ nonResourceURLs: ["/a"], namespaces: ["b"] }), `${API}.audit.policy.rules[0].nonResourceURLs`, "one rule"],
  [rule({ resources: [{ group: "apps/v1" }] }), `${API}.audit.policy.rules[0].resources[0].group`, "without a version"],
  [rule({ resources: [{ resourceNames: ["a"] }] }), `${API}.audit.policy.rules[0].resources[0].resourceNames`, "resources"],
  [manager({ controllers: { seed: { monitorPeriode: "1m" } } }), `${MANAGER}.controllers.seed.monitorPeriode`, "did you mean monitorPeriod?"],
  [manager({ logLevel: "warn" }), `${MANAGER}.logLevel`, "debug"],
  [manager({ gardenClientConnection: { kubeconfig: "/file" } }), `${MANAGER}.gardenClientConnection.kubeconfig`, "must be absent"],
  [manager({ server: { metrics: { port: 2718 } } }), `${MANAGER}.server.metrics.port`, "also the port of healthProbes"],
  [manager({ server: { healthProbes: { bindAddress: "127.0.0.1" } } }), `${MANAGER}.server.healthProbes.bindAddress`, "loopback"],
  [manager({ leaderElection: { leaseDuration: "10s" } }), `${MANAGER}.leaderElection.leaseDuration`, "longer than renewDeadline"],
  [manager({ controllers: { project: { quotas: [{}] } } }), `${MANAGER}.controllers.project.quotas[0].config`, "is required"],
  [manager({ controllers: { project: { quotas: [{ config: {}, projectSelector: { matchExpressions: [{ key: "a", operator: "In" }] } }] } } }), `${MANAGER}.controllers.project.quotas[0].projectSelector.matchExpressions[0].values`, "not be empty"],
  [admissionServer({ webhooks: { tls: { serverCertDir: "/certs" } } }), `${ADMISSION}.server.webhooks.tls.serverCertDir`, "must be absent"],
  [limits({ limits: [{ apiGroups: ["*"], apiVersions: ["*"], resources: ["*"] }] }), `${ADMISSION}.server.resourceAdmissionConfiguration.limits[0]`, "size or count"],
  [limits({ unrestrictedSubjects: [{ kind: "ServiceAccount", name: "a" }] }), `${ADMISSION}.server.resourceAdmissionConfiguration.unrestrictedSubjects[0].namespace`, "is required"],
];

describe("a mistake in Gardener's imports", () => {
  for (const [more, path, text] of cases) {
    it(`is reported once, at ${path}, with "${text}"`, async () => {
      const { errors } = await read(more);
      expect(errors).to.have.length(1, errors.join("\n"));
      expect(errors[0].split(": ")[0]).to.equal(path);
      expect(errors[0].slice(path.length)).to.include(text);
    });
  }

  it("is reported together with all others, whichever check finds it", async () => {
    const more = merged(
      { identity: "a b", internalDomain: domain({ credentials: { key: "abc" } }), version: "v1.100.0" },
      apiServer({ goAwayChance: 1, etdc: {}, audit: { log: { path: "relative" } } }),
    );
    expect((await read(more)).errors.map((line) => line.split(": ")[0])).to.have.members([
      "identity",
      "version",
      "internalDomain.credentials.key",
      ...["goAwayChance", "etdc", "audit.log.path"].map((field) => `${API}.${field}`),
    ]);
  });

  it("does not hide the others when it is a missing block or field", async () => {
    const more = merged(
      { identity: "a b", internalDomain: { provider: "test" }, alerting: [{}] },
      apiServer({ etcd: null, workloadIdentity: { issuer: "issuer" } }),
    );
    expect((await read(more)).errors.map((line) => line.split(": ")[0])).to.include.members([
      "identity",
      "internalDomain.domain",
      "alerting[0].authType",
      "internalDomain.credentials",
      `${API}.etcd`,
      `${API}.workloadIdentity.issuer`,
    ]);
  });
});
