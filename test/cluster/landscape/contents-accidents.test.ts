import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { controlPlane, parts, resetLandscape } from "../../bed/gardenlet/index.ts";
import { garden, temporaryFolder } from "../../bed/index.ts";
import { killAfter } from "../faults/kill.ts";
import { configMap, expectRefusal } from "./contents.ts";

const folder = temporaryFolder();
const maps = (...names) => names.map((name) => configMap(name));
const people = (...names) => names.map((name) => ({ name }));

function file(name, content) {
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  return join(folder, name);
}

const more = (objects, administrators = people("ada", "bob")) => ({ gardenContents: { objects, administrators } });
const apply = (...args) => parts.contents.succeed("reconcile", more(...args));
const attempt =
  (...args) =>
  () =>
    parts.contents.attempt("reconcile", more(...args));
const liveMaps = async () =>
  (await garden.list("ConfigMap", { namespace: "default", labelSelector: "app.kubernetes.io/managed-by" })).map(
    ({ metadata }) => metadata.name,
  );

describe(`contents that look like an accident, with ${controlPlane}`, () => {
  const usual = maps("a", "b", "c");
  const source = (content) => ({ fromFile: file("more.yaml", content) });
  before(async () => {
    await resetLandscape();
    await parts.controlPlane.succeed("reconcile");
  });

  it("need a confirmation for a source that has become empty, and finish after a kill", async () => {
    await apply([...usual, source(maps("d", "e"))]);
    const words = ["more.yaml", "ConfigMap/default/d", "ConfigMap/default/e"];
    await expectRefusal(attempt([...usual, source({ apiVersion: "v1", kind: "List", items: [] })]), ...words);
    const emptied = [...usual, source([])];
    const confirm = await expectRefusal(attempt(emptied), ...words);
    // The Lease, the state, and the first deletion.
    const input = parts.landscape.input({ ...more(emptied), seeds: [] });
    expect(await killAfter(3, ["reconcile", "--only=contents", confirm], input)).to.equal(true);
    await parts.contents.succeed(["reconcile", confirm], more(emptied));
    expect(await liveMaps()).to.deep.equal(["a", "b", "c"]);
  });

  it("need none for one object, one file or one administrator, also beside a source that stays empty", async () => {
    await apply([...usual, source([]), configMap("d"), { fromFile: file("other.yaml", maps("e", "f")) }]);
    await apply([...usual, source([])], people("ada"));
    expect(await liveMaps()).to.deep.equal(["a", "b", "c"]);
  });

  it("need a confirmation for objects that an overlay has commented out", async () => {
    const overlay = file("overlay.yaml", "gardenContents:\n  objects:\n    # - fromFile: more.yaml\n");
    const run = () => parts.contents.attempt(["reconcile", `--overlay=${overlay}`], more(usual, people("ada")));
    await expectRefusal(run, "no object left in gardenContents.objects", "ConfigMap/default/a");
  });

  it("refuse a second file for the same garden", () =>
    expectRefusal(attempt(maps("x", "y"), people("ada")), "share no object", "ConfigMap/default/a"));

  it("need a confirmation to drop or replace the last administrator, and none to repair the binding", async () => {
    const binding = ["ClusterRoleBinding", "groundwork:administrators"];
    const subjects = async () => (await garden.get(...binding)).subjects.map(({ name }) => name);
    await garden.patch(...binding, { subjects: [{ kind: "User", name: "eve" }] });
    await apply(usual, people("ada"));
    expect(await subjects()).to.deep.equal(["ada"]);

    await expectRefusal(attempt(usual, []), "User/ada", "Nobody would be an administrator");
    const confirm = await expectRefusal(attempt(usual, people("adda")), "Only User/adda");
    await expectRefusal(() => parts.contents.attempt(["reconcile", confirm], more(usual, [])), "Nobody");
    await parts.contents.succeed(["reconcile", confirm], more(usual, people("adda")));
    expect(await subjects()).to.deep.equal(["adda"]);
  });
});
