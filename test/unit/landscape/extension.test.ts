import { writeFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect } from "chai";
import { merged } from "../../bed/merged.ts";
import { base, read } from "./input.ts";

const helm = { ociRepository: { ref: "registry.example/provider:v1" } };
const minimal = {
  apiVersion: "operator.gardener.cloud/v1alpha1",
  kind: "Extension",
  metadata: { name: "provider" },
  spec: { deployment: { extension: { helm } } },
};
const withSpec = (spec) => merged(minimal, { spec });
const deployed = (extension, more = {}) => withSpec({ deployment: { extension, ...more } });
const handling = (...resources) => withSpec({ resources });
const pulled = (ociRepository) => deployed({ helm: { ociRepository: { ref: undefined, ...ociRepository } } });
const reference = (name, kind = "Secret") => ({ name, resourceRef: { apiVersion: "v1", kind, name: `of-${name}` } });

const readObject = (object, source) => read({ ...base, gardenContents: { objects: [object] } }, source);

async function converted(object, source) {
  const { parts, errors } = await readObject(object, source);
  expect(errors).to.deep.equal([]);
  return parts.contents.contents.map((content) => content.object);
}

describe("an Extension", () => {
  for (const [kind, given, expected] of [
    ["Worker", undefined, true],
    ["Worker", false, false],
    ["Network", undefined, undefined],
    ["Network", true, true],
  ]) {
    it(`for ${kind} with injectGardenKubeconfig ${given} gets ${expected}`, async () => {
      const extension = merged(handling({ kind, type: "test" }), deployed({ injectGardenKubeconfig: given }));
      const [deployment] = await converted(extension);
      expect(deployment.injectGardenKubeconfig).to.equal(expected);
    });
  }

  it("gives its ControllerDeployment the references that the chart's values use, and no others", async () => {
    const values = { a: ["x{{.resources.login.data.user}}"], b: { c: "{{ .resources.site.data.url }}" } };
    const resources = [reference("login"), reference("admission"), reference("site", "ConfigMap")];
    const admission = { values: { key: "{{ .resources.admission.data.key }}" } };
    const [deployment] = await converted(deployed({ values }, { resources, admission }));
    expect(deployment.resources).to.deep.equal([resources[0], resources[2]]);
    expect(deployment.helm.values).to.deep.equal(values);
    expect((await converted(deployed({}, { resources })))[0]).to.not.have.property("resources");
  });

  it("passes on every field of a resource and of the deployment", async () => {
    const lifecycle = { reconcile: "AfterWorker", delete: "AfterKubeAPIServer", migrate: "BeforeKubeAPIServer" };
    const resources = [
      { kind: "Extension", type: "a", primary: false, autoEnable: ["shoot"], reconcileTimeout: "1m", lifecycle },
      { kind: "Extension", type: "b", primary: false, clusterCompatibility: ["seed"], workerlessSupported: true },
      { kind: "SelfHostedShootExposure", type: "a", primary: false, continuousEndpointUpdate: false },
    ];
    const seedSelector = { matchLabels: { a: "b" }, matchExpressions: [{ key: "c", operator: "Exists" }] };
    const ociRepository = {
      repository: "a/b",
      tag: "1",
      pullSecretRef: { name: "c" },
      caBundleSecretRef: { name: "d" },
    };
    const extension = { helm: { ociRepository }, seedSelector, policy: "AlwaysExceptNoShoots" };
    const [deployment, registration] = await converted({ ...minimal, spec: { resources, deployment: { extension } } });
    expect(deployment.helm).to.deep.equal({ ociRepository });
    expect(registration.spec).to.deep.equal({
      resources,
      deployment: { deploymentRefs: [{ name: "provider" }], policy: extension.policy, seedSelector },
    });
  });

  it("may be as kubectl prints it", async () => {
    const metadata = { uid: "1", generation: 2, finalizers: ["a"], managedFields: [{ manager: "b" }] };
    const printed = merged(minimal, { metadata, status: { conditions: [{ type: "Installed" }] } });
    expect(await converted(printed)).to.deep.equal(await converted(minimal));
  });

  it("warns that it does not run for the garden", async () => {
    const resource = { kind: "Extension", type: "a", autoEnable: ["garden"], clusterCompatibility: ["garden"] };
    expect((await readObject(handling(resource))).warnings.join()).to.include("autoEnable: has no effect for garden");
  });

  const EXTENSION = "spec.deployment.extension";
  // prettier-ignore
  for (const [expected, object] of [
    [`${EXTENSION}.seedselector: is not a known field; did you mean seedSelector?`, deployed({ seedselector: {} })],
    [`items[0].${EXTENSION}.polcy: is not a known field`, { apiVersion: "v1", kind: "List", items: [deployed({ polcy: "Always" })] }],
    [`items[0].${EXTENSION}.policy: must be one of`, { apiVersion: "v1", kind: "List", items: [deployed({ policy: "Never" })] }],
    ["spec.deployment.values: is not a known field; did you mean extension.values?", deployed({}, { values: {} })],
    [`${EXTENSION}.helm.values: is not a known field`, deployed({ helm: { values: {} } })],
    ["spec.deployment.admission.runtimecluster: is not a known field", deployed({}, { admission: { runtimecluster: {} } })],
    ["spec.resources[0].globallyEnabled: is not a known field", handling({ kind: "Extension", type: "a", globallyEnabled: true })],
    ["metadata.annotation: is not a known field", merged(minimal, { metadata: { annotation: {} } })],
    ["apiVersion: must be operator.gardener.cloud/v1alpha1", { ...minimal, apiVersion: "operator.gardener.cloud/v1" }],
    ["metadata.name: must be", merged(minimal, { metadata: { name: "a.b" } })],
    [`${EXTENSION}.injectGardenKubeconfig: must be true or false`, deployed({ injectGardenKubeconfig: "true" })],
    ["spec.resources[0].kind: must be one of", handling({ kind: "Workers", type: "a" })],
    ["spec.resources[0].type: is required", handling({ kind: "Worker" })],
    ["spec.resources[1]: repeats Worker/a", handling({ kind: "Worker", type: "a" }, { kind: "Worker", type: "a" })],
    ["spec.resources[0].autoEnable: is allowed only for the kind Extension", handling({ kind: "Worker", type: "a", autoEnable: ["garden"] })],
    ["spec.resources[0].autoEnable[1]: must also be in clusterCompatibility", handling({ kind: "Extension", type: "a", autoEnable: ["shoot", "seed"] })],
    ["spec.resources[0].lifecycle.delete: must be one of", handling({ kind: "Extension", type: "a", lifecycle: { delete: "AfterWorker" } })],
    [`${EXTENSION}.seedSelector: is allowed only if every entry`, merged(handling({ kind: "Worker", type: "a" }), deployed({ seedSelector: {} }))],
    [`${EXTENSION}.seedSelector.matchExpressions[0].values: must not be empty`, deployed({ seedSelector: { matchExpressions: [{ key: "a", operator: "In" }] } })],
    [`${EXTENSION}.helm: is required`, { ...minimal, spec: {} }],
    [`${EXTENSION}.helm: needs exactly one of`, deployed({ helm: { rawChart: "YQ==" } })],
    [`${EXTENSION}.helm.ociRepository: needs either ref alone`, pulled({ ref: "a/b:1", tag: "2" })],
    [`${EXTENSION}.helm.ociRepository: needs either ref alone`, pulled({ repository: "a/b" })],
    [`${EXTENSION}.helm.ociRepository.digest: must be a digest`, pulled({ repository: "a/b", digest: "1a" })],
    [`${EXTENSION}.values.a[0]: refers to login, which is not in`, deployed({ values: { a: ["{{ .resources.login.data.user }}"] } })],
    ["spec.deployment.resources[0].name: must be a name of letters and digits", deployed({}, { resources: [reference("a-b")] })],
    ["spec.deployment.resources[0].resourceRef.kind: must be one of Secret, ConfigMap", deployed({}, { resources: [reference("a", "Pod")] })],
    ["spec.deployment.resources[1]: repeats a", deployed({}, { resources: [reference("a"), reference("a")] })],
  ]) {
    it(`is refused with "${expected}"`, async () => {
      const { errors } = await readObject(object);
      expect(errors, errors.join("\n")).to.have.length(1);
      expect(errors[0]).to.include(`gardenContents.objects[0].${expected}`);
    });
  }

  describe("with files", () => {
    const archive = gzipSync("a chart");
    const source = { variables: {} };
    let folder;
    before(async () => (folder = await mkdtemp(join(tmpdir(), "extension-"))));
    after(() => rm(folder, { recursive: true }));

    function fromFile(name, content) {
      writeFileSync(join(folder, name), content);
      return { fromFile: join(folder, name) };
    }

    it("takes rawChart from an archive or from its base64, as a ControllerDeployment does", async () => {
      const plain = { apiVersion: "core.gardener.cloud/v1", kind: "ControllerDeployment", metadata: { name: "a" } };
      for (const rawChart of [fromFile("chart.tgz", archive), fromFile("chart.b64", archive.toString("base64"))]) {
        for (const object of [
          deployed({ helm: { ociRepository: undefined, rawChart } }),
          { ...plain, helm: { rawChart } },
        ]) {
          expect((await converted(object, source))[0].helm).to.deep.equal({ rawChart: archive.toString("base64") });
        }
      }
    });

    it("takes no archive for another field", async () => {
      const { errors } = await readObject(deployed({ values: { a: fromFile("chart.tgz", archive) } }), source);
      expect(errors.join()).to.include("values.a: ").and.include("chart.tgz");
    });

    it("keeps an unquoted tag as it is written", async () => {
      const file = fromFile(
        "extension.yaml",
        JSON.stringify(pulled({ repository: "a/b", tag: "T" })).replace('"T"', "1.10"),
      );
      expect((await converted(file, source))[0].helm.ociRepository.tag).to.equal("1.10");
    });
  });
});
