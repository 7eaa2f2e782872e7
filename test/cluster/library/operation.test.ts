import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { expect } from "chai";
import { gardenerDescriptor, topologies } from "../../bed/gardener/index.ts";
import { apiServices, expectServing, runner } from "../../bed/gardener/installation.ts";
import { etcd, garden, pods, recordWrites, reset, runtime, temporaryFolder, writesDuring } from "../../bed/index.ts";
import { clientOf, library, rejection } from "./library.ts";

const { newOperation, OperationError } = library;
const imports = { gardenerAPIServer: { componentConfiguration: { etcd } } };

function operationFor({ virtual }, more = {}) {
  const componentDescriptorPath = join(temporaryFolder(), "descriptor.json");
  writeFileSync(componentDescriptorPath, JSON.stringify(gardenerDescriptor()));
  // The garden's client knows no CA, so nothing works unless the one beside it is used.
  const second = virtual && {
    virtualGardenClient: clientOf(garden, { caData: undefined }),
    virtualGardenCA: garden.ca.crt,
  };
  return newOperation({ runtimeClient: clientOf(runtime), ...second, imports, componentDescriptorPath, ...more });
}

for (const topology of topologies) {
  describe(`the library in ${topology.name}`, () => {
    let failure;
    before(reset);

    it("says how far it came when it is aborted, and gives the keys that it had stored", async () => {
      await pods.set("gardener-scheduler", "unready");
      const abort = new AbortController();
      const logger = {
        ...console,
        info: (line) => /Deployment\/garden\/gardener-scheduler: /.test(line) && abort.abort(),
      };
      failure = await rejection(operationFor(topology, { logger }).reconcile({ signal: abort.signal }));

      expect(failure)
        .to.be.instanceOf(OperationError)
        .and.to.include({ kind: "aborted", runtimeDeployed: true, applicationDeployed: false });
      expect(failure.changes).to.deep.include({
        cluster: "runtime",
        apiVersion: "apps/v1",
        kind: "Deployment",
        namespace: "garden",
        name: "gardener-apiserver",
        outcome: "created",
      });
      expect(failure.exports.gardenerAPIServerCA.key).to.include("PRIVATE KEY");
      expect(failure.exports.pending).not.to.be.empty;
      expect(inspect(failure, { depth: null }) + JSON.stringify(failure)).not.to.include("PRIVATE KEY");
    });

    it("keeps to its deadline", async () => {
      const late = await rejection(operationFor(topology).reconcile({ timeoutMs: 500 }));
      expect(late).to.include({ kind: "deadline", applicationDeployed: false });
    });

    it("finishes the install with those keys, and the command then finds nothing to do", async () => {
      await pods.release();
      const saved = [];
      const result = await operationFor(topology).reconcile({ saveExports: (exports) => void saved.push(exports) });
      await expectServing(topology);
      expect(result).to.include({ applicationDeployed: true, runtimeDeployed: true });
      expect(result.exports).to.deep.equal({ ...failure.exports, pending: [] });
      expect(saved).to.deep.equal([result.exports]);

      expect(await writesDuring(() => runner(topology).succeed("reconcile"))).to.deep.equal([]);
    });

    it("deletes both halves", async () => {
      const { changes } = await operationFor(topology).delete();
      expect(changes.filter(({ kind, outcome }) => kind === "Deployment" && outcome === "deleted")).to.have.length(4);
      expect(await runtime.list("Deployment")).to.be.empty;
      expect(await apiServices(topology.cluster)).to.be.empty;
    });
  });
}

describe("the library before its first write", () => {
  const [single, virtual] = topologies;
  before(reset);

  it("gives the images", async () => {
    const overridden = { ...imports, registryOverrides: { "registry.example.test": "mirror.example.test" } };
    const images = await operationFor(single, { imports: overridden }).images();
    expect(images).to.have.keys("apiServer", "controllerManager", "scheduler", "admissionController");
    expect(images.scheduler).to.deep.equal({ repository: "mirror.example.test/gardener/scheduler", tag: "v1.149.3" });
  });

  for (const [fault, topology, more, path] of [
    ["a misspelt import", single, { imports: { ...imports, identty: "a" } }, ["identty"]],
    ["something that is no client", single, { runtimeClient: {} }, ["runtimeClient"]],
    ["a CA that is no PEM", virtual, { virtualGardenCA: "ca.crt" }, ["virtualGardenCA"]],
    [
      "a garden that is both given and off",
      virtual,
      { imports: { ...imports, virtualGarden: { enabled: false } } },
      ["virtualGarden", "enabled"],
    ],
    [
      "a garden that is on but not given",
      single,
      { imports: { ...imports, virtualGarden: { enabled: true } } },
      ["virtualGarden", "kubeconfig"],
    ],
  ]) {
    it(`refuses ${fault}`, async () => {
      const error = await rejection(operationFor(topology, more).reconcile());
      expect(error).to.include({
        kind: "input",
        applicationDeployed: false,
        runtimeDeployed: false,
        exports: undefined,
      });
      expect(error.findings.map((finding) => finding.path)).to.deep.equal([path]);
    });
  }

  it("writes nothing under a signal that is already aborted", async () => {
    const writes = await recordWrites();
    expect(await rejection(operationFor(single).reconcile({ signal: AbortSignal.abort() }))).to.include({
      kind: "aborted",
    });
    expect(await writes()).to.deep.equal([]);
  });
});
