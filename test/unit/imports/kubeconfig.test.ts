import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { expect } from "chai";
import { file, folder, inlineTarget, kubeconfig, load, refusal, token } from "./sample.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const certificate = base64(rootCertificates[0]);
const foreignKey = base64(
  generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" }),
);
const imports = (config) => ({ runtimeCluster: inlineTarget(config), sample: {} });
const accessOf = async (config) => (await load(imports(config))).clusters.runtime;
const exec = { apiVersion: "client.authentication.k8s.io/v1", command: "login" };

describe("kubeconfigs", () => {
  it("uses the current context alone, whatever is wrong with the others", async () => {
    const config = kubeconfig();
    config.contexts.unshift({ name: "old", context: { cluster: "gone", user: "broken" } });
    config.users.unshift({ name: "broken", user: { "client-key-data": "?" } });
    expect((await accessOf(config)).user).to.deep.equal({ token });
  });

  it("finds relative files and plugins beside the imports", async () => {
    file("ca.crt", "");
    file("token", "");
    const user = { tokenFile: "token", exec: { ...exec, command: "./bin/login", args: [1], env: null } };
    expect(await accessOf(kubeconfig(user, { "certificate-authority": "./ca.crt" }))).to.deep.equal({
      cluster: { server: "https://api.cluster.invalid", "certificate-authority": join(folder, "ca.crt") },
      user: {
        tokenFile: join(folder, "token"),
        exec: { ...exec, command: join(folder, "bin/login"), args: ["1"], env: [] },
      },
    });
  });

  it("takes a server without a scheme as https, and an empty field as absent", async () => {
    const access = await accessOf(kubeconfig({ token: `${token}\n`, username: "" }, { server: "api.invalid:6443" }));
    expect(access).to.deep.equal({ cluster: { server: "https://api.invalid:6443" }, user: { token } });
  });

  for (const [config, message] of [
    [{ ...kubeconfig(), "current-context": "" }, "has no current-context"],
    [{ ...kubeconfig(), "current-context": "gone" }, "has no context named gone"],
    [{ ...kubeconfig(), users: [] }, "has no user named admin"],
    [
      { ...kubeconfig(), clusters: [...kubeconfig().clusters, ...kubeconfig().clusters] },
      "more than one cluster named one",
    ],
    [{ ...kubeconfig(), kind: "Secret" }, "must be of kind Config"],
    [kubeconfig({}, { server: null }), "needs a server"],
    [kubeconfig({}, { "proxy-url": "ftp://proxy.invalid" }), "has a proxy-url that is not an http"],
    [kubeconfig({}, { "insecure-skip-tls-verify": "false" }), "must be true or false"],
    [
      kubeconfig({}, { "insecure-skip-tls-verify": true, "certificate-authority-data": certificate }),
      "sets both a certificate authority",
    ],
    [kubeconfig({}, { "certificate-authority-data": "DATA+OMITTED" }), "--flatten"],
    [kubeconfig({}, { "certificate-authority-data": rootCertificates[0] }), "is not the base64 of a certificate"],
    [kubeconfig({}, { "certificate-authority": "absent.crt" }), "absent.crt cannot be read: there is no such file"],
    [kubeconfig({ token }, { server: "http://api.invalid" }), "over plain http"],
    [kubeconfig({ token, username: "u" }), "sets both token and username"],
    [kubeconfig({ token: [token] }), "field token must be a single value"],
    [kubeconfig({ token: `a\n${token}` }), "has a token with a line break"],
    [kubeconfig({ tokenFile: token }), "tokenFile cannot be read"],
    [kubeconfig({ "client-certificate-data": certificate }), "no client-key-data"],
    [kubeconfig({ "client-certificate-data": certificate, "client-key-data": foreignKey }), "does not fit"],
    [kubeconfig({ token, "as-groups": ["a"] }), "without a user in as"],
    [kubeconfig({ exec: { command: "login" } }), "needs exec.apiVersion"],
  ]) {
    it(`says: ${message}`, async () => {
      const found = (await refusal(imports(config))).join("\n");
      expect(found).to.include("runtimeCluster").and.include(message).and.not.include(token);
    });
  }
});
