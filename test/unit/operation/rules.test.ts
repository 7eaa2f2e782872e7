import { expect } from "chai";
import { ChangeSet } from "../../../src/operation/model/changes.ts";
import { removalOrder, widened } from "../../../src/operation/state/inventory.ts";
import { Redactor } from "../../../src/operation/redaction/redactor.ts";
import { signatureOf } from "../../../src/operation/watch/signature.ts";
import { backOffMs, untilNextCheck } from "../../../src/operation/watch/index.ts";
import { typeOf } from "../kube/types.ts";

const entry = (kind, wave = 0) => ({ cluster: "runtime", ref: { ...typeOf(kind), name: "a" }, wave });

describe("the inventory", () => {
  it("stays as it is when only the waves move", () => {
    const stored = [entry("Secret", "accounts")];
    expect(widened(stored, [entry("Secret", "webhooks")], [])).to.deep.equal(stored);
  });

  it("replaces the numbers of an earlier release with names, for the objects that a run applies", () => {
    const stored = [entry("Secret", 1), entry("Service", 4)];
    const migrated = widened(stored, [entry("Secret", "accounts")], []);
    expect(migrated).to.deep.equal([entry("Secret", "accounts"), entry("Service", 4)]);
  });

  it("is removed by the table of waves in reverse, after what has a number or an unknown name", () => {
    const entries = ["accounts", 2, "pods", "of-a-later-release", 7].map((wave) => entry("Secret", wave));
    const waves = removalOrder(entries, ["accounts", "pods"]).map(([{ wave }]) => wave);
    expect(waves).to.deep.equal([7, 2, "of-a-later-release", "pods", "accounts"]);
  });

  it("keeps what is no longer desired until it is pruned, and forgets what is released", () => {
    const kinds = widened([entry("Secret"), entry("Service")], [entry("ConfigMap")], [entry("Service")]).map(
      ({ ref }) => ref.kind,
    );
    expect(kinds).to.deep.equal(["ConfigMap", "Secret"]);
  });

  it("is removed webhooks first, and then from the last wave to the first", () => {
    const groups = removalOrder(
      [entry("Role", 1), entry("ValidatingWebhookConfiguration", 2), entry("Deployment", 4), entry("APIService", 5)],
      [],
    );
    expect(groups.map(([{ ref }]) => ref.kind)).to.deep.equal([
      "ValidatingWebhookConfiguration",
      "APIService",
      "Deployment",
      "Role",
    ]);
  });
});

describe("an object's outcome over a run", () => {
  for (const [outcomes, expected] of [
    [["created", "changed", "unchanged"], "created"],
    [["unchanged", "changed", "unchanged"], "changed"],
    [["deleted", "created"], "replaced"],
    [["changed", "deleted"], "deleted"],
  ]) {
    it(`is ${expected} after ${outcomes.join(", ")}`, () => {
      const changes = new ChangeSet();
      for (const outcome of outcomes) changes.record({ ...entry("Secret"), outcome });
      expect(changes.all.map(({ outcome }) => outcome)).to.deep.equal([expected]);
    });
  }
});

describe("the redactor", () => {
  const redactor = new Redactor();
  const key = "Zm9vYmFyMTIzNDU2Nzg5MEFCQ0RFRkdISUpLTE1OT1A=";
  const snapshot = "virtual-garden-etcd-backup-20270101T111753.693Z-1-b3bad682368af6db-360.db.gz.age";
  const values = {
    password: 'p@ss "word"',
    namespace: "garden",
    config: `name: key1\nsecret: ${key}\nsnapshot: ${snapshot}\n`,
    pin: "1234",
  };
  redactor.addObject({
    kind: "Secret",
    data: Object.fromEntries(Object.entries(values).map(([name, text]) => [name, btoa(text)])),
  });
  for (const [text, expected] of [
    ['invalid value p@ss "word"', "invalid value ***"],
    [JSON.stringify({ a: values.password }), '{"a":"***"}'],
    [`data: ${btoa(values.password)}`, "data: ***"],
    [`cannot decode ${key}`, "cannot decode ***"],
    [`${snapshot} is damaged`, `${snapshot} is damaged`],
    ["pin 1234 on port 12345 in garden", "pin *** on port 12345 in garden"],
  ]) {
    it(`gives ${expected}`, () => expect(redactor.redact(text)).to.equal(expected));
  }
});

describe("watch", () => {
  const object = (kind, more = {}, metadata = {}) => ({
    ...typeOf(kind),
    metadata: { uid: "1", ...metadata },
    spec: { replicas: 1 },
    ...more,
  });
  for (const [title, kind, more, metadata, counts] of [
    ["a resourceVersion and managedFields", "Service", {}, { resourceVersion: "2", managedFields: [{}] }, false],
    ["a label", "Service", {}, { labels: { a: "b" } }, true],
    ["an object of the same name", "Service", {}, { uid: "2" }, true],
    ["a load balancer's address", "Service", { status: { loadBalancer: { ingress: [{ ip: "10.0.0.1" }] } } }, {}, true],
    ["a Deployment's status", "Deployment", { status: { replicas: 1 } }, {}, false],
    ["replicas that an autoscaler owns", "Deployment", { spec: { replicas: 3 } }, {}, false],
    ["a Deployment's spec", "Deployment", { spec: { paused: true } }, {}, true],
  ]) {
    it(`${counts ? "reacts to" : "ignores"} ${title}`, () => {
      const [before, after] = [object(kind), object(kind, more, metadata)].map((live) =>
        signatureOf(live, { leave: ["spec.replicas"] }),
      );
      expect(before !== after).to.equal(counts);
    });
  }

  it("tells by its owners whether an object that we apply was edited", () => {
    const entry = (manager, field) => ({ manager, operation: "Apply", fieldsV1: { "f:spec": { [`f:${field}`]: {} } } });
    const signature = (...managedFields) =>
      signatureOf(object("Deployment", { spec: { managedFields } }, { managedFields }), { applied: true });
    const ours = entry("groundwork", "replicas");
    expect(signature(ours, entry("reloader", "template"))).to.equal(signature(ours));
    expect(signature(ours, entry("kubectl-edit", "paused"))).not.to.equal(signature(ours));
    expect(signature(entry("groundwork", "selector"), entry("script", "replicas"))).not.to.equal(signature(ours));
  });

  it("backs off up to five minutes", () =>
    expect([1, 2, 5, 20].map(backOffMs)).to.deep.equal([1000, 2000, 16_000, 300_000]));

  // The last look began at 1 s and ended at 5 s.
  for (const [title, renewals, expected] of [
    ["sleeps ten minutes with nothing to renew", [], 600_000],
    ["sleeps until the next renewal", [500, 65_000, 90_000], 60_000],
    ["sleeps at most ten minutes", [1e12], 600_000],
    ["does not spin on a renewal that the last look passed over", [500], 600_000],
    ["soon looks again for a renewal that fell due during the last look", [3000, 90_000], 1000],
  ]) {
    it(title, () => {
      const credentials = renewals.map((ms) => ({ renewAt: new Date(ms) }));
      expect(untilNextCheck(credentials, 1000, 5000)).to.equal(expected);
    });
  }
});
