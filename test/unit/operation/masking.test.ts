import { expect } from "chai";
import type { FieldChange } from "../../../src/kube/apply/diff.ts";
import { valueAt } from "../../../src/kube/json.ts";
import { secretsAmong } from "../../../src/operation/redaction/chart-values.ts";
import { maskLive, secretsIn } from "../../../src/operation/redaction/live-objects.ts";
import { maskField, maskObject } from "../../../src/operation/redaction/masking.ts";
import { Redactor } from "../../../src/operation/redaction/redactor.ts";

const ANNOTATION = ["metadata", "annotations", "example.test/note"];

describe("the former value of a field", () => {
  const redactor = new Redactor();
  redactor.add(["new-secret"]);
  const desired = { object: { kind: "Thing" } };

  const cases: [string, FieldChange, unknown][] = [
    ["is masked if a secret replaces it", { path: ["spec", "a"], before: "old", after: "new-secret" }, "***"],
    ["is masked whole if it has several lines", { path: ["spec", "a"], before: "a\nb", after: "new-secret" }, "***"],
    [
      "is masked in the line where a secret replaces it",
      { path: ["data", "config"], before: "a: 1\nb: old\n", after: "a: 2\nb: new-secret\n" },
      "a: 1\nb: ***\n",
    ],
    [
      "is masked in a list that has grown",
      { path: ["spec", "a"], before: [{ id: "a", b: "old" }], after: [{ id: "c" }, { id: "a", b: "new-secret" }] },
      [{ id: "a", b: "***" }],
    ],
    ["is masked if it is an annotation that goes", { path: ANNOTATION, before: "old" }, "***"],
    ["is masked if it is a ConfigMap's key that goes", { path: ["data", "a"], before: "old" }, "***"],
    [
      "is masked if it is the value of a flag for a password",
      { path: ["args"], before: ["--a=1", "--db-password=old", "--token", "old"], after: ["--a=2"] },
      ["--a=1", "--db-password=***", "--token", "***"],
    ],
    ["is shown if plain text replaces it", { path: ANNOTATION, before: "old", after: "new" }, "old"],
    ["is shown if it is a setting that goes", { path: ["spec", "a"], before: "old" }, "old"],
  ];
  for (const [title, change, before] of cases) {
    it(title, () => expect(maskField(desired, change, redactor.masker()).before).to.deep.equal(before));
  }
});

describe("a secret that a chart reshapes", () => {
  const values = {
    password: "first-line\n*second-line #1 <b>",
    note: "has from-a-variable in it",
    region: "eu-west-1",
  };
  const redactor = new Redactor();
  redactor.add(secretsAmong(values, (text) => text.replace("from-a-variable", "***")));

  for (const text of ["  first-line", "unknown anchor 'second-line'", "from-a-variable", "#1 \\u003cb\\u003e"]) {
    it(`is masked in ${text}`, () => {
      const whole = text.startsWith("#") ? `first-line\\n*second-line ${text}` : text;
      expect(redactor.redact(whole))
        .to.include("***")
        .and.not.match(/line|variable|u003c/);
    });
  }

  it("leaves plain values readable", () => expect(redactor.redact("in eu-west-1")).to.equal("in eu-west-1"));
});

describe("a chart's values", () => {
  const redactor = new Redactor();
  redactor.add(["from-a-variable", "4711"]);
  const redact = redactor.masker();
  const chart = (values) => ({
    object: { kind: "ControllerDeployment", helm: { values } },
    chartFields: [["helm", "values"]],
  });
  const env = (name, value) => ({ env: [{ name, value }] });

  for (const [values, expected = values] of [
    [{ image: { tag: "v1.2.3" }, replicas: 2, region: "eu-west-1", auth: { enabled: true } }],
    [{ secretName: "a", secretRef: { name: "b" }, tolerations: [{ key: "c" }], topologyKey: "zone" }],
    [env("LOG_LEVEL", "debug")],
    [env("DB_PASSWORD", "a"), env("DB_PASSWORD", "***")],
    [
      { region: "from-a-variable", id: 4711, url: "https://a/from-a-variable" },
      { region: "***", id: "***", url: "https://a/***" },
    ],
    [
      { adminPassword: 12, api_key: "a", tls: { key: "b" }, credentials: { users: ["c"] } },
      { adminPassword: "***", api_key: "***", tls: { key: "***" }, credentials: { users: ["***"] } },
    ],
    [{ config: "a: 1\npassword: hunter2\n" }, { config: "a: 1\npassword: ***\n" }],
    [{ args: ["--token", "a", "--level", "b"] }, { args: ["--token", "***", "--level", "b"] }],
    [{ db: "postgres://me:hunter2@db" }, { db: "postgres://me:***@db" }],
    [
      { a: "-----BEGIN EC PRIVATE KEY-----\nabc", b: "aB3".repeat(10) },
      { a: "***", b: "***" },
    ],
  ]) {
    it(`are shown as ${JSON.stringify(expected)}`, () => {
      expect(maskObject(chart(values), redact).helm.values).to.deep.equal(expected);
      expect(maskField(chart(values), { path: ["helm"], after: { values } }, redact).after.values).to.deep.equal(
        expected,
      );
    });
  }

  for (const [path, before, values, expected] of [
    [["image", "tag"], "v1.2.3-a1b2", { image: { tag: "v1.3.0" } }, "v1.2.3-a1b2"],
    [["memory"], "128Mi", { memory: "1Gi" }, "128Mi"],
    [["replicas"], 2, {}, 2],
    [["tag"], "old", { tag: "from-a-variable" }, "***"],
    [["account"], "was-in-a-variable", { account: "plain" }, "***"],
    [["account"], 123456789, {}, "***"],
    [["vault"], { role: "was-in-a-variable", on: true }, {}, { role: "***", on: true }],
    [["zones"], ["a", "was-in-a-variable"], { zones: ["a"] }, ["a", "***"]],
    [["config"], "a: 1\nb: was-in-a-file", { config: "a: 1\nb: plain" }, "a: 1\n***"],
    [["token"], "1.2.3", { token: "1.2.4" }, "***"],
  ]) {
    it(`show the former ${path.join(".")} ${JSON.stringify(before)} as ${JSON.stringify(expected)}`, () => {
      const change = { path: ["helm", "values", ...path], before, after: valueAt(values, path) };
      expect(maskField(chart(values), change, redact).before).to.deep.equal(expected);
    });
  }

  it("are masked by the name of their list item, which a change's path may lack", () => {
    for (const step of [0, "[DB_PASSWORD]"]) {
      const change = { path: ["helm", "values", "env", step, "value"], after: "a" };
      expect(maskField(chart(env("DB_PASSWORD", "a")), change, redact).after).to.equal("***");
    }
  });
});

describe("a live InternalSecret", () => {
  const live = { kind: "InternalSecret", metadata: { name: "a" }, data: { key: btoa("its-value") } };

  it("shows no value", () => expect(maskLive(live, String)).to.deep.include({ data: { key: "***" } }));

  it("has its values masked in other text", () => {
    const redactor = new Redactor();
    redactor.addObject(live);
    expect(redactor.redact("refused its-value")).to.equal("refused ***");
    expect(secretsIn(live)).to.deep.equal(["its-value"]);
  });
});
