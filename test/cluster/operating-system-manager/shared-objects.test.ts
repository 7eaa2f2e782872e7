import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { groundwork, hosted, reset, runtime, succeed, temporaryFolder } from "../../bed/index.ts";
import { CONTROLLER, NS, PROFILES, SERVING, input, reconcile, template } from "./installation.ts";

const OWN = `${NS}/cloud-credentials`;
const vsphere = (more) => ({
  caBundle: undefined,
  cloud: { provider: "vsphere", endpoint: "vcenter.example", ...more },
});

describe("operating-system-manager beside other people's objects", () => {
  const bundle = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "ca-bundle", namespace: NS },
    data: { "ca-bundle.pem": "theirs" },
  };
  const elsewhere = vsphere({ credentialsSecretRef: { name: "login", namespace: "default" } });

  before(async () => {
    await reset();
    await runtime.namespace(NS);
    await runtime.create(bundle);
  });

  it("refuses to overwrite their bundle, and names a missing credential", async () => {
    await runtime.putSecret("default/login", { username: "me" });
    const { code, stderr } = await groundwork("reconcile", input({ cloud: elsewhere.cloud }));
    expect(code).to.equal(2);
    expect(stderr).to.contain("ca-bundle is someone else's").and.contain("Secret/default/login lacks password");
  });

  it("refuses a CA in a Secret that it would overwrite", async () => {
    await runtime.putSecret(SERVING, { "tls.crt": hosted.clientCa.crt, "tls.key": hosted.clientCa.key });
    const clusterCA = { secretRef: { name: SERVING.split("/")[1] } };
    const { code, stderr } = await groundwork("reconcile", input({ clusterCA, caBundle: undefined }));
    expect([code, stderr.includes("is one that Groundwork writes")], stderr).to.eql([2, true]);
    await runtime.delete("Secret", SERVING);
  });

  it("copies credentials from another namespace, and rolls the controller when they change", async () => {
    await runtime.putSecret("default/login", { username: "me", password: "first", unrelated: "x" });
    expect((await reconcile(elsewhere)).stderr).to.contain("lacks the CRD machinedeployments.cluster.k8s.io");
    const before = await template(CONTROLLER);
    await runtime.putSecret("default/login", { username: "me", password: "second" });
    await reconcile(elsewhere);
    expect(await runtime.secretData(OWN)).to.eql({ username: "me", password: "second" });
    expect(await template(CONTROLLER)).to.not.eql(before);
  });

  it("leaves a Secret that the imports now refer to, and their bundle, through pruning and deletion", async () => {
    await reconcile(vsphere({ credentialsSecretRef: { name: "cloud-credentials" } }));
    await succeed("delete", input());
    expect(await runtime.secretData(OWN)).to.eql({ username: "me", password: "second" });
    expect((await runtime.get("ConfigMap", `${NS}/ca-bundle`)).data).to.eql(bundle.data);
  });
});

describe("operating-system-manager after someone has replaced its inputs", () => {
  const inline = vsphere({ credentials: { username: "me", password: "ours" } });
  const theirs = { username: "them", password: "theirs" };
  const bundle = { "ca-bundle.pem": "theirs" };
  const apply = (block) => succeed(["reconcile", "--no-wait"], input(block));

  beforeEach(async () => {
    await reset();
    await apply(inline);
    await Promise.all([runtime.delete("Secret", OWN), runtime.delete("ConfigMap", `${NS}/ca-bundle`)]);
    await runtime.putSecret(OWN, theirs);
    await runtime.create({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "ca-bundle", namespace: NS },
      data: bundle,
    });
  });
  async function expectTheirs() {
    expect(await runtime.secretData(OWN)).to.eql(theirs);
    expect((await runtime.get("ConfigMap", `${NS}/ca-bundle`)).data).to.eql(bundle);
  }

  it("neither overwrites nor prunes them", async () => {
    expect((await groundwork("reconcile", input(inline))).stderr).to.contain("is someone else's");
    await apply({ caBundle: undefined });
    await expectTheirs();
  });

  it("does not delete them, nor the CRDs in the name of another namespace", async () => {
    const mistyped = input({ namespace: "cluster-acb", deleteCRDs: true });
    expect((await groundwork("delete", mistyped)).code).to.equal(1);
    expect((await succeed(["delete", "--force"], mistyped)).stderr).to.contain("deleteCRDs: is ignored");
    expect(await hosted.get("CustomResourceDefinition", PROFILES)).to.exist;

    await succeed("delete", input(inline));
    await expectTheirs();
  });
});

describe("operating-system-manager's starting files", () => {
  it("pass validate", async () => {
    const folder = temporaryFolder();
    const kubeconfigs = Object.entries({ runtime, hosted }).flatMap(([name, { kubeconfig }]) => {
      writeFileSync(join(folder, name), kubeconfig);
      return [name === "runtime" ? "--kubeconfig" : `--${name}-kubeconfig`, join(folder, name)];
    });
    const files = ["--imports", join(folder, "i.yaml"), "--component-descriptor", join(folder, "d.yaml")];
    await succeed([
      "init",
      "--component",
      "operating-system-manager",
      "--version",
      "v1.11.3",
      ...kubeconfigs,
      ...files,
    ]);
    expect((await succeed(["validate", ...files])).stderr).to.not.match(/warn/i);
  });
});
