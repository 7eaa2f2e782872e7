import { expect } from "chai";
import { cloudProfile, project, shoot } from "../../bed/gardener/landscape.ts";
import { accessIn, confirmed, contents, controlPlane, parts, resetLandscape } from "../../bed/gardenlet/index.ts";
import { Client, eventually, garden, writesDuring } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";

const secret = {
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace: "garden-dev", name: "cloud" },
  stringData: { key: "a-cloud-key" },
};
const binding = {
  apiVersion: "security.gardener.cloud/v1alpha1",
  kind: "CredentialsBinding",
  metadata: { namespace: "garden-dev", name: "cloud" },
  provider: { type: "test" },
  credentialsRef: { apiVersion: "v1", kind: "Secret", namespace: "garden-dev", name: "cloud" },
};
const all = [binding, secret, ...contents];
const without = (...kinds) => all.filter(({ kind }) => !kinds.includes(kind));
const administrators = [{ name: "ada" }];
const run = (args, objects = all) => parts.contents.attempt(args, { gardenContents: { objects, administrators } });

async function succeed(...args) {
  const result = await run(...args);
  expect(result.code, result.stderr).to.equal(0);
  return result;
}

async function expectRefusal(words, ...args) {
  let result;
  expect(await writesDuring(async () => (result = await run(...args)))).to.deep.equal([]);
  expect(result.code, result.stderr).to.equal(1);
  expect(result.stderr).to.include(words);
}

describe(`a garden's contents by themselves, with ${controlPlane}`, function () {
  this.bail(true);
  before(resetLandscape);

  it("need the Gardener API", () => expectRefusal("does not serve core.gardener.cloud/v1beta1", "reconcile"));

  it("install in one run, whatever their order, and then rest", async () => {
    await parts.controlPlane.succeed("reconcile");
    const writes = (await writesDuring(() => succeed("reconcile"))).map((write) => write.split(/[ /]/)[1]);
    const order = ["namespaces", "controllerdeployments", "controllerregistrations", "projects", "credentialsbindings"];
    expect(writes.filter((resource) => order.includes(resource))).to.deep.equal(order);
    expect(await garden.secretData("garden-dev/cloud")).to.deep.equal(secret.stringData);
    expect(await writesDuring(() => succeed("reconcile"))).to.deep.equal([]);
  });

  it("let an administrator in", async () => {
    const ada = new Client(accessIn(await garden.kubeconfigFor("ada")));
    await eventually(() => ada.request("GET", "/apis/core.gardener.cloud/v1beta1/projects"));
    ada.close();
  });

  it("show a chart's plain values, and of its password only that it changes", async () => {
    const changed = all.map((object) =>
      object.helm ? merged(object, { helm: { values: { password: "another-one", tag: "v2" } } }) : object,
    );
    const { stdout } = await run("plan", changed);
    expect(stdout)
      .to.include("helm.values.password")
      .and.include("helm.values.tag: v2")
      .and.not.match(/another-one|kept-in-etcd/);
  });

  it("are not pruned while something uses them", async () => {
    await garden.create(merged(shoot, { metadata: { annotations: confirmed.metadata.annotations } }));
    await expectRefusal(
      "CloudProfile/test is still used by Shoot/garden-dev/first-shoot",
      "reconcile",
      without("CloudProfile"),
    );
    await expectRefusal(
      "ControllerRegistration/provider-test is still used by Shoot",
      "reconcile",
      without("ControllerRegistration"),
    );
    await expectRefusal("Secret/garden-dev/cloud is still used by CredentialsBinding", "reconcile", without("Secret"));
    await expectRefusal("Project/dev is still used by Shoot", "delete");
    await garden.delete("Shoot", "garden-dev/first-shoot");
    await eventually(async () => (await garden.get("Shoot", "garden-dev/first-shoot")) === undefined);
  });

  it("take no Project along without its confirmation", async () => {
    await succeed("reconcile", [...without("Project"), project]);
    await expectRefusal("lacks the annotation confirmation.gardener.cloud/deletion=true", "reconcile", [cloudProfile]);
  });

  it("do not take over the control plane's own objects", () =>
    expectRefusal("belongs to another installation", "reconcile", [
      ...all,
      { ...secret, metadata: { namespace: "garden", name: "internal-domain-internal-example-test" } },
    ]));

  it("fail over an object that is being deleted", async () => {
    const hold = (finalizers) => garden.patch("Secret", "garden-dev/cloud", { metadata: { finalizers } });
    await hold(["example.test/held"]);
    await garden.delete("Secret", "garden-dev/cloud");
    await expectRefusal("Secret/garden-dev/cloud is being deleted, held by", "reconcile");
    await hold(null);
    await succeed("reconcile");
  });

  it("are pruned and deleted with nothing left terminating, but for namespaces", async () => {
    await succeed("reconcile", without("Secret", "CredentialsBinding"));
    expect(await garden.get("Secret", "garden-dev/cloud")).to.equal(undefined);
    await succeed("delete");
    for (const kind of ["Project", "CloudProfile", "ControllerRegistration", "ControllerDeployment"])
      expect(await garden.list(kind), kind).to.deep.equal([]);
    expect((await garden.get("Namespace", "garden-dev")).metadata).to.not.have.property("deletionTimestamp");
  });
});
