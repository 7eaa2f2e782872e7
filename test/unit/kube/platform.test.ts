import { expect } from "chai";
import { compare } from "../../../src/kube/apply/compare.ts";
import { registeredTrust } from "../../../src/kube/apply/registered-trust.ts";
import { externalManagerOf } from "../../../src/kube/marks.ts";
import { mainContainer } from "../../../src/kube/workloads/program.ts";
import { userAdvice } from "../../../src/operation/waiting/remedy.ts";
import { typeOf } from "./types.ts";

const options = { installation: "here" };
const AT = "2030-01-01T00:00:00Z";
const DIGEST = { "f:metadata": { "f:annotations": { "f:groundwork/digest": {} } } };
const by = (manager, fieldsV1, more) => ({ manager, operation: "Update", time: AT, fieldsV1, ...more });
const byUs = (fields) => by("groundwork", { ...DIGEST, ...fields }, { operation: "Apply" });
const objectOf = (kind, fields) => ({ ...typeOf(kind), metadata: { name: "a" }, ...fields });

/** `desired` as we applied it, and then changed. */
function liveOf(desired, changed, managedFields, annotations) {
  const { metadata, ...sent } = compare(desired, undefined, options).object;
  const all = { ...metadata.annotations, ...annotations };
  return JSON.parse(
    JSON.stringify({ ...sent, ...changed, metadata: { ...metadata, annotations: all, managedFields } }),
  );
}

describe("a value that is not as we applied it", () => {
  const VALUE = { "f:spec": { "f:value": {} } };
  const one = { key: "one" };
  const two = { key: "two" };
  const noted = { "groundwork/contested": "spec.value by program" };
  const program = (more) => [byUs({}), by("program", VALUE, more)];
  const person = (manager, more) => [byUs({}), by(manager, VALUE, more)];
  const scale = { subresource: "scale" };
  // prettier-ignore
  for (const [title, stays, wanted, found, managedFields, annotations, kind = "Deployment"] of [
    ["admission changed", true, 1, 2, [byUs(VALUE)]],
    ["admission removed", true, 1, undefined, [byUs(VALUE)]],
    ["admission filled in and reordered", true, [one, two], [two, { ...one, primary: true }, { key: "owner" }], [byUs(VALUE)]],
    ["admission replaced with another map", true, { a: 1 }, { b: 2 }, [byUs(VALUE)]],
    ["someone removed", false, 1, undefined, [byUs({})]],
    ["nobody is known to own", false, 1, 2, undefined],
    ["a person changed", false, 1, 2, person("kubectl-edit")],
    ["a person added to", false, [one], [one, two], person("kubectl-patch")],
    ["a person scaled", false, 1, 2, person("kubectl", scale)],
    ["a person changed again", false, 1, 2, person("kubectl-set"), { "groundwork/contested": "spec.value by kubectl-set" }],
    ["a program added an object to", true, [one], [two, one], program()],
    ["a program added a list of objects to", true, { a: 1 }, { a: 1, more: [one] }, program()],
    ["a program added a word to", false, ["a"], ["a", "b"], program()],
    ["a program added a key to", false, { a: 1 }, { a: 1, b: 2 }, program()],
    ["a program took an object from", false, [one, two], [two], program()],
    ["a program scaled", true, 1, 2, program(scale)],
    ["a program scaled to nothing", false, 1, 0, program(scale)],
    ["a program changed", false, 1, 2, program()],
    ["a program changed again at once", true, 1, 2, program(), noted],
    ["a program changed again the next day", false, 1, 2, program({ time: "2030-01-02T00:00:00Z" }), noted],
    ["a program added to, where that grants access", false, [one], [one, two], program(), noted, "Role"],
  ]) {
    it(`${stays ? "stays" : "is repaired"} if it is one that ${title}`, () => {
      const desired = objectOf(kind, { spec: { value: wanted } });
      const live = liveOf(desired, { spec: { value: found } }, managedFields, annotations);
      expect(compare(desired, live, options)).to.include({ outcome: stays ? "unchanged" : "changed", drifted: !stays });
    });
  }

  const desired = objectOf("Deployment", { spec: { value: 1 } });
  const edited = (managedFields) => liveOf(desired, { spec: { value: 2 } }, managedFields);

  it("gives way to a changed import", () => {
    for (const managedFields of [[byUs(VALUE)], program(scale)]) {
      const { outcome, object } = compare({ ...desired, spec: { value: 3 } }, edited(managedFields), options);
      expect([outcome, object.spec]).to.deep.equal(["changed", { value: 3 }]);
    }
  });

  it("is sent along with the repair of the same program's edit", () => {
    const both = objectOf("Deployment", { spec: { value: 1, list: [one] } });
    const managedFields = [byUs({}), by("program", { "f:spec": { "f:value": {}, "f:list": {} } })];
    const live = liveOf(both, { spec: { value: 2, list: [one, two] } }, managedFields);
    expect(compare(both, live, options).object.spec).to.deep.equal(both.spec);
  });

  it("is repaired after a run that ended between taking it over and applying", () => {
    const { managedFields } = compare(desired, edited(person("kubectl-edit")), options);
    expect(compare(desired, edited(managedFields), options).outcome).to.equal("changed");
  });

  it("is repaired if someone has emptied a map in a custom kind", () => {
    const custom = { ...desired, apiVersion: "example.com/v1", spec: { value: { a: 1 } } };
    expect(compare(custom, liveOf(custom, { spec: { value: {} } }, [byUs(VALUE)]), options).outcome).to.equal(
      "changed",
    );
  });

  it("is repaired if it is one of our marks", () => {
    const marks = { "f:metadata": { "f:annotations": { "f:groundwork/digest": {}, "f:groundwork/installation": {} } } };
    const live = liveOf(desired, {}, [byUs({ ...marks, ...VALUE })], { "groundwork/installation": "there" });
    expect(compare(desired, live, options).outcome).to.equal("changed");
  });
});

describe("the trust of an APIService", () => {
  const BUNDLE = { "f:spec": { "f:caBundle": {} } };
  const desired = objectOf("APIService", { spec: { caBundle: btoa("ours") } });
  for (const [title, managedFields, annotations, expected] of [
    ["admission's bundle", [byUs(BUNDLE)], {}, "ours"],
    ["a person's", [byUs({}), by("kubectl-edit", BUNDLE)], {}, "theirs"],
    [
      "a controller's",
      [byUs({}), by("injector", BUNDLE)],
      { "groundwork/contested": "spec.caBundle by injector" },
      "ours",
    ],
    ["that of format 1", [byUs(BUNDLE)], { "groundwork/ca-bundle": undefined }, "theirs"],
  ]) {
    it(`is ${expected} with ${title}`, () => {
      const live = liveOf(desired, { spec: { caBundle: btoa("theirs") } }, managedFields, annotations);
      expect(registeredTrust(live)).to.equal(expected);
    });
  }
});

describe("a Secret", () => {
  const DATA = { "f:data": { "f:tls.crt": {} } };
  const noting = (key) => ({ "f:metadata": { "f:annotations": { [`f:${key}`]: {} } } });
  const both = (manager) => (key) => [by(manager, { ...DATA, ...noting(key) })];
  const apart = (key) => [by("script", DATA), by("mirror", noting(key))];
  for (const [title, kept, key, managedFields] of [
    ["that a tool fills and annotates", true, "reconcile.external-secrets.io/data-hash", both("external-secrets")],
    ["that a copier fills and annotates", true, "copier.example.com/version", both("copier")],
    ["that a person declared a copy", true, "reflector.v1.k8s.emberstack.com/reflects", both("kubectl-create")],
    ["of which a tool only makes copies", false, "reflector.v1.k8s.emberstack.com/reflection-allowed", apart],
    ["that a person annotated", false, "example.com/team", both("kubectl-client-side-apply")],
    ["that a script made with a remark", false, "note", both("script")],
    ["that a script made with Kubernetes' own annotation", false, "kubernetes.io/description", both("script")],
  ]) {
    it(`${title} has ${kept ? "a" : "no"} keeper`, () => {
      const metadata = { annotations: { [key]: "1" }, managedFields: managedFields(key) };
      expect(externalManagerOf({ kind: "Secret", metadata })).to.equal(
        kept ? `the tool that uses its annotation ${key}` : undefined,
      );
    });
  }
});

describe("the program's container", () => {
  const spec = { template: { spec: { containers: [{ name: "mesh" }, { name: "program" }] } } };
  const ours = { "f:spec": { "f:template": { "f:spec": { "f:containers": { 'k:{"name":"program"}': {} } } } } };
  it("is the one that we applied", () =>
    expect(mainContainer({ metadata: { name: "a", managedFields: [byUs(ours)] }, spec }).name).to.equal("program"));
  it("is named after a former installer's workload", () =>
    expect(mainContainer({ metadata: { name: "program" }, spec }).name).to.equal("program"));
});

describe("a refused pod", () => {
  for (const [refusal, advised] of [
    ["provider restricted-v2: .spec.securityContext.fsGroup: Invalid value: []int64{65532}", true],
    ["UID 65532 is outside of the namespace's range", true],
    ["container must not set runAsUser=0", false],
    ["exceeded quota: pods", false],
  ]) {
    it(`${advised ? "gets" : "gets no"} advice on user ids for: ${refusal}`, () =>
      expect(userAdvice(refusal, "setting") !== undefined).to.equal(advised));
  }
});
