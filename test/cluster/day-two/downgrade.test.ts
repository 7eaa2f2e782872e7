import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { gardenerDescriptor, roles, store, topologies } from "../../bed/gardener/index.ts";
import { expectServing, runner, workloads } from "../../bed/gardener/installation.ts";
import { etcd, eventually, pods, reset, runtime, temporaryFolder } from "../../bed/index.ts";
import { clientOf, library, rejection } from "../library/library.ts";
import { expectRefusal } from "./views.ts";

const [single] = topologies;
const at = (version) => runner(single, { version });
const BACK = ["reconcile", "--allow-downgrade"];
const deployment = (name) => runtime.get("Deployment", `garden/${name}`);
const putSeed = (version) =>
  store.put({
    apiVersion: "core.gardener.cloud/v1beta1",
    kind: "Seed",
    metadata: { name: "eu-1" },
    status: { gardener: { version } },
  });

async function expectAt(version) {
  for (const name of workloads) {
    const { metadata, spec } = await deployment(name);
    expect(metadata.annotations["groundwork/version"]).to.equal(version);
    expect(spec.template.spec.containers[0].image.split(":").at(-1)).to.equal(version);
  }
  const { data } = await runtime.get("ConfigMap", "gardener-system-public/gardener-info");
  expect(data.gardenerAPIServer).to.equal(`version: ${version}\n`);
  const state = await runtime.secretData("garden/groundwork-gardener");
  expect(JSON.parse(state["state.json"]).version).to.equal(version);
}

describe("a lower version", () => {
  it("needs no flag if the images have been of it all along", async () => {
    await reset();
    const tags = Object.fromEntries(roles.map((role) => [role, "unversioned"]));
    await at("v1.149.30").succeed(["reconcile", "--no-wait"], {}, { tags });
    // These are the objects that the first release wrote for a mistyped version.
    for (const role of roles) {
      const { containers } = (await deployment(`gardener-${role}`)).spec.template.spec;
      containers[0].image = containers[0].image.replace("unversioned", "v1.149.3");
      await runtime.patch("Deployment", `garden/gardener-${role}`, { spec: { template: { spec: { containers } } } });
    }
    await at("v1.149.3").succeed("reconcile");
    await expectAt("v1.149.3");
  });

  it("is refused behind a gardenlet, with the flag and with the library's option", async () => {
    await putSeed("v1.149.3");
    await expectRefusal(() => at("v1.149.1").attempt(BACK), /No gardenlet may be newer.*eu-1 \(v1\.149\.3\)/);

    const componentDescriptorPath = join(temporaryFolder(), "descriptor.json");
    writeFileSync(componentDescriptorPath, JSON.stringify(gardenerDescriptor("v1.149.1")));
    const imports = { gardenerAPIServer: { componentConfiguration: { etcd } } };
    const options = { runtimeClient: clientOf(runtime), imports, componentDescriptorPath };
    const refusal = async (more) =>
      (await rejection(library.newOperation({ ...options, ...more }).reconcile())).message;
    expect(await refusal({})).to.include("unless you pass --allow-downgrade");
    expect(await refusal({ allowDowngrade: true }))
      .to.include("No gardenlet")
      .and.not.include("--allow-downgrade");
  });

  it("is reached while the API is down, by a run that resumes a killed one", async () => {
    await pods.set("gardener-apiserver", "crash", { existing: true });
    await eventually(async () => {
      const { status } = await runtime.get("APIService", "v1beta1.core.gardener.cloud");
      return status.conditions[0].status === "False";
    });
    const killed = at("v1.149.1").start(BACK, {}, { env: { GROUNDWORK_LEASE_SECONDS: "4" } });
    await eventually(async () => JSON.stringify((await deployment("gardener-apiserver")).spec).includes("v1.149.1"));
    killed.signal("SIGKILL");
    await killed.done;

    await pods.release("gardener-apiserver");
    const { stderr } = await at("v1.149.1").succeed(BACK);
    expect(stderr).to.match(/No gardenlet may be newer.*eu-1 \(v1\.149\.3\)/);
    await expectServing(single);
    await expectAt("v1.149.1");
  });
});
