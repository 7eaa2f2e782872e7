import { expect } from "chai";
import type { FieldChange } from "../../../src/kube/apply/diff.ts";
import { maskLive, secretsIn } from "../../../src/operation/redaction/live-objects.ts";
import { maskField } from "../../../src/operation/redaction/masking.ts";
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
