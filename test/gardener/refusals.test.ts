import { expect } from "chai";
import { seed, shoot } from "../bed/gardener/landscape.ts";
import { eventually, garden, writesDuring } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { projectOf } from "../cluster/landscape/contents.ts";
import { rejection } from "../cluster/library/library.ts";
import { operationOn, overridesOf, profileWith, reconcileConfirmed, registrationOf } from "./contents.ts";
import { FAR, sample, sampleWith, startControlPlane } from "./contents.ts";

const edited = (name, patch) => ({ [name]: merged(sample[name], patch) });
const versions = (...list) => edited("profile", { spec: { kubernetes: { versions: list } } });
const kept = sample.profile.spec.kubernetes.versions;
const image = (name) => ({ ...sample.profile.spec.machineImages[0], name, updateStrategy: "major" });

const REFUSED = {
  "a misspelt field": [versions(...kept, { version: "1.30.0", expirationdate: FAR }), /expirationdate: field not/],
  "a version as a number": [versions(...kept, { version: 1.3 }), /Put the value in quotes/],
  "the removal of a version that a Shoot uses": [
    versions(...kept.slice(1)),
    /admission refuses it: .*still in use by shoot 'garden-dev\/first-shoot'/,
  ],
  "that removal beside one that only needs another order": [
    { ...versions(kept[2]), overrides: undefined },
    /refuses it: [^;]*still in use by shoot[^;]*$/,
  ],
  "a misspelt role in a Project without a namespace": [
    edited("team", { spec: { members: [{ ...sample.team.spec.members[0], role: "veiwer" }] } }),
    /Project\/team cannot be changed.*veiwer/,
  ],
  "another namespace for a Project": [edited("team", { spec: { namespace: "garden-other" } }), /field is immutable/],
  "one namespace for two new Projects": [
    { one: projectOf("one", "garden-both"), two: projectOf("two", "garden-both") },
    /also give to Project\/two/,
  ],
  "a Project for a namespace that exists": [{ one: projectOf("taken") }, /List the Namespace/],
  "other quotas in a binding": [edited("binding", { quotas: [] }), /field is immutable.*give the object a new name/],
  "another scope of a Quota": [edited("quota", { spec: { scope: { apiVersion: "v1", kind: "Secret" } } }), /immutable/],
  "another handler of an ExposureClass": [edited("exposure", { handler: "private" }), /handler.*immutable/],
  "a binding to a Secret that is nowhere": [
    { other: merged(sample.binding, { metadata: { name: "other" }, credentialsRef: { name: "absent" } }) },
    /"absent" not found/,
  ],
  "an invalid Quota in a new Project": [
    {
      one: projectOf("one"),
      other: merged(sample.quota, { metadata: { namespace: "garden-one" }, spec: { metrics: { pears: "1" } } }),
    },
    /Quota\/garden-one\/small cannot be created.*pears/,
  ],
  "an override of a version that the same run removes": [
    { profile: profileWith("1.33.0", "1.32.0"), overrides: overridesOf("1.32.0", "1.31.0") },
    /overrides version "1.31.0", which CloudProfile\/test does not have/,
  ],
  "a misspelt parent in a new Project": [
    {
      one: projectOf("one"),
      other: merged(sample.overrides, { metadata: { namespace: "garden-one" }, spec: { parent: { name: "tset" } } }),
    },
    /spec.parent: names no CloudProfile/,
  ],
  "another type for a Secret that a binding uses": [edited("secret", { type: "example.test/x" }), /cannot be replaced/],
  "an override without a date": [
    edited("overrides", { spec: { kubernetes: { versions: [{ version: "1.31.0" }] } } }),
    /does not set expiration date/,
  ],
  "two new registrations for one type": [
    { one: registrationOf("one", "new"), two: registrationOf("two", "new") },
    /registers Network\/new, and so does ControllerRegistration\/two/,
  ],
  "a new name for a registration that is in use": [
    edited("provider", { metadata: { name: "renamed" } }),
    /still used by .*Give the new one the name provider-test/s,
  ],
};

const ACCEPTED = {
  "a new name for a registration that nobody uses": { network: registrationOf("renamed", "one", "two") },
  "a type that moves to a new registration": {
    network: registrationOf("network", "one"),
    other: registrationOf("a-first", "two"),
  },
  "a version that leaves a CloudProfile and its override": {
    profile: profileWith("1.33.0", "1.31.0"),
    overrides: overridesOf("1.31.0"),
  },
  "a version that leaves both while another joins both": {
    profile: profileWith("1.33.0", "1.30.0"),
    overrides: overridesOf("1.30.0"),
  },
  "a version that goes with the whole NamespacedCloudProfile": { profile: profileWith("1.33.0"), overrides: undefined },
  "a new Project with a Secret, a Quota and a binding": {
    one: projectOf("one"),
    ...Object.fromEntries(
      ["secret", "quota", "binding"].map((name) => [
        `new ${name}`,
        JSON.parse(JSON.stringify(sample[name]).replaceAll("garden-dev", "garden-one")),
      ]),
    ),
  },
  "a ControllerDeployment in its older API version": {
    deployment: {
      apiVersion: "core.gardener.cloud/v1beta1",
      kind: "ControllerDeployment",
      metadata: sample.deployment.metadata,
      type: "helm",
      providerConfig: { chart: sample.deployment.helm.rawChart, values: { replicas: 2 } },
    },
  },
};

async function expectToConverge(objects) {
  await reconcileConfirmed(objects);
  expect(await writesDuring(() => operationOn(objects).reconcile())).to.deep.equal([]);
}

describe("a change of the contents, with the real Gardener", () => {
  before(async () => {
    await startControlPlane();
    await expectToConverge(sampleWith());
    await garden.namespace("garden-taken");
    // Admission plugins read from caches, which may not yet hold the object created just before.
    for (const object of [seed, shoot]) await eventually(() => garden.create(object), { interval: 500 });
  });

  for (const [title, [changed, words]] of Object.entries(REFUSED)) {
    it(`is refused before the first write: ${title}`, async () => {
      const operation = operationOn(sampleWith(changed));
      const writes = await writesDuring(async () => {
        for (const run of [operation.plan, operation.reconcile]) {
          const { kind, message } = await rejection(run());
          expect(kind, message).to.be.oneOf(["refused", "input"]);
          expect(message).to.match(words).and.not.include("Check the permissions");
        }
      });
      expect(writes).to.deep.equal([]);
    });
  }

  for (const [title, changed] of Object.entries(ACCEPTED)) {
    it(`goes through in one run, and so does its undoing: ${title}`, async () => {
      await expectToConverge(sampleWith(changed));
      await expectToConverge(sampleWith());
    });
  }

  it("removes what a ControllerDeployment drops while it moves to another API version", async () => {
    const named = { kind: "ControllerDeployment", metadata: { name: "legacy" } };
    const providerConfig = { ociRepository: { ref: "registry.example.test/a:1.0.0" }, values: { a: 1, b: 2 } };
    const older = { ...named, apiVersion: "core.gardener.cloud/v1beta1", type: "helm", providerConfig };
    const helm = { ociRepository: { repository: "registry.example.test/a", tag: "1.0.1" }, values: { a: 1 } };
    const newer = sampleWith({ legacy: { ...named, apiVersion: "core.gardener.cloud/v1", helm } });
    await expectToConverge(sampleWith({ legacy: older }));
    const { fields } = (await operationOn(newer).plan()).changes.find(({ ref }) => ref.name === "legacy");
    expect(fields.map(({ path }) => path)).to.include("helm.values.b");
    await expectToConverge(newer);
    const live = await garden.request("GET", "/apis/core.gardener.cloud/v1/controllerdeployments/legacy");
    expect(live.helm).to.deep.equal(helm);
  });

  it("lets two registrations swap their types", async () => {
    const pair = (first, second) => ({ a: registrationOf("a", first), b: registrationOf("b", second) });
    await expectToConverge(sampleWith({ network: undefined, ...pair("left", "right") }));
    await expectToConverge(sampleWith({ network: undefined, ...pair("right", "left") }));
  });

  it("moves a machine image from a NamespacedCloudProfile into its CloudProfile", async () => {
    await expectToConverge(sampleWith(edited("overrides", { spec: { machineImages: [image("custom")] } })));
    await expectToConverge(sampleWith(edited("profile", { spec: { machineImages: ["linux", "custom"].map(image) } })));
  });
});
