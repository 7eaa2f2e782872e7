import { expect } from "chai";
import { decodeStored, encodeStored, openStored } from "../../../src/operation/state/stored.ts";
import { DAY_MS, issueAuthority } from "../../../src/pki/index.ts";

const entry = { cluster: "runtime", ref: { apiVersion: "v1", kind: "Secret", name: "a" }, wave: 3 };
const marks = { id: "0123456789abcdef", unmarked: ["hosted"], adopted: ["a-uid"] };
const stored = { state: { key: "ü" }, inventory: [entry], marks };
const component = { name: "cluster-proxy", clusters: { second: { kind: "hosted" } } };
const data = encodeStored(stored);
const row = (change) => ({
  "inventory.json": btoa(JSON.stringify([{ cluster: "runtime", ...entry.ref, wave: 3, ...change }])),
});

describe("the stored state", () => {
  it("opens as it was written", () => expect(decodeStored({ data }, "It", component)).to.deep.equal(stored));

  it("keeps the names of a cluster and a wave in its inventory", () => {
    const hosted = { ...stored, inventory: [{ ...entry, cluster: "second", wave: "agent" }] };
    const encoded = encodeStored(hosted);
    expect(JSON.parse(atob(encoded["inventory.json"]))[0].cluster).to.equal("second");
    expect(decodeStored({ data: encoded }, "It", component)).to.deep.equal(hosted);
  });

  it("opens in format 1, which has no marks", () =>
    expect(
      decodeStored({ data: { ...data, format: btoa("1"), "marks.json": undefined } }, "It", component),
    ).to.deep.equal({
      state: stored.state,
      inventory: [entry],
    }));

  for (const [title, change, message] of [
    ["of a newer format", { format: btoa("4") }, /format 4, from a newer Groundwork/],
    ["without a format", { format: undefined }, /damaged.*format is not a number/],
    [
      "that is cut short",
      { "state.json": btoa('{"key": "secr') },
      /^It is damaged, and may hold the only copy of a key: state\.json is missing, cut short or not JSON\. Restore it from a backup\. Without one, save a copy, delete it and run reconcile\.$/,
    ],
    ["without an inventory", { "inventory.json": undefined }, /inventory\.json is missing/],
    ["whose inventory is no list", { "inventory.json": btoa("{}") }, /inventory\.json is not a list/],
    ["with null in its inventory", { "inventory.json": btoa("[null]") }, /inventory\.json\[0\] has no valid cluster/],
    ["with an unknown cluster", row({ cluster: "third" }), /has no valid cluster/],
    ["with an empty name, which would mean every object", row({ name: "" }), /has no valid name/],
    ["with a wave that is neither a name nor a number", row({ wave: "3" }), /has no valid wave/],
    ["without its marks", { "marks.json": undefined }, /marks\.json is missing/],
    ["with marks that lack the id", { "marks.json": btoa("{}") }, /marks\.json has no valid id/],
  ]) {
    it(`is refused ${title}, never taken for none`, () =>
      expect(() => decodeStored({ data: { ...data, ...change } }, "It", component)).to.throw(message));
  }

  it("is refused with a key that is cut short, which the message does not quote", async () => {
    const { crt, key } = await issueAuthority({ commonName: "ca", validityMs: DAY_MS }, new Date());
    const open = (generated) =>
      openStored(
        { data: encodeStored({ ...stored, state: { generated, known: [], retired: [], trusted: crt } }, component) },
        "It",
        component,
      );
    expect((await open({ crt, key })).state.generated).to.deep.equal({ crt, key });
    const { message } = await open({ crt, key: key.slice(0, 100) }).catch((error) => error);
    expect(message).to.include("state.json has no valid generated.key").and.not.include(key.slice(30, 60));
  });
});
