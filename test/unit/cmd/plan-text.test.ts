import { expect } from "chai";
import picocolors from "picocolors";
import { splitBookkeeping } from "../../../cmd/output/bookkeeping.ts";
import { changeLines } from "../../../cmd/output/diff.ts";

const change = (kind, fields, outcome = "changed") => ({
  cluster: "runtime",
  ref: { kind, name: "a" },
  outcome,
  fields,
});
const shown = (...args) =>
  splitBookkeeping([change(...args)]).effective.flatMap((one) =>
    changeLines(one, picocolors.createColors(false))
      .slice(1)
      .map((line) => line.slice(6)),
  );
const label = (key, sides = { after: "x" }) => ({ path: ["metadata", "labels", key], ...sides });
const annotation = (key, sides = { after: "x" }) => ({ path: ["metadata", "annotations", key], ...sides });
const gone = { before: "x" };

describe("what plan only counts", () => {
  for (const [kind, field, counted] of [
    ["Secret", annotation("groundwork/cluster"), true],
    ["Service", annotation("meta.helm.sh/release-name", gone), true],
    ["Namespace", label("heritage", gone), true],
    ["ClusterRole", label("role"), true],
    ["Secret", { path: ["metadata", "annotations"], after: { "groundwork/installation": "x" } }, true],
    ["Secret", { path: ["metadata", "ownerReferences"], before: [{}] }, true],
    ["Role", { path: ["rules", 0, "verbs"], before: ["get", "list"], after: ["list", "get"] }, true],
    ["Secret", { path: ["metadata", "ownerReferences"], after: [{}] }, false],
    ["Secret", { path: ["metadata", "finalizers"], before: ["x"] }, false],
    ["Secret", label("gardener.cloud/role"), false],
    ["Secret", label("role", gone), false],
    ["Namespace", label("app"), false],
    ["ClusterRole", label("rbac.authorization.k8s.io/aggregate-to-admin"), false],
    ["Service", annotation("service.beta.kubernetes.io/aws-load-balancer-internal", gone), false],
    ["Service", { path: ["spec", "selector", "release"], ...gone }, false],
    ["Deployment", { path: ["spec", "template", "metadata", "labels", "chart"], ...gone }, false],
    ["Policy", { path: ["rules", 0, "verbs"], before: ["get", "list"], after: ["list", "get"] }, false],
  ]) {
    it(`${counted ? "includes" : "never includes"} ${JSON.stringify(field)} of a ${kind}`, () => {
      const { effective, bookkeeping } = splitBookkeeping([change(kind, [field])]);
      expect([effective.length, bookkeeping.length]).to.deep.equal(counted ? [0, 1] : [1, 0]);
    });
  }

  it("never includes the replacement of an object", () =>
    expect(splitBookkeeping([change("Secret", [label("chart")], "replaced")]).effective).to.have.length(1));
});

describe("a field in plan", () => {
  const text = (before, after, outcome) => shown("ConfigMap", [{ path: ["data", "a"], before, after }], outcome);

  it("has three lines of context, whatever the outcome", () => {
    const lines = (middle) => ["1", "2", "3", "4", middle, "6", "7", "8", "9"].join("\n");
    const expected = ["~ data.a:", "    2", "    3", "    4", "  - old", "  + new", "    6", "    7", "    8"];
    expect(text(lines("old"), lines("new"), "created")).to.deep.equal(expected);
  });

  it("shows a configuration's changed setting, and not its changed layout", () => {
    expect(text('{"b": "x", "a": 1}', "a: 2\nb: x\n")).to.deep.equal(["~ data.a:", "  - a: 1", "  + a: 2", "    b: x"]);
    expect(text("b: 1\na: 1\n", "a: 1\nb: 1\n")).to.deep.equal(["~ data.a: the same values, written differently"]);
  });

  it("shows texts whole that have too little in common", () => {
    const lines = (mark) => Array.from({ length: 1500 }, (_, n) => `${mark}${n}`).join("\n");
    expect(text(lines("a"), lines("b"))).to.have.length(3001);
  });

  it("heeds the order of arguments only where it has a meaning", () => {
    const args = (before, after) => shown("Deployment", [{ path: ["args"], before, after }]).slice(1);
    const long = `--long=${"x".repeat(150)}`;
    expect(args(["--b=1", long, "--a"], ["--a", long])).to.deep.equal(["  - --b=1"]);
    expect(args(["--a=1", "--a=2", long], ["--a=2", "--a=1", long])).to.include("  + - --a=1");
  });

  it("names the rights that a role gains and loses, however its rules are grouped", () => {
    const rule = (resources, verbs) => ({ apiGroups: [""], resources, verbs });
    const before = [rule(["pods", "secrets"], ["get", "list"])];
    const after = [rule(["pods"], ["list", "get", "watch"]), { ...rule(["secrets"], ["get"]), resourceNames: ["a"] }];
    expect(shown("Role", [{ path: ["rules"], before, after }])).to.deep.equal([
      "- rules[*]: get, list on secrets",
      "+ rules[*]: watch on pods",
      "+ rules[*]: get on secrets named a",
    ]);
    const verb = (index, before, after) => ({ path: ["rules", 0, "verbs", index], before, after });
    expect(shown("Role", [verb(0, "get", "list"), verb(1, "list", "delete")])).to.deep.equal([
      "- rules[0].verbs[*]: get",
      "+ rules[0].verbs[*]: delete",
    ]);
  });
});
