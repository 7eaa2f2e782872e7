import { expect } from "chai";
import fc from "fast-check";
import { compare } from "../../../src/kube/apply/compare.ts";
import { diff, formatFieldPath } from "../../../src/kube/apply/diff.ts";
import { immutableChange } from "../../../src/kube/apply/immutable.ts";
import { canonicalJson } from "../../../src/kube/json.ts";
import { planTakeover } from "../../../src/kube/apply/takeover.ts";
import { typeOf } from "./types.ts";

const paths = (changes) => changes.map(({ path }) => formatFieldPath(path));
const env = (...names) => ({ env: names.map((name) => ({ name, value: "1" })) });
const ownedEnv = (...names) => ({
  "f:env": Object.fromEntries(names.map((name) => [`k:{"name":"${name}"}`, { ".": {}, "f:name": {}, "f:value": {} }])),
});

describe("diff", () => {
  const cases = [
    ["ignores a default", { a: 1 }, { a: 1, b: 2 }, { "f:a": {} }, []],
    ["finds a changed value", { a: 1 }, { a: 2 }, { "f:a": {} }, ["a"]],
    ["finds a field that we own and no longer want", { a: 1 }, { a: 1, b: 2 }, { "f:a": {}, "f:b": {} }, ["b"]],
    ["ignores empty values that the server leaves out", { a: "", b: [], c: {}, d: 1 }, { d: 1 }, { "f:d": {} }, []],
    ["ignores a false that the server left out", { a: false }, {}, { "f:a": {} }, []],
    ["finds a false that someone removed", { a: false, b: 1 }, { b: 1 }, { "f:b": {} }, ["a"]],
    [
      "reads quantities",
      { requests: { cpu: "0.5", memory: "1024Mi" } },
      { requests: { cpu: "500m", memory: "1Gi" } },
      undefined,
      [],
    ],
    [
      "tells quantities apart",
      { requests: { cpu: "501m" } },
      { requests: { cpu: "500m" } },
      undefined,
      ["requests.cpu"],
    ],
    ["keeps other text as text", { data: { a: "1.0" } }, { data: { a: "1" } }, undefined, ["data.a"]],
    ["ignores an injected list item", env("A"), env("X", "A"), ownedEnv("A"), []],
    ["finds a list item that we own", env("A"), env("A", "B"), ownedEnv("A", "B"), ["env[B]"]],
    [
      "matches the items of a list by their versions",
      { versions: [{ version: "1.34.0" }, { version: "1.33.0" }, { version: "1.32.0", classification: "deprecated" }] },
      { versions: [{ version: "1.33.0" }, { version: "1.32.0" }, { version: "1.31.0" }] },
      { "f:versions": {} },
      ["versions[1.34.0]", "versions[1.32.0].classification", "versions[1.31.0]"],
    ],
    ["finds a longer list", { args: ["a"] }, { args: ["a", "b"] }, { "f:args": {} }, ["args"]],
    ["takes null for a removal", { a: null, b: null }, { a: 1 }, undefined, ["a"]],
  ];
  for (const [title, desired, live, owned, expected] of cases) {
    it(title, () => expect(paths(diff(desired, live, { owned }))).to.deep.equal(expected));
  }

  it("finds nothing between any value and its copy, and something once a text changes", () => {
    const property = fc.property(
      fc.dictionary(fc.stringMatching(/^[a-z]{1,6}$/), fc.jsonValue({ maxDepth: 3 })),
      (value) => {
        const [desired, live] = [0, 1].map(() => JSON.parse(canonicalJson(value)));
        expect(diff(desired, live)).to.deep.equal([]);
        expect(paths(diff({ ...desired, Z: "new" }, { ...live, Z: "old" }))).to.deep.equal(["Z"]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe("taking fields over", () => {
  const desired = { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "a" }, spec: {} };
  const restart = {
    "f:template": { "f:metadata": { "f:annotations": { "f:kubectl.kubernetes.io/restartedAt": {} } } },
  };
  const labels = { "f:metadata": { "f:labels": { "f:chart": {} } } };
  const spec = { "f:spec": { "f:paused": {} } };
  const cases = [
    ["takes a hand edit", { manager: "kubectl-edit", fieldsV1: spec }, {}, spec],
    ["leaves a stranger's label", { manager: "kubectl-label", fieldsV1: labels }, { adopting: true }, {}],
    [
      "takes Helm's labels on adoption",
      { manager: "helm", fieldsV1: { ...labels, ...spec } },
      { adopting: true },
      { ...labels, ...spec },
    ],
    [
      "takes the labels of a script that described the object",
      { manager: "script", fieldsV1: { ...labels, ...spec } },
      { adopting: true },
      { ...labels, ...spec },
    ],
    ["leaves a controller's fields", { manager: "kube-controller-manager", fieldsV1: spec }, {}, {}],
    ["leaves a subresource", { manager: "hpa", subresource: "scale", fieldsV1: spec }, {}, {}],
    ["leaves the mark of a restart", { manager: "kubectl-rollout", fieldsV1: { "f:spec": restart } }, {}, {}],
    ["leaves what belongs to others", { manager: "helm", fieldsV1: spec }, { leave: [["spec", "paused"]] }, {}],
  ];
  for (const [title, entry, options, taken] of cases) {
    it(title, () => {
      const live = { ...desired, metadata: { name: "a", managedFields: [{ operation: "Update", ...entry }] } };
      const { fields, entries } = planTakeover(desired, live, { adopting: false, leave: [], ...options });
      expect(fields).to.deep.equal(taken);
      expect(entries !== undefined).to.equal(Object.keys(taken).length > 0);
    });
  }
});

describe("compare", () => {
  const options = { installation: "here" };
  const role = (rule) => ({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "a" },
    rules: [rule],
  });
  const applied = (object) => {
    const { object: sent } = compare(object, undefined, options);
    const managedFields = [{ manager: "groundwork", operation: "Apply", fieldsV1: { "f:rules": {} } }];
    return { ...sent, metadata: { ...sent.metadata, managedFields } };
  };

  it("notices a field that was dropped inside a value that is owned whole", () => {
    const live = applied(role({ verbs: ["get"], resourceNames: ["one"] }));
    const { outcome, fields, drifted } = compare(role({ verbs: ["get"] }), live, options);
    expect([outcome, paths(fields), drifted]).to.deep.equal(["changed", ["rules[0].resourceNames"], false]);
  });

  it("tells a hand edit from a changed import", () => {
    const live = applied(role({ verbs: ["get"] }));
    expect(compare(role({ verbs: ["get"] }), live, options).outcome).to.equal("unchanged");
    expect(compare(role({ verbs: ["get"] }), { ...live, rules: [] }, options)).to.include({
      outcome: "changed",
      drifted: true,
    });
  });

  const selecting = (matchLabels) => ({ kind: "Deployment", spec: { selector: { matchLabels } } });
  for (const [title, wanted, live, field] of [
    ["a narrower selector", selecting({ a: "1" }), selecting({ a: "1", b: "2" }), "spec.selector"],
    ["the same selector", selecting({ a: "1" }), selecting({ a: "1" }), undefined],
    [
      "an address left to the server",
      { kind: "Service", spec: {} },
      { kind: "Service", spec: { clusterIP: "10.0.0.1" } },
      undefined,
    ],
    [
      "frozen data",
      { kind: "Secret", data: { a: "MQ==" } },
      { kind: "Secret", immutable: true, data: { a: "Mg==" } },
      "data",
    ],
  ]) {
    it(`knows whether ${title} is an immutable change`, () =>
      expect(immutableChange({ ...typeOf(wanted.kind), ...wanted }, live)).to.equal(field));
  }
});
