import { expect } from "chai";
import { callsOnly, identityOf, readProgramSecrets } from "../../../src/components/admission/webhooks.ts";
import { extensionOf } from "../../bed/admission/charts.ts";
import { base, read } from "./input.ts";

describe("the imports of an admission component", () => {
  const errorsOf = async (more, admission) =>
    (await read({ ...base, gardenContents: { admission, objects: [extensionOf("one", more)] } })).errors.join();
  const runtime = "registry.example.test/runtime:v1";
  const cases = [
    ["runtimeCluster.helm.ociRepository: must name a registry", { runtime: "registry.example.test/runtime" }],
    ["runtimeCluster.helm.ociRepository: needs either ref alone", { runtime, tag: "v2" }],
    ["admission.values.kubeconfig: must not be set", { runtime, values: { kubeconfig: "text" } }],
    ["admission.values.a: refers to b, which is not in", { runtime, values: { a: "{{ .resources.b.data.c }}" } }],
    ["is not a whole .tgz file", { runtime }, { chartFiles: { [runtime]: "chart.tgz" } }],
  ];
  for (const [expected, ...given] of cases)
    it(expected, async () => expect(await errorsOf(...given)).to.include(expected));

  it("takes a reference with a scheme", async () =>
    expect(await errorsOf({ runtime: `oci://${runtime}` })).to.equal(""));
});

describe("a program's own objects", () => {
  const service = { namespace: "garden", name: "one" };
  const cases = [
    [true, { url: "https://one.garden/validate" }],
    [true, { url: "https://one.garden.svc.cluster.local:443/validate" }, { service }],
    [false, { url: "https://one.garden.example.test/validate" }],
    [false, { service }, { service: { ...service, name: "two" } }],
    [false],
  ];
  for (const [expected, ...targets] of cases) {
    it(`${expected ? "include" : "do not include"} webhooks for ${JSON.stringify(targets)}`, () =>
      expect(callsOnly({ webhooks: targets.map((clientConfig) => ({ clientConfig })) }, [service])).to.equal(expected));
  }

  it("include no Secret under a name that is too long for a label", async () => {
    const runtime = { list: () => Promise.reject(new Error("the server would refuse this selector")) };
    expect(await readProgramSecrets(runtime, identityOf("a".repeat(60)))).to.deep.equal([]);
  });
});
