import { expect } from "chai";
import { actionFor } from "../../../src/operation/apply/action.ts";
import { deletionObstacle } from "../../../src/operation/ownership/owner.ts";
import { rebasedStatus } from "../../../src/operation/apply/status-merge.ts";

const identity = {
  installation: "garden/gardener",
  id: "ours",
  roleOf: (cluster) => cluster,
  adopted: new Set(["adopted-uid"]),
};
const object = {
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace: "garden", name: "a" },
  data: { key: "bmV3" },
};
const by = (manager, operation = "Update") => [
  { manager, operation, fieldsV1: { "f:data": { "f:key": {}, "f:more": {} } } },
];
const live = (metadata, data = { key: "b2xk" }) => ({
  ...object,
  data,
  metadata: { ...object.metadata, uid: "uid", managedFields: by("a-script"), ...metadata },
});
const marked = (installation, cluster) => ({
  annotations: { "groundwork/installation": installation, "groundwork/cluster": cluster },
});

describe("who may overwrite and delete an object", () => {
  for (const [title, found, overwrite, remove] of [
    ["with our marks", live(marked("garden/gardener", "runtime/ours")), undefined, undefined],
    ["of format 1", live(marked("garden/gardener")), undefined, undefined],
    ["copied from a namesake", live(marked("garden/gardener", "runtime/other")), undefined, undefined],
    ["of a former installer", live({ uid: "adopted-uid" }), undefined, undefined],
    ["of another installation", live(marked("other/gardener")), /another installation/, /installation other/],
    [
      "marked for another role",
      live(marked("garden/gardener", "second/other")),
      /another installation/,
      /installation/,
    ],
    ["that has lost our annotations", live({ managedFields: by("groundwork", "Apply") }), undefined, /did not make it/],
    ["with other values", live({}), /someone else \(field manager a-script\)/, /a-script/],
    ["with further values", live({}, { ...object.data, more: "eA==" }), /would be overwritten/, /did not make it/],
    ["that is empty", live({}, {}), undefined, /did not make it/],
    ["that is as desired", live({}, object.data), undefined, /did not make it/],
    [
      "that is as desired, but has an owner",
      live({ ownerReferences: [{ kind: "ExternalSecret", name: "dns", uid: "x" }] }, object.data),
      /belongs to ExternalSecret\/dns/,
      /ExternalSecret\/dns/,
    ],
    [
      "that the aggregation controller has written back",
      live({ managedFields: by("clusterrole-aggregation-controller", "Apply") }),
      undefined,
      undefined,
    ],
  ]) {
    it(title, () => {
      const { obstacle } = actionFor({ cluster: "runtime", object }, found, identity);
      for (const [given, expected] of [
        [obstacle, overwrite],
        [deletionObstacle(found, "runtime", identity), remove],
      ]) {
        if (expected) expect(given).to.match(expected);
        else expect(given).to.equal(undefined);
      }
    });
  }
});

describe("conditions that others have changed since our read", () => {
  const having = (text) => ({
    status: { conditions: text.split(" ").map((each) => ({ type: each[0], status: each.slice(1) })) },
  });
  for (const [basis, ours, now, expected] of [
    ["A0", "A1", "A0 B0", "A1 B0"],
    ["A0 B0", "A1 B0", "A0 B1", "A1 B1"],
    ["A0 B0", "A1 B0", "A0", "A1"],
    ["A0 B0", "A0", "A0 B0 C0", "A0 C0"],
    ["A0", "A1", "A2", "A1"],
  ]) {
    it(`from ${basis}, we write ${ours} and they ${now}: ${expected}`, () =>
      expect(rebasedStatus({ object: having(ours) }, having(basis), having(now)).object).to.deep.equal(
        having(expected),
      ));
  }
});
