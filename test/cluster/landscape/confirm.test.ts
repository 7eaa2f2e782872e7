import { expect } from "chai";
import { parts, resetLandscape } from "../../bed/gardenlet/index.ts";
import { garden, runtime, writesDuring } from "../../bed/index.ts";

const note = (name) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: "default", name } });
const listing = (...names) => ({ gardenContents: { objects: names.map(note) } });
const ALL = ["a", "b", "c", "d", "e"];
const { contents } = parts;
const exists = async (name) => (await garden.get("ConfigMap", `default/${name}`)) !== undefined;

async function planOf(more, ...flags) {
  return JSON.parse((await contents.attempt(["plan", "--output=json", ...flags], more)).stdout);
}

async function expectRefused(args, more) {
  let run;
  expect(await writesDuring(async () => (run = await contents.attempt(args, more)))).to.deep.equal([]);
  expect(run.code, run.stderr).to.equal(1);
  return run.stderr;
}

async function ownBy(name, object) {
  const { apiVersion, kind, metadata } = await garden.get("ConfigMap", `default/${name}`);
  const ownerReferences = [{ apiVersion, kind, name, uid: metadata.uid }];
  await garden.create({ ...object, metadata: { ...object.metadata, ownerReferences } });
}

describe("a confirmation", () => {
  before(async () => {
    await resetLandscape();
    await parts.controlPlane.succeed("reconcile");
  });
  beforeEach(() => contents.succeed("reconcile", listing(...ALL)));

  it("is not needed for an ordinary removal", async () => {
    expect(await planOf(listing("a", "b", "c")))
      .to.deep.include({ losses: [] })
      .and.not.have.property("confirmation");
    await contents.succeed("reconcile", listing("a", "b", "c"));
    expect(await exists("e")).to.equal(false);
  });

  it("is needed to prune most of a part, and allows just the objects that it was made for", async () => {
    const { losses, confirmation } = await planOf(listing("a", "b"));
    expect(losses.join()).to.include("3 of the 5 objects").and.include("ConfigMap/default/e");
    const flag = `--confirm=${confirmation.code}`;
    expect(await expectRefused("reconcile", listing("a", "b"))).to.include(`--confirm ${confirmation.code}`);
    await expectRefused(["reconcile", flag], listing("a"));
    expect((await planOf(listing("a", "b"), flag)).confirmation).to.deep.equal({ ...confirmation, given: true });

    await contents.succeed(["reconcile", flag], listing("a", "b"));
    expect(await exists("c")).to.equal(false);
    expect(await writesDuring(() => contents.succeed(["reconcile", flag], listing("a", "b")))).to.deep.equal([]);
    await contents.succeed(["reconcile", flag], listing(...ALL));
    await expectRefused(["reconcile", flag], listing("a", "b"));
  });

  it("can stand in the imports, alone or in a list, and must look like a code", async () => {
    const { code } = (await planOf(listing("a"))).confirmation;
    for (const bad of [
      contents.attempt(["reconcile", "--confirm=yes"]),
      contents.attempt("reconcile", { confirm: true }),
    ]) {
      const run = await bad;
      expect([run.code, run.stderr.includes("confirm: must be a code")], run.stderr).to.deep.equal([2, true]);
    }
    expect((await planOf({ ...listing("a"), confirm: code })).confirmation.given).to.equal(true);
    await contents.succeed("reconcile", { ...listing("a"), confirm: ["loss-000000000000", code] });
    expect(await exists("b")).to.equal(false);
  });

  it("finishes a run that was killed between two confirmed deletions", async () => {
    const flag = `--confirm=${(await planOf(listing("a"))).confirmation.code}`;
    await garden.patch("ConfigMap", "default/e", { metadata: { finalizers: ["example.com/hold"] } });
    const run = contents.start(["reconcile", flag], listing("a"));
    await run.logged("held by finalizers");
    run.signal();
    await run.done;
    await garden.patch("ConfigMap", "default/e", { metadata: { finalizers: null } });
    await contents.succeed(["reconcile", flag], listing("a"));
    expect(
      JSON.parse((await garden.secretData("garden/groundwork-garden-contents"))["marks.json"]),
    ).to.not.have.property("confirmed");
  });

  it("is needed for what an object takes along by owner references, in reconcile and in delete", async () => {
    await ownBy("e", note("child"));
    await ownBy("child", { apiVersion: "v1", kind: "Secret", metadata: { namespace: "default", name: "grandchild" } });
    const without = listing("a", "b", "c", "d");
    for (const command of ["reconcile", ["delete", "--force"]]) {
      expect(await expectRefused(command, without))
        .to.include("ConfigMap/default/child")
        .and.include("Secret/default/grandchild");
    }
    const { code } = (await planOf(without)).confirmation;
    await ownBy("e", note("late"));
    await expectRefused(["reconcile", `--confirm=${code}`], without);
    await contents.succeed(["reconcile", `--confirm=${(await planOf(without)).confirmation.code}`], without);
    expect(await exists("e")).to.equal(false);
  });

  it("is needed to prune an object that holds someone else's key", async () => {
    await garden.patch("ConfigMap", "default/e", { data: { theirs: "only-copy" } });
    const without = listing("a", "b", "c", "d");
    expect(await expectRefused("reconcile", without))
      .to.include("did not give: theirs")
      .and.not.include("only-copy");
    await contents.succeed(["reconcile", `--confirm=${(await planOf(without)).confirmation.code}`], without);
    expect(await exists("e")).to.equal(false);
  });

  it("is needed to delete with a file that lists none of what is installed", async () => {
    expect(await expectRefused("delete", listing("scratch"))).to.include("share no object");
    expect(await expectRefused("delete", listing())).to.include("ConfigMap/default/a");
  });

  it("never lets a deletion take a state along", async () => {
    const state = "garden/groundwork-gardener";
    const { apiVersion, kind, metadata } = await runtime.get("Deployment", "garden/gardener-scheduler");
    const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
    await runtime.patch("Secret", state, { metadata: { ownerReferences } });
    const { code, stderr } = await parts.controlPlane.attempt(["delete", "--force"]);
    expect([code, stderr.includes("No confirmation allows that")], stderr).to.deep.equal([1, true]);
    expect(await runtime.get("Deployment", "garden/gardener-scheduler")).to.not.equal(undefined);
  });
});
