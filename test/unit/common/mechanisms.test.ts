import { expect } from "chai";
import { load } from "js-yaml";
import { checksumOf } from "../../../src/manifests/checksum.ts";
import { condition, mergeConditions } from "../../../src/operation/health/conditions.ts";
import { crdObject, desiredCrds } from "../../../src/manifests/crds.ts";
import { readGivenCrds } from "../../../src/imports/supplied/crds.ts";
import { overrideRegistry } from "../../../src/imports/registry-overrides.ts";
import { kubeconfigContents, kubeconfigText, withClient } from "../../../src/credentials/kubeconfig.ts";
import { literal } from "../../../src/manifests/env.ts";
import { proxyEnv } from "../../../src/manifests/proxy-env.ts";
import { TLS_PROFILES, ianaCipherSuites, tlsFlags } from "../../../src/imports/tls-settings.ts";
import { readBundle, systemRoots } from "../../../src/imports/supplied/trust-bundle.ts";
import { Findings, formatFinding } from "../../../src/imports/findings.ts";

describe("registry overrides", () => {
  const overrides = {
    "quay.io": "m.example",
    "quay.io/a": "m.example/x",
    "quay.io/a/b/": "n.example/",
    "Docker.io": "hub.example",
  };
  const cases = {
    "quay.io/z:1": "m.example/z:1",
    "quay.io/a:1": "m.example/x:1",
    "quay.io/a@sha256:0": "m.example/x@sha256:0",
    "quay.io/ab:1": "m.example/ab:1",
    "quay.io/a/b/c": "n.example/c",
    "Quay.IO/a/c:1": "m.example/x/c:1",
    "busybox:1.36": "hub.example/library/busybox:1.36",
    "team/app:1": "hub.example/team/app:1",
    "index.docker.io/team/app:1": "hub.example/team/app:1",
    "localhost/app:1": "localhost/app:1",
    "quay.io:5000/a": "quay.io:5000/a",
    "quay.io.example.com/a": "quay.io.example.com/a",
  };
  for (const [image, expected] of Object.entries(cases)) {
    it(`make ${expected} of ${image}`, () => expect(overrideRegistry(image, overrides)).to.equal(expected));
  }
});

describe("shared mechanisms", () => {
  it("doubles every dollar sign", () => expect(literal("$(A) $$ $&")).to.equal("$$(A) $$$$ $$&"));

  it("sums up content, but neither key order nor metadata", () => {
    const sum = checksumOf({ data: { a: "1", b: "2" } });
    expect(checksumOf({ metadata: { name: "n" }, data: { b: "2", a: "1" } })).to.equal(sum);
    expect(checksumOf({ data: { a: "12", b: "" } })).to.not.equal(sum);
  });

  it("writes kubeconfigs that it can read back", () => {
    const text = (user) => kubeconfigText({ name: "on", server: "https://a", ca: "CA", user });
    expect(kubeconfigContents(text({ crt: "C", key: "K" }))).to.include({ crt: "C", key: "K", ca: "CA" });
    expect(kubeconfigContents(text({ token: "t: #" })).token).to.equal("t: #");
    expect(load(text({ tokenFile: "/t" })).users).to.eql([{ name: "default", user: { tokenFile: "/t" } }]);
    for (const garbage of [undefined, "", "[", "users: 3"]) expect(kubeconfigContents(garbage).crt).to.equal(undefined);
  });

  it("keeps a name that only Go takes for a number as text", () => {
    expect(kubeconfigText({ name: "1_0e3", server: "https://a", user: { token: "t" } })).to.include(
      'current-context: "1_0e3"',
    );
  });

  it("reads and renews the user of a kubeconfig's current context, and no other", () => {
    const user = (name) => ({ name, user: { "client-certificate-data": btoa(name), "client-key-data": btoa("K") } });
    const contexts = ["first", "second"].map((name) => ({ name, context: { user: name } }));
    const text = JSON.stringify({ users: [user("first"), user("second")], contexts, "current-context": "second" });
    expect(kubeconfigContents(text).crt).to.equal("second");
    const renewed = withClient(text, { crt: "new", key: "K" });
    expect(kubeconfigContents(renewed).crt).to.equal("new");
    expect(load(renewed).users[0]).to.eql(user("first"));
  });

  it("moves a transition time only with the status, and keeps the conditions of others", () => {
    const live = ["Theirs", "Same", "Flips"].map((type) => ({
      ...condition(type, true, "Old"),
      lastTransitionTime: "then",
    }));
    const wanted = [condition("New", true, "R"), condition("Flips", false, "R"), condition("Same", true, "R")];
    expect(
      mergeConditions(live, wanted, new Date(1500)).map((c) => `${c.type} ${c.reason} ${c.lastTransitionTime}`),
    ).to.eql(["Theirs Old then", "Same R then", "Flips R 1970-01-01T00:00:01Z", "New R 1970-01-01T00:00:01Z"]);
  });

  it("sets the proxy variables that have a value", () => {
    const env = (...args) => proxyEnv(...args).map(({ name, value }) => `${name}=${value}`);
    expect(env({ httpProxy: "http://u:$p@h", noProxy: "b,a" })).to.eql(["HTTP_PROXY=http://u:$$p@h", "NO_PROXY=b,a"]);
    expect(env({ httpsProxy: "h", noProxy: "c, a,c" }, ["b"])).to.eql(["HTTPS_PROXY=h", "NO_PROXY=a,b,c"]);
    expect(env({ noProxy: "a" }, ["b"])).to.eql([]);
  });

  it("gives TLS 1.3 no cipher flag, and translates OpenSSL's names", () => {
    expect(tlsFlags(TLS_PROFILES.Modern)).to.eql(["--tls-min-version=VersionTLS13"]);
    const { known, unknown } = ianaCipherSuites(["AES128-SHA", "TLS_RSA_WITH_AES_128_CBC_SHA", "DHE-RSA-AES128-SHA"]);
    expect(tlsFlags({ minVersion: "VersionTLS12", cipherSuites: known })[0]).to.equal(
      "--tls-cipher-suites=TLS_RSA_WITH_AES_128_CBC_SHA",
    );
    expect(unknown).to.eql(["DHE-RSA-AES128-SHA"]);
    expect(ianaCipherSuites(["TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305", "TLS_ECDHE_RSA_WITH_3DES_EDE_CBC_SHA"])).to.eql({
      known: ["TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256", "TLS_ECDHE_RSA_WITH_3DES_EDE_CBC_SHA"],
      unknown: [],
    });
  });

  it("reads the public roots as a bundle, and leaves out a faulty one", () => {
    const at = { path: ["bundle"], findings: new Findings(), severity: "warn" };
    expect(readBundle(systemRoots(), at).match(/BEGIN/g).length).to.be.above(100);
    expect(readBundle("junk", at)).to.equal(undefined);
    expect(at.findings.warnings).to.have.length(1);
  });

  it("prefers a given CRD, without what a cluster added to it", () => {
    const facts = { group: "a.example", version: "v1", kind: "Thing", plural: "things", scope: "Cluster" };
    const own = crdObject({ ...facts, shortNames: ["th"] });
    const exported = { ...own, metadata: { ...own.metadata, uid: "u", resourceVersion: "1" }, status: {} };
    const at = { path: ["crds"], findings: new Findings() };
    const given = readGivenCrds(
      [exported, own, { kind: "Pod" }, crdObject({ ...facts, plural: "others" })],
      [facts],
      at,
    );
    expect(desiredCrds("second", [facts], given)).to.eql([{ cluster: "second", object: own, ownership: "created" }]);
    expect(at.findings.errors.map(formatFinding)).to.eql([
      "crds[1].metadata.name: is given twice",
      "crds[2]: must be a CustomResourceDefinition of apiextensions.k8s.io/v1",
      "crds[3].metadata.name: must be one of things.a.example",
    ]);
  });
});
