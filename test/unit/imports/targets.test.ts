import { expect } from "chai";
import { toYaml } from "../../../src/imports/document/yaml.ts";
import { file, inlineTarget, kubeconfig, load, refusal, token } from "./sample.ts";

const config = kubeconfig();
const text = toYaml(config);
const metadata = { name: "runtime", namespace: "landscape" };
const imports = (spec) => ({ runtimeCluster: { metadata, spec }, sample: {} });
const resolved = (spec, content, own = metadata) => ({
  targetPath: file("target.json", { target: { metadata: own, spec }, content }),
});
const byKey = { secretRef: { name: "access", key: "config" } };
const byName = { secretRef: { name: "access" } };

describe("Targets", () => {
  for (const [shape, spec, content] of [
    ["a kubeconfig as text", { type: "landscaper.gardener.cloud/kubernetes-cluster", config: { kubeconfig: text } }],
    ["a kubeconfig as an object", { config: { kubeconfig: config } }],
    ["a config that is the kubeconfig", { config }],
    ["a Secret key with a bare kubeconfig", byKey, text],
    ["a Secret key with YAML around the kubeconfig", byKey, toYaml({ kubeconfig: text })],
    ["a Secret key with JSON around the kubeconfig", byKey, JSON.stringify({ kubeconfig: text })],
    ["a whole Secret", byName, JSON.stringify({ kubeconfig: config, other: 1 })],
  ]) {
    it(`works with ${shape}`, async () => {
      const loaded = await load(imports(spec), content && resolved(spec, content));
      expect(loaded.clusters.runtime).to.deep.equal({ cluster: config.clusters[0].cluster, user: { token } });
      expect(loaded.secrets).to.include(token);
    });
  }

  for (const [shape, spec, message, source] of [
    [
      "a Secret without TARGET_PATH",
      byKey,
      /spec.secretRef: cannot be followed.*not available here; put the kubeconfig into/,
    ],
    [
      "a Secret when TARGET_PATH holds null",
      byKey,
      /that file holds no Target/,
      () => ({ targetPath: file("target.json", "null") }),
    ],
    ["a Secret when TARGET_PATH is no file", byKey, /absent cannot be read/, () => ({ targetPath: "/absent" })],
    [
      "another Target's content",
      byKey,
      /holds another Target \(other\)/,
      () => resolved(byKey, text, { name: "other" }),
    ],
    [
      "a namesake's content",
      byKey,
      /holds another Target/,
      () => resolved(byKey, text, { ...metadata, namespace: "else" }),
    ],
    ["another Secret's content", byKey, /holds another Target/, () => resolved(byName, text)],
    ["a Secret with no kubeconfig", byName, /name the Secret's key/, () => resolved(byName, '{"other": "x"}')],
    [
      "the retired secretRef",
      { config: { kubeconfig: byKey } },
      /kubeconfig.secretRef: is a retired form.*move it to spec.secretRef/,
    ],
    [
      "OIDC",
      { config: { kubeconfig: null, oidcConfig: { server: "x" } } },
      /oidcConfig: cannot be used.*getServiceAccountKubeconfig/,
    ],
    ["a self Target", { config: { kubeconfig: {}, selfConfig: { serviceAccount: {} } } }, /selfConfig: cannot be used/],
    ["config beside secretRef", { ...byKey, config }, /sets both config and secretRef/],
    ["another type", { type: "example.test/vm", config }, /spec.type: must be landscaper/],
    ["a path", { config: { kubeconfig: "~/.kube/config" } }, /by its content, not its path/],
    ["base64", { config: { kubeconfig: Buffer.from(text).toString("base64") } }, /is base64; decode it/],
  ]) {
    it(`refuses ${shape} with the remedy`, async () => {
      const found = await refusal(imports(spec), source?.());
      expect(found).to.have.length(1);
      expect(found[0]).to.match(message).and.not.to.include(token);
    });
  }

  it("shows the shape of a Target to someone who gave a bare kubeconfig", async () => {
    for (const runtimeCluster of [text, config]) {
      expect(await refusal({ runtimeCluster, sample: {} })).to.deep.equal([
        "imports.yaml:1: runtimeCluster: must be a Landscaper Target: {spec: {config: {kubeconfig: <the kubeconfig's content>}}}",
      ]);
    }
  });

  it("gives TARGET_PATH to the second cluster when it is that one's", async () => {
    const hosted = toYaml(kubeconfig({ token }, { server: "https://hosted.invalid" }));
    const both = { runtimeCluster: inlineTarget(), hostedCluster: { metadata, spec: byKey }, sample: {} };
    const loaded = await load(both, resolved(byKey, hosted));
    expect([loaded.clusters.runtime.cluster.server, loaded.clusters.hosted.cluster.server]).to.deep.equal([
      "https://api.cluster.invalid",
      "https://hosted.invalid",
    ]);
  });

  it("does not mind a broken TARGET_PATH that no Target needs", async () => {
    const loaded = await load(imports({ config }), { targetPath: file("target.json", "{") });
    expect(loaded.clusters.runtime.user).to.deep.equal({ token });
  });

  it("keeps the digits of a token in a kubeconfig given as an object", async () => {
    const loaded = await load(toYaml(imports({ config })).replace(token, "00123"));
    expect(loaded.clusters.runtime.user.token).to.equal("00123");
  });
});
