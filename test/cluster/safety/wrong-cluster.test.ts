import { once } from "node:events";
import { createServer } from "node:http";
import { expect } from "chai";
import { createCa } from "../../bed/certificates.ts";
import { topologies } from "../../bed/gardener/index.ts";
import { expectServing, runner } from "../../bed/gardener/installation.ts";
import { garden, groundwork, hosted, reset, runtime, succeed, writesDuring } from "../../bed/index.ts";
import { kubeconfigText, targetFor } from "../../bed/kubeconfig.ts";
import * as ccm from "../cloud-controller-manager/fixtures.ts";
import { otherComponents } from "../components.ts";
import { expectRefusal } from "../day-two/views.ts";
import * as osm from "../operating-system-manager/installation.ts";
import { annotate, inventoryOf, MARK, stateKey, withoutMarks } from "./marks.ts";

const [single, virtual] = topologies;

describe("Gardener's kubeconfigs, mixed up", () => {
  const gardener = runner(virtual);
  const state = "garden/groundwork-gardener";
  const targets = (first, second) => ({ runtimeCluster: first.target, virtualGarden: { kubeconfig: second.target } });
  const mistakes = [
    [targets(garden, runtime), /seem to be swapped/],
    [targets(runtime, runtime), /lead to the same cluster/],
    [targets(garden, garden), /lead to the same cluster/],
  ];
  let exports;

  async function expectEachRefused(commands) {
    for (const [imports, words] of mistakes) {
      for (const command of commands)
        await expectRefusal(() => gardener.attempt(command, { ...imports, restoreFrom: exports }), words);
    }
  }

  before(reset);

  it("are refused on a first install", () =>
    expectRefusal(() => gardener.attempt("reconcile", targets(runtime, runtime)), /lead to the same cluster/));

  it("do not let delete pass for done where a server answers 404 to everything", async () => {
    const front = createServer((_request, response) => response.writeHead(404).end()).listen(0, "127.0.0.1");
    await once(front, "listening");
    const server = `http://127.0.0.1:${front.address().port}`;
    const target = targetFor(kubeconfigText({ server, ca: runtime.ca.crt, token: "unused" }));
    const { code, stderr } = await runner(single)
      .attempt("delete", { runtimeCluster: target })
      .finally(() => front.close());
    expect([code, /read the version.*404/.test(stderr)], stderr).to.deep.equal([1, true]);
  });

  it("are refused on a working landscape, whatever the flags", async () => {
    ({ exports } = await gardener.succeed("reconcile"));
    await expectEachRefused(["reconcile", ["delete", "--force", "--purge"]]);
    await expectServing(virtual);
  });

  it("do not make the virtual garden a single cluster", () =>
    expectRefusal(
      () => runner(single).attempt("reconcile", { runtimeCluster: garden.target, restoreFrom: exports }),
      /runtime cluster leads to the virtual garden of this installation/,
    ));

  it("are refused on an installation of format 1, which the right ones then mark without a restart", async () => {
    await withoutMarks(state, garden);
    await expectEachRefused(["reconcile"]);
    const { stdout } = await gardener.attempt(["plan", "--output=json"]);
    expect(JSON.parse(stdout).restarts).to.deep.equal([]);
    expect((await gardener.succeed("reconcile")).exports).to.deep.equal(exports);
    const { annotations } = (await garden.get("Service", "garden/gardener-apiserver")).metadata;
    expect(annotations[MARK]).to.match(/^garden\/[0-9a-f]{16}$/);
    expect(await writesDuring(() => gardener.succeed("reconcile"))).to.deep.equal([]);
  });

  it("are refused after a delete, which has kept the keys", async () => {
    await gardener.succeed("delete");
    await expectEachRefused(["reconcile"]);
  });
});

const hostedCcm = {
  name: "cloud-controller-manager",
  prepare: () => reset().then(() => ccm.installKinds(["ClusterOperator"], hosted)),
  input: () =>
    ccm.inputOf(ccm.settingsFor("AWS", { cluster: "hosted", stateNamespace: "abc" }), { hostedCluster: hosted.target }),
  deployment: "abc/",
};

for (const { name, prepare, input, deployment } of [...otherComponents.slice(0, 3), hostedCcm]) {
  describe(`${name}, led to the wrong cluster`, () => {
    const state = stateKey(name, deployment.split("/")[0]);
    const run = (args, more = {}) => groundwork(args, { ...input(), imports: { ...input().imports, ...more } });
    const refused = (args, more, words) => expectRefusal(() => run(args, more), words);
    const swapped = { runtimeCluster: hosted.target, hostedCluster: runtime.target };
    let objects;

    before(async () => {
      await prepare();
      await succeed(["reconcile", "--no-wait"], input());
      objects = await inventoryOf(state, "second");
    });

    it("refuses its runtime cluster as the second, and the two swapped", async () => {
      for (const command of ["reconcile", "delete"]) {
        await refused(
          command,
          { hostedCluster: runtime.target },
          /lead to the same cluster|leads to the runtime cluster of this/,
        );
        await refused(command, swapped, /seem to be swapped/);
      }
    });

    // The bed has two clusters, so the hosted one stands in for a third, with other marks or with none.
    it("refuses a cluster of another installation of the same name, until it is told better", async () => {
      await annotate(hosted, objects, { [MARK]: "hosted/0123456789abcdef" });
      await refused(["delete", "--force"], {}, new RegExp(`of another ${name} installation`));
      const stderr = await refused("reconcile", {}, new RegExp(`of another ${name} installation`));

      const [, id] = /kubectl annotate .*groundwork\/cluster=(\S+)/.exec(stderr);
      await annotate(hosted, objects.slice(0, 1), { [MARK]: id });
      await succeed(["reconcile", "--no-wait"], input());
    });

    it("deletes nothing where others have objects of its names, and keeps its inventory", async () => {
      await annotate(hosted, objects, { [MARK]: null, "groundwork/installation": null });
      await refused("delete", {}, /has none of this installation's objects.*--force/);
      expect(await inventoryOf(state, "second")).to.deep.equal(objects);

      const { code, stderr } = await run(["delete", "--force"]);
      expect([code, stderr.includes("nothing is deleted there")], stderr).to.deep.equal([0, true]);
      for (const { kind, key } of objects) expect(await hosted.get(kind, key), key).not.to.equal(undefined);
    });
  });
}

describe("operating-system-manager's clusters, replaced", () => {
  const state = stateKey("operating-system-manager", osm.NS);
  const reconcile = (more) => groundwork(["reconcile", "--no-wait"], osm.input({}, more));
  const remove = async (cluster, role) =>
    Promise.all((await inventoryOf(state, role)).map(({ kind, key }) => cluster.delete(kind, key)));

  before(() => reset().then(() => reconcile()));

  it("a hosted cluster without marks is taken on, with a warning", async () => {
    await remove(hosted, "second");
    const { code, stderr } = await reconcile();
    expect([code, stderr.includes("taken for the replacement")], stderr).to.deep.equal([0, true]);
    expect(await osm.hooks()).to.have.length(3);
    expect((await reconcile()).stderr).not.to.include("replacement");
  });

  it("the hosted cluster does not pass for a new runtime cluster", () =>
    expectRefusal(() => reconcile({ runtimeCluster: hosted.target }), /which is this installation's hosted cluster/));

  it("a runtime cluster without marks is taken on, with a warning", async () => {
    await remove(runtime, "runtime");
    await runtime.delete("Secret", state);
    const { code, stderr } = await reconcile();
    expect([code, stderr.includes("the runtime cluster has none")], stderr).to.deep.equal([0, true]);
  });

  it("the hooks of another installation of format 1 are known by their CA", async () => {
    await withoutMarks(state, hosted);
    const value = btoa((await createCa("another cluster")).crt);
    for (const kind of osm.HOOK_KINDS)
      await hosted.patch(kind, osm.HOOKS, [{ op: "replace", path: "/webhooks/0/clientConfig/caBundle", value }]);
    for (const command of ["reconcile", "delete"])
      await expectRefusal(() => groundwork(command, osm.input()), /another .* installation: .* trust another CA/);
  });
});
