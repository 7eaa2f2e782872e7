import { expect } from "chai";
import { accidents } from "../../../src/components/garden-contents/accidents.ts";

const map = (name) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: "default", name } });
const namespace = (name, annotations = {}) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, annotations },
});
const binding = (name, role, ...people) => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRoleBinding",
  metadata: { name },
  roleRef: { name: `gardener.cloud:system:${role}` },
  subjects: people.map((person) => ({ kind: "User", name: person })),
});
const admins = (...people) => binding("groundwork:administrators", "administrators", ...people);
const viewers = binding("groundwork:viewers", "viewers", "vic");
const marked = { "groundwork/installation": "garden/garden-contents" };

/** The state of 0.2.0 is empty. */
function textsFor(applied, objects, { emptySources = [], state = {}, live = [], releases = [] } = {}) {
  const dropped = applied.filter(({ metadata }) => !objects.some((one) => one.metadata.name === metadata.name));
  const namespaces = new Map(live.map((one) => [one.metadata.name, one]));
  const settings = { contents: objects.map((object) => ({ object })), emptySources };
  return accidents(settings, { state, applied, dropped, namespaces, releases }).map(({ text }) => text);
}

describe("a change of the contents", () => {
  const [a, b, c] = ["a", "b", "c"].map(map);
  const empty = { emptySources: ["x"] };
  const ordinary = {
    "a first run": [[], [a], empty],
    "one object less": [[a, b], [a]],
    "a removal beside a source that was empty before": [[a, b], [a], { ...empty, state: empty }],
    "a source whose objects have moved": [[a, b], [a, b], empty],
    "the viewers dropped where objects is empty": [[admins("ada"), viewers], [admins("ada")], empty],
    "a first object in place of the viewers": [
      [admins("ada"), viewers],
      [admins("ada"), a],
    ],
    "all dropped but a Namespace": [[a], [namespace("n")], { live: [namespace("n", marked)] }],
    "all dropped but the Namespace of the Project garden": [
      [a],
      [namespace("garden")],
      { releases: [{ namespace: namespace("garden") }] },
    ],
    "one of two administrators replaced": [[admins("ada", "bob")], [admins("ada", "cy")]],
    "an administrator moved to a binding among the objects": [
      [admins("ada"), a],
      [binding("mine", "administrators", "ada"), a],
    ],
  };
  for (const [title, change] of Object.entries(ordinary)) {
    it(`needs no confirmation for ${title}`, () => expect(textsFor(...change)).to.deep.equal([]));
  }

  const slips = {
    "an emptied source": ["no object left in x", [a, b], [a], empty],
    "a second emptied source": ["no object left in y", [a, b], [a], { emptySources: ["x", "y"], state: empty }],
    "another file with the same administrators": ["share no object", [admins("ada"), a], [admins("ada"), c]],
    "another file with a new Namespace alone": ["share no object", [a], [namespace("n")]],
    "another file that also lists the namespace garden": [
      "share no object",
      [a],
      [c, namespace("garden")],
      { live: [namespace("garden", marked)] },
    ],
    "another file than one with only people": ["share no object", [viewers], [a]],
    "the last administrator": ["Nobody would", [admins("ada"), a], [a]],
    "the last binding among the objects": ["Nobody would", [binding("mine", "administrators", "ada"), a], [a]],
    "all administrators replaced": ["Only User/cy would", [admins("ada", "bob")], [admins("cy")]],
  };
  for (const [title, [words, ...change]] of Object.entries(slips)) {
    it(`needs a confirmation for ${title}`, () => {
      const texts = textsFor(...change);
      expect(texts).to.have.length(1);
      expect(texts[0]).to.include(words);
    });
  }
});
