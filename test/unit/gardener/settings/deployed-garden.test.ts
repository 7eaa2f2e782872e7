import { expect } from "chai";
import { isSchedule } from "../../../../src/imports/index.ts";
import { merged } from "../../../bed/merged.ts";
import { minimal, read, target } from "../inputs.ts";

const base = { runtimeCluster: target, virtualGarden: { etcd: {}, kubeAPIServer: {} }, gardenerAPIServer: {} };
const garden = (virtualGarden) => ({ virtualGarden });
const etcd = (fields) => garden({ etcd: fields });
const server = (fields) => garden({ kubeAPIServer: fields });
const claim = { persistentVolumeClaim: "backups" };
const issuer = (username) => ({
  issuer: { url: "https://login.example.com", audiences: ["garden"] },
  claimMappings: { username },
});

describe("the imports of a garden that Groundwork deploys", () => {
  it("need two empty blocks, and turn the virtual garden and the seed authorizer on", async () => {
    const { settings, errors, warnings } = await read({}, { base });
    expect(errors).to.deep.equal([]);
    expect(warnings).to.deep.equal([
      "virtualGarden.etcd.backup: is not set. For a new garden, the default is the claim garden-backups, which may be lost together with the runtime cluster",
    ]);
    expect(settings).to.include({ garden: "second", seedRestriction: true });
    expect(settings.etcd).to.include({ quotaBytes: 8 * 2 ** 30, version: undefined });
  });

  it("take those of 2022", async () => {
    const former = {
      runtimeClusterSettings: { namespace: "garden", infrastructureProvider: "gcp" },
      virtualGarden: {
        priorityClassName: "garden-controlplane",
        deleteNamespace: false,
        etcd: { storageClassName: "fast", handleETCDPersistentVolumes: false },
        kubeAPIServer: {
          replicas: 3,
          eventTTL: "24h",
          maxRequestsInflight: 800,
          maxMutatingRequestsInflight: 400,
          profiling: false,
          dnsAccessDomain: "example.com",
          oidcIssuerURL: "https://login.example.com",
          auditWebhookBatchMaxSize: "30",
          sni: { hostname: "garden.example.com", secretName: "sni", dnsClass: "garden", ttl: 120 },
          seedAuthorizer: { enabled: false, certificateAuthorityData: "unused" },
        },
      },
    };
    const { settings, errors } = await read(former, { base });
    expect(errors).to.deep.equal([]);
    expect(settings.imports.rbac.seedAuthorizer.enabled).to.equal(false);
    expect(settings.kubeApiServer.jwt[0].issuer.audiences).to.deep.equal(["kube-kubectl"]);
  });

  const addresses = [
    ["Garden.Example.com", { host: "garden.example.com" }],
    ["192.0.2.1:30443", { host: "192.0.2.1", port: 30443 }],
    ["2001:db8::1", { host: "2001:db8::1" }],
    ["[2001:db8::1]:6443", { host: "2001:db8::1", port: 6443 }],
  ];
  for (const [address, parts] of addresses) {
    it(`take the address ${address}`, async () =>
      expect((await read(server({ service: { address } }), { base })).settings.kubeApiServer.address).to.deep.equal(
        parts,
      ));
  }

  const refused = [
    ["etcd", { gardenerAPIServer: minimal.gardenerAPIServer }],
    ["kubeconfig", garden({ kubeconfig: target })],
    ["enabled", garden({ enabled: false })],
    ["deleteNamespace", garden({ deleteNamespace: true })],
    ["etcd.replicas", etcd({ replicas: 2 })],
    ["etcd.handleETCDPersistentVolumes", etcd({ handleETCDPersistentVolumes: true })],
    ["etcd.quota", etcd({ quota: "30Gi" })],
    ["etcd.storage", etcd({ storage: "25" })],
    ["etcd.backup", etcd({ backup: {} })],
    ["etcd.backup", etcd({ backup: { ...claim, remote: "store:bucket" } })],
    ["etcd.backup.credentials", etcd({ backup: { remote: "store:bucket" } })],
    ["etcd.backup.remote", etcd({ backup: { remote: "--config=x", secretRef: { name: "store" } } })],
    ["etcd.backup.bucketName", etcd({ backup: { bucketName: "former" } })],
    ["etcd.backup.schedule", etcd({ backup: { ...claim, schedule: "0 24 * * *" } })],
    ["etcd.backup.retention", etcd({ backup: { ...claim, retention: "0" } })],
    ["etcd.restore.from", etcd({ backup: false, restore: { id: "1", snapshot: "latest.db" } })],
    ["etcd.restore.snapshot", etcd({ backup: claim, restore: { id: "1", snapshot: "../$(POD_NAME)" } })],
    ["kubeAPIServer.service.address", server({ service: { type: "NodePort" } })],
    ["kubeAPIServer.service.address", server({ service: { address: "https://garden.example.com" } })],
    [
      "kubeAPIServer.service.loadBalancerSourceRanges[0]",
      server({ service: { type: "LoadBalancer", loadBalancerSourceRanges: ["10.0.0.0/33"] } }),
    ],
    ["kubeAPIServer.additionalNames[0]", server({ additionalNames: ["two words"] })],
    ["kubeAPIServer.serviceAccountKeyPem", server({ serviceAccountKeyPem: "no key" })],
    ["kubeAPIServer.runtimeConfig.v1", server({ runtimeConfig: { v1: false } })],
    [
      "kubeAPIServer.encryptionConfig.resources[0]",
      server({ encryptionConfig: { resources: ["shoots.core.gardener.cloud"] } }),
    ],
    ["kubeAPIServer.oidcIssuerURL", server({ oidcIssuerURL: "http://login.example.com" })],
    ["kubeAPIServer.oidcWebhookAuthenticator", server({ oidcWebhookAuthenticator: { enabled: true } })],
    [
      "kubeAPIServer.authentication.jwt[0].claimMappings.username.prefix",
      server({ authentication: { jwt: [issuer({ claim: "sub" })] } }),
    ],
    [
      "kubeAPIServer.seedAuthorizer.enabled",
      merged(server({ seedAuthorizer: { enabled: true } }), { rbac: { seedAuthorizer: { enabled: false } } }),
    ],
    [
      "kubeAPIServer.additionalVolumeMounts[0].name",
      server({ additionalVolumeMounts: [{ name: "absent", mountPath: "/data" }] }),
    ],
  ];
  for (const [field, more] of refused) {
    it(`are refused at ${field} for ${JSON.stringify(more).slice(0, 110)}`, async () => {
      const { errors } = await read(more, { base });
      expect(errors.map((text) => text.split(": ")[0])).to.deep.equal([`virtualGarden.${field}`]);
    });
  }

  it("need a garden for an etcd alone, unless the runtime cluster is said to be it", async () => {
    const alone = { ...base, virtualGarden: { etcd: {} } };
    expect((await read({}, { base: alone })).errors.join()).to.include("virtualGarden.kubeconfig");
    expect((await read(garden({ enabled: false }), { base: alone })).settings.garden).to.equal("runtime");
    expect(
      (await read(garden({ kubeconfig: target, rotation: { serverCA: { id: "1" } } }), { base: alone })).errors.join(),
    ).to.include("rotation.serverCA");
  });
});

describe("a CronJob's schedule", () => {
  const good = ["0 * * * *", "*/15 0-6,22 1 jan-MAR mon", "5/10 ? * * 0", "@daily", "@every 1h30m"];
  const bad = [
    "",
    "* * * *",
    "60 * * * *",
    "* * 0 * *",
    "* * * * 7",
    "*/0 * * * *",
    "5-1 * * * *",
    "TZ=UTC 0 * * * *",
    "@often",
  ];
  for (const text of [...good, ...bad])
    it(`${JSON.stringify(text)} is ${good.includes(text) ? "taken" : "refused"}`, () =>
      expect(isSchedule(text)).to.equal(good.includes(text)));
});
