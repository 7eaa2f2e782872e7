import { expect } from "chai";
import { loadParts } from "../../../src/landscape/load.ts";
import { firstInput, narrowed } from "../../../src/operation/parts/list.ts";
import { merged } from "../../bed/merged.ts";
import { base, entry, read, targetAt } from "./input.ts";

const kubeconfigFrom = (source) => ({ spec: { config: { kubeconfig: source } } });
const remote = (name, seedCluster) => entry({ seedCluster, gardenServer: "https://garden.example.com" }, name);
const secret = { apiVersion: "v1", kind: "Secret", metadata: { namespace: "garden", name: "cloud" } };
const online = { offline: false, variables: { RUNTIME: JSON.stringify(targetAt("runtime")) } };
const landscape = (more) =>
  merged(
    { ...base, runtimeCluster: { fromEnv: "RUNTIME" } },
    { seeds: [entry(), remote("second", kubeconfigFrom({ fromEnv: "SECOND" }))], ...more },
  );
const withCloudKey = landscape({ gardenContents: { objects: [{ ...secret, stringData: { a: { fromEnv: "KEY" } } }] } });
const UNSET = "seeds[1].seedCluster.spec.config.kubeconfig: the variable SECOND is not set";

describe("a missing source", () => {
  it("is not needed offline for any cluster, and the rest of that part is still checked", async () => {
    const seeds = [remote("a", { fromFile: "absent.yaml" }), remote("b", kubeconfigFrom({ fromEnv: "EMPTY" }))];
    const { parts, errors, warnings } = await read(landscape({ seeds }), { variables: { EMPTY: "" } });
    expect(errors).to.deep.equal([]);
    expect(parts).to.have.keys("control-plane", "seed/a", "seed/b");
    expect(warnings.filter((text) => text.endsWith("so this kubeconfig is not checked"))).to.have.length(3);

    const faulty = landscape({ seeds: [merged(seeds[0], { waitFor: "ever" })] });
    expect((await read(faulty, { variables: {} })).errors.join()).to.match(/^seeds\[0\]\.waitFor/);
  });

  it("still shows offline that two Seeds name one kubeconfig", async () => {
    const seeds = ["a", "b"].map((name) => remote(name, { fromEnv: "SAME" }));
    expect((await read(landscape({ seeds }), { variables: {} })).errors.join()).to.include("is also that of seeds[0]");
  });

  it("is not needed for a Target that a flag replaces", async () => {
    const runtime = { cluster: { server: "https://flag.invalid" }, user: {} };
    const value = landscape({ seeds: [] });
    const parts = await loadParts({ imports: { value }, allow: {}, variables: {}, clusters: { runtime } });
    expect(firstInput(parts).clusters.runtime).to.equal(runtime);
  });

  it("is not needed for a part that is left out, which still counts as listed", async () => {
    const parts = await loadParts({ imports: { value: withCloudKey }, allow: {}, ...online, only: ["seed/first"] });
    expect(parts.groups.flat().map(({ name }) => name)).to.deep.equal(["control-plane", "seed/first"]);
    expect(firstInput(parts).laterParts.listed).to.have.members(["admission", "contents", "seed/first", "seed/second"]);
    expect(() => narrowed(parts, ["seed/secnod"], "--only")).to.throw("seed/second");
  });

  for (const [what, imports, source, error] of [
    ["a whole run", landscape(), online, UNSET],
    ["its own part", withCloudKey, { ...online, only: ["seed/second"] }, UNSET],
    ["the contents offline", withCloudKey, { variables: {} }, "stringData.a: the variable KEY is not set"],
    [
      "the control plane's cluster, with any part",
      landscape(),
      { ...online, variables: {}, only: ["seed/first"] },
      "runtimeCluster: the variable RUNTIME is not set",
    ],
    [
      "a whole entry, whose name is then unknown",
      landscape({ seeds: [{ fromEnv: "ENTRY" }, entry()] }),
      { ...online, only: ["control-plane"] },
      "seeds[0]: the variable ENTRY is not set",
    ],
  ]) {
    it(`is bad input for ${what}`, async () => {
      const { errors } = await read(imports, source);
      expect(errors).to.have.length(1);
      expect(errors[0]).to.include(error);
    });
  }

  it("does not excuse a kubeconfig that is there, and broken", async () => {
    const { errors } = await read(landscape(), { variables: { SECOND: "{ broken" } });
    expect(errors.join()).to.include("seeds[1].seedCluster");
  });
});
