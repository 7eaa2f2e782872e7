// Values that Gardener's programs, etcd's client or Kubernetes take, in spellings other than the usual one.
import { expect } from "chai";
import { etcdUsesTls, sameEtcdServers } from "../../../../src/imports/index.ts";
import { merged } from "../../../bed/merged.ts";
import { kubeconfig, token } from "../../imports/sample.ts";
import { newKey } from "../../pki/fixtures.ts";
import { apiServer, apiServerPods, build, configOf, read, virtual } from "../inputs.ts";

const century = "876000h";
const server = (listeners) => configOf("gardenerScheduler", { server: listeners });
const login = (password) => ({ globalMonitoring: { username: "admin", password } });
const smtp = { authType: "smtp", toEmailAddress: "a@b.test", fromEmailAddress: "c@b.test", smarthost: "b.test:587" };
const mail = (more) => ({ alerting: [{ ...smtp, authUsername: "c", authPassword: "secret", ...more }] });
const resources = [
  { resources: ["*.*"], providers: [{ aescbc: { keys: [{ name: "k", secret: btoa("k".repeat(32)) }] } }] },
];

const domain = (name) => ({ domain: name, provider: "test", credentials: {} });
const programKubeconfig = (program, config) =>
  merged(virtual, { virtualGarden: { credentials: { [program]: { kubeconfig: JSON.stringify(config) } } } });
const withIdleUser = {
  ...kubeconfig(),
  users: [...kubeconfig().users, { name: "idle", user: { exec: { command: "login" } } }],
};

describe("what Gardener's programs accept", () => {
  for (const [title, more] of Object.entries({
    "a CA for a hundred years": apiServer({ ca: { validity: century } }),
    "credentials that are rotated every hundred years": apiServer({ shootCredentialsRotationInterval: century }),
    "a scheme in capitals": apiServer({
      etcd: { url: "HTTPS://etcd:2379" },
      workloadIdentity: { issuer: "HTTPS://a.test" },
    }),
    "etcd behind a socket": apiServer({ etcd: { url: "unix:///run/etcd/etcd.sock" } }),
    "metrics on localhost": server({ metrics: { bindAddress: "localhost" } }),
    "the former kind of the encryption configuration": apiServer({
      encryption: { apiVersion: "v1", kind: "EncryptionConfig", resources },
    }),
    "a kubeconfig that impersonates, for the API server": programKubeconfig(
      "apiServer",
      kubeconfig({ token, as: "gardener" }),
    ),
    "mail without an identity": mail({}),
    "mail with an empty identity": mail({ authIdentity: "" }),
    "a monitoring password of 72 bytes": login("x".repeat(72)),
  })) {
    it(`includes ${title}`, async () => expect(await read(more)).to.deep.include({ errors: [], warnings: [] }));
  }

  for (const [title, more, says] of [
    [
      "a monitoring password of 37 characters in 74 bytes",
      login("ü".repeat(37)),
      "password: must have at most 72 bytes",
    ],
    ["a lifetime beyond 2^32 seconds", apiServer({ shootAdminKubeconfigMaxExpiration: "1200000h" }), "136 years"],
    [
      "probes on the loopback address in full",
      server({ healthProbes: { bindAddress: "0:0:0:0:0:0:0:1" } }),
      "loopback",
    ],
    ["a plugin for a user that is not the current one", programKubeconfig("scheduler", withIdleUser), "uses exec"],
    ["one domain in two spellings", { defaultDomains: ["a.test", "A.test."].map(domain) }, "same Secret name"],
    ["probes on localhost", server({ healthProbes: { bindAddress: "localhost" } }), "loopback"],
    [
      "an Ed25519 key for tokens",
      apiServer({ workloadIdentity: { signingKey: newKey("ed25519", {}) } }),
      "RSA or ECDSA",
    ],
  ]) {
    it(`excludes ${title}`, async () => expect((await read(more)).errors.join()).to.include(says));
  }

  it("is written in the spelling that the cluster keeps", async () => {
    const { settings, flags, container, get, secret } = await build(
      [
        { internalDomain: domain("Internal.Example.TEST."), shootServiceAccountIssuer: { hostname: "Issuer.test." } },
        { virtualGarden: { clusterIP: "FD00:0:0::00A" } },
        apiServer({ audit: { log: { path: "/var/log//audit/./audit.log" } } }),
        apiServerPods({ resources: { limits: { cpu: 2 } } }),
      ].reduce((all, more) => merged(all, more), virtual),
    );
    expect(settings.imports.virtualGarden.clusterIP).to.equal("fd00::a");
    const { annotations } = get("Secret/garden/internal-domain-internal-example-test").metadata;
    expect(annotations["dns.gardener.cloud/domain"]).to.equal("internal.example.test");
    expect(secret("shoot-service-account-issuer")).to.deep.equal({ hostname: "issuer.test" });
    expect(flags).to.include("--audit-log-path=/var/log/audit/audit.log");
    expect(container("apiserver").resources.limits).to.deep.equal({ cpu: "2" });
  });
});

describe("etcd's servers", () => {
  for (const [one, other, same] of [
    ["https://a:2379,https://b:2379", "https://b:2379, https://a:2379", true],
    ["https://etcd.garden.svc:2379", "HTTPS://Etcd.Garden.svc.:2379/", true],
    ["https://etcd:2379", "etcd:2379", true],
    ["https://[fd00::a]:2379", "https://[FD00:0::000A]:2379", true],
    ["https://etcd:2379", "http://etcd:2379", false],
    ["https://etcd:2379", "https://etcd:2380", false],
    ["https://a:2379", "https://a:2379,https://b:2379", false],
  ]) {
    it(`${one} are ${same ? "" : "not "}those of ${other}`, () => expect(sameEtcdServers(one, other)).to.equal(same));
  }

  it("are given the certificates unless their scheme is a plain one", () => {
    const lists = ["https://a:2379", "a:2379", "unixs:///a", "http://a:2379", "unix:///a"];
    expect(lists.filter(etcdUsesTls)).to.deep.equal(lists.slice(0, 3));
  });
});
