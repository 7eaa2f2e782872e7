import { expect } from "chai";
import { claimDroppedFields } from "../../../src/kube/apply/dropped-fields.ts";

const item = (id) => `k:{"id":"${id}"}`;
const ours = {
  "f:metadata": { "f:ownerReferences": { 'k:{"uid":"1"}': {} } },
  "f:spec": { "f:a": {}, "f:map": { "f:b": {} }, "f:list": { [item("x")]: { ".": {}, "f:id": {} } } },
};

/** The other manager's fields afterwards, or "untouched". */
function left(spec, fieldsV1, manager = "kubectl") {
  const managedFields = [
    { manager: "groundwork", operation: "Apply", fieldsV1: ours },
    { manager, operation: "Update", fieldsV1 },
  ];
  const entries = claimDroppedFields({ metadata: {}, spec }, { metadata: { managedFields } });
  if (!entries) return "untouched";
  expect(entries[0]).to.deep.equal(managedFields[0]);
  return entries[1]?.fieldsV1;
}

describe("a field that another manager owns", () => {
  const inSpec = (fields) => ({ "f:spec": fields });
  const list = inSpec({ "f:list": { [item("x")]: { ".": {}, "f:note": {} }, [item("y")]: { ".": {} } } });
  const cases = [
    ["stays theirs while we want it", { a: 1 }, inSpec({ "f:a": {} }), "untouched"],
    ["stays theirs if we never set it", {}, inSpec({ "f:other": {} }), "untouched"],
    ["is taken once we drop it", {}, inSpec({ "f:a": {}, "f:other": {} }), inSpec({ "f:other": {} })],
    ["is taken with the map that held only it", {}, inSpec({ "f:map": { ".": {}, "f:b": {} } }), undefined],
    [
      "is taken without its neighbours in a dropped map",
      {},
      inSpec({ "f:map": { "f:b": {}, "f:c": {} } }),
      inSpec({ "f:map": { "f:c": {} } }),
    ],
    ["stays theirs in a list item that we want", { list: [{ id: "x" }] }, list, "untouched"],
    ["is taken with a list item that we drop", { list: [] }, list, inSpec({ "f:list": { [item("y")]: { ".": {} } } })],
    ["stays theirs if it is an owner reference", {}, { "f:metadata": ours["f:metadata"] }, "untouched"],
    ["stays with Kubernetes' own controllers", {}, inSpec({ "f:a": {} }), "untouched", "kube-controller-manager"],
  ];
  for (const [title, spec, theirs, expected, manager] of cases) {
    it(title, () => expect(left(spec, theirs, manager)).to.deep.equal(expected));
  }
});
