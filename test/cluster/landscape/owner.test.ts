import { expect } from "chai";
import { controlPlane, parts, resetLandscape, startGardenlet } from "../../bed/gardenlet/index.ts";
import { eventually, garden, runtime, writesDuring } from "../../bed/index.ts";

const STATE = "garden/groundwork-gardener";
const administrators = [{ kind: "Group", name: "operators" }];
const production = { identity: "production", gardenContents: { administrators } };
const { landscape } = parts;

async function refused(runner, args, more) {
  let run;
  expect(await writesDuring(async () => (run = await runner.attempt(args, more)))).to.deep.equal([]);
  expect(run.code, run.stderr).to.equal(args[0] === "status" || args[0] === "history" ? 3 : 1);
  return run.stdout + run.stderr;
}

describe(`whose landscape it is, with a stand-in gardenlet and ${controlPlane}`, function () {
  this.bail(true);
  let gardenlet;
  before(async () => {
    await resetLandscape();
    gardenlet = startGardenlet(runtime, garden);
    await landscape.succeed("reconcile", production);
  });
  after(() => gardenlet.stop());

  const commands = [
    ["reconcile"],
    ["reconcile", "--only=contents", "--no-wait"],
    ["reconcile", "--only=seed/first"],
    ["delete", "--only=seed/first"],
    ["delete", "--only=contents", "--force"],
    ["plan", "--only=contents"],
    ["render", "--only=seed/first"],
    ["status", "--only=contents"],
    ["history"],
  ];
  for (const args of commands) {
    it(`refuses ${args.join(" ")} with another landscape's overlay, and with none`, async () => {
      expect(await refused(landscape, args, { identity: "staging" })).to.include("This is another landscape");
      expect(await refused(landscape, args, {})).to.include('add identity: "production"');
    });
  }

  it("refuses a contents file of its own that names another landscape, or none", async () => {
    for (const args of [["reconcile"], ["delete", "--force"]]) {
      expect(await refused(parts.contents, args, { identity: "staging" })).to.include("This is another landscape");
      expect(await refused(parts.contents, args, {})).to.include('add identity: "production"');
    }
  });

  it("lets watch write no later part of another landscape", async () => {
    const writes = await writesDuring(async () => {
      const env = { GROUNDWORK_INPUT_REST_SECONDS: "0" };
      const run = landscape.start(["watch", "--only=contents"], { identity: "staging" }, { env });
      await run.logged("This is another landscape");
      run.signal();
      await run.done;
    });
    expect(writes).to.deep.equal([]);
  });

  it("knows the landscape by its garden when the state is lost, and misses the identity in a state of format 2", async () => {
    const state = await runtime.secretData(STATE);
    const { identityGiven, ...marks } = JSON.parse(state["marks.json"]);
    expect(identityGiven).to.equal(true);
    const labels = { "app.kubernetes.io/managed-by": "groundwork" };
    await runtime.delete("Secret", STATE);
    const lost = await refused(landscape, ["reconcile", "--only=contents"], { identity: "staging" });
    expect(lost).to.include('the virtual garden has the identity "production"');
    await runtime.putSecret(STATE, { ...state, format: "2", "marks.json": JSON.stringify(marks) }, { labels });
    expect(await refused(landscape, ["reconcile"], {})).to.include("Is an overlay missing?");
    await landscape.succeed("reconcile", production);
  });

  it("takes another etcd only on a confirmation of that very address", async () => {
    const at = (url) => ({ ...production, gardenerAPIServer: { componentConfiguration: { etcd: { url } } } });
    const plan = await landscape.attempt(["plan", "--only=control-plane", "--output=json"], at("https://127.0.0.1:1"));
    const [{ losses, confirmation }] = JSON.parse(plan.stdout).parts;
    expect(losses.join()).to.include("would become https://127.0.0.1:1");
    expect(await refused(landscape, ["reconcile"], at("https://127.0.0.1:1"))).to.include(confirmation.code);
    const stale = ["reconcile", `--confirm=${confirmation.code}`];
    expect(await refused(landscape, stale, at("https://127.0.0.1:2"))).to.include("needs a confirmation");
  });

  it("names dropped contents in every run, also when the file is no landscape any more", async () => {
    const { imports, ...input } = landscape.input(production);
    const { gardenContents: _contents, seeds, ...rest } = imports;
    for (const command of ["reconcile", "plan", "status"]) {
      const alone = await parts.controlPlane.attempt(command, { identity: "production" });
      expect(alone.stderr).to.include("dropped contents").and.include("dropped seed/first");
      const { stderr } = await landscape.attempt(command, {}, { ...input, imports: { ...rest, seeds } });
      expect(stderr).to.include("delete --only contents").and.not.include("dropped seed/first");
    }
    await parts.contents.succeed("reconcile", production);
    const { stderr } = await parts.controlPlane.succeed("reconcile", { identity: "production" });
    expect(stderr).to.not.include("dropped contents");
  });

  it("does not call contents deleted that outlive their control plane", async () => {
    await landscape.succeed(["delete", "--only=seed/first"], production);
    const { stderr } = await landscape.succeed(["delete", "--only=control-plane"], production);
    expect(stderr).to.include("These parts stay installed").and.include("contents");
    expect(await refused(landscape, ["delete"], production)).to.include("reconcile --only control-plane");

    await landscape.succeed(["reconcile", "--only=control-plane"], production);
    await landscape.succeed("delete", production);
    await eventually(async () => !(await garden.get("ClusterRoleBinding", "groundwork:administrators")));
  });
});
