import { expect } from "chai";
import { allowedBy, confirmationFor } from "../../../src/operation/model/loss.ts";
import { taskWriter } from "../../../src/operation/tasks/writer.ts";
import { EffectLog } from "../../../src/operation/model/effect.ts";

const live = (name, annotations = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace: "n", name, uid: name, annotations },
});
const losing = (...names) => confirmationFor([{ text: "", objects: names.map((name) => live(name)) }], "here");

describe("the code of a confirmation", () => {
  it("depends on the objects and the installation, and not on their order", () => {
    expect(losing("a", "b").code).to.equal(losing("b", "a").code);
    const elsewhere = confirmationFor([{ text: "", objects: [live("a"), live("b")] }], "there");
    expect(new Set([losing("a", "b"), losing("a"), losing("a", "c"), elsewhere].map(({ code }) => code)).size).to.equal(
      4,
    );
  });

  const begun = losing("a", "b");
  const cases = {
    "its own list": [[begun.code], losing("a", "b"), undefined, true],
    "a part of the list, before any run": [[begun.code], losing("a"), undefined, false],
    "the rest of a run that was killed": [[begun.code], losing("b"), begun, true],
    "that rest, once the code is no longer given": [[], losing("b"), begun, false],
    "that rest and something more": [[begun.code], losing("b", "c"), begun, false],
  };
  for (const [title, [codes, needed, stored, allowed]] of Object.entries(cases)) {
    it(`${allowed ? "allows" : "does not allow"} ${title}`, () => {
      expect(allowedBy(codes, needed, stored) !== undefined).to.equal(allowed);
    });
  }
});

describe("a task's writes, against a stand-in cluster", () => {
  const ref = { apiVersion: "v1", kind: "Secret", namespace: "n", name: "a" };
  const declared = { cluster: "runtime", ref, action: "delete" };
  const cases = {
    "a declared deletion": [declared, live("a"), undefined],
    "a deletion under any name": [{ ...declared, ref: { ...ref, name: "*" } }, live("b"), undefined],
    "another name": [declared, live("b"), /does not list this write: delete Secret\/n\/b/],
    "another action": [{ ...declared, action: "change" }, live("a"), /does not list/],
    "another cluster": [{ ...declared, cluster: "garden" }, live("a"), /does not list/],
    "another namespace": [{ ...declared, ref: { ...ref, namespace: "m" } }, live("a"), /does not list/],
    "another part's object": [declared, live("a", { "groundwork/installation": "n/other" }), /another installation/],
  };
  for (const [title, [effect, object, refusal]] of Object.entries(cases)) {
    it(`${refusal ? "refuses" : "sends and records"} ${title}`, async () => {
      const sent = [];
      const log = new EffectLog();
      const cluster = { with: () => cluster, delete: async (one) => sent.push(one) };
      const session = {
        installation: "n/ours",
        cluster: () => cluster,
        label: String,
        describe: String,
        recordEffect: (one) => log.record(one),
      };
      const error = await taskWriter(session, { title: "Task", effects: [effect] }, "runtime")
        .delete(object)
        .then(() => undefined, String);
      if (refusal) expect(error).to.match(refusal);
      expect([sent.length, log.all.length]).to.deep.equal(refusal ? [0, 0] : [1, 1]);
    });
  }
});
