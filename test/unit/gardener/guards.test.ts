// Against stand-in clusters that are held in memory, where no Deployment is ever ready.
import { expect } from "chai";
import { checkUpgrade } from "../../../src/components/gardener/control-plane/upgrade.ts";
import { run } from "./fields/landscape.ts";
import { apiServer, configOf, read } from "./inputs.ts";

const reconcile = async (more, landscape = { secrets: [] }, options = {}) =>
  run((await read(more, options)).settings, landscape);
const edited = (landscape, edit) => {
  const desired = landscape.desired.map((one) => ({ ...one, object: structuredClone(one.object) }));
  for (const { object } of desired) edit(object);
  return { ...landscape, desired };
};

describe("going back", () => {
  const live = (more) => ({
    asked: { apiserver: "v1.149.3" },
    running: { apiserver: "v1.149.3" },
    presets: [],
    gardenlets: [],
    ...more,
  });
  const gardenlet = (version) => ({ gardenlets: [{ seed: "a", version }] });
  for (const [title, to, allowed, more, refusal] of [
    ["a patch without the flag", "v1.149.2", false, {}, /unless you pass --allow-downgrade/],
    ["several patches", "v1.149.0", true, gardenlet("v1.149.0")],
    ["to a release candidate", "v1.149.3-rc.1", true, {}],
    ["while the API is down", "v1.149.2", true, { gardenlets: undefined }],
    ["behind a gardenlet", "v1.149.2", true, gardenlet("v1.149.3"), /No gardenlet may be newer.*a \(v1.149.3\)/],
    ["a minor", "v1.148.9", true, {}, /only within a minor version/],
    ["where an interrupted run has begun to", "v1.149.2", false, { asked: { apiserver: "v1.149.2" } }],
    ["a minor that was set by hand", "v1.148.9", true, { asked: { apiserver: "v1.148.9" } }, /only within a minor/],
  ]) {
    it(`${title} is ${refusal ? "refused" : "accepted"}`, () => {
      const check = () => checkUpgrade({ text: to, minor: Number(to.split(".")[1]) }, live(more), true, allowed);
      return refusal ? expect(check).to.throw(refusal) : expect(check).not.to.throw();
    });
  }
});

describe("the version of programs that are not ready", () => {
  const retagged = (landscape, tag, prefix = "gardener-") =>
    edited(landscape, ({ kind, metadata, spec }) => {
      if (kind === "Deployment" && metadata.name.startsWith(prefix))
        spec.template.spec.containers[0].image = `a:${tag}`;
    });

  for (const [recorded, real] of [
    ["v1.149.30", "v1.149.3"],
    ["v1.149.3", "v1.147.3"],
    ["v1.145.3", "v1.149.3"],
  ]) {
    it(`is ${real} if all images say so, although ${recorded} was recorded`, async () => {
      const { after } = await reconcile({}, undefined, { version: recorded });
      const { plan } = await reconcile({}, retagged(after, real), { version: real });
      expect([plan.version.live, plan.stages[0].state.version]).to.deep.equal([real, real]);
    });
  }

  it("stays as recorded if one image was changed by hand", async () => {
    const { after } = await reconcile({});
    const { plan } = await reconcile({}, retagged(after, "v1.149.9", "gardener-apiserver"));
    expect(plan.version.live).to.equal("v1.149.3");
  });
});

describe("what confines gardenlets", () => {
  const authorizer = (enabled) => ({ rbac: { seedAuthorizer: { enabled } } });
  const restriction = (enabled) => ({ gardenerAdmissionController: { seedRestriction: { enabled } } });
  const marked = (landscape) =>
    edited(landscape, ({ metadata }) => {
      metadata.annotations = { ...metadata.annotations, "groundwork/installation": "garden/gardener" };
    });
  const confinement = ({ desired }) => [
    ...(desired.some(({ object }) => object.metadata.name === "gardener.cloud:system:seeds") ? [] : ["authorizer"]),
    ...(JSON.stringify(desired).includes('"seed-restriction.gardener.cloud"') ? ["restriction"] : []),
  ];

  for (const [title, former, runs, expected] of [
    ["stays on after adoption", authorizer(true), [{}, {}, {}], ["authorizer", "restriction"]],
    ["stays off after adoption", {}, [{}, {}], []],
    ["keeps the restriction alone", restriction(true), [{}, {}, {}], ["restriction"]],
    ["can be turned off after adoption", authorizer(true), [{}, authorizer(false), {}], []],
    ["can lose the restriction after adoption", restriction(true), [{}, restriction(false), {}], []],
    ["follows the imports once they have spoken", authorizer(true), [authorizer(true), {}], []],
  ]) {
    it(title, async () => {
      // The objects of a first run, without its marks, stand in for a former installer's.
      let { after } = await reconcile(former);
      for (const more of runs) after = marked((await reconcile(more, after)).after);
      expect(confinement(after)).to.deep.equal(expected);
    });
  }
});

describe("an adoption whose imports lift a limit", () => {
  const limits = {
    ...apiServer({ shootAdminKubeconfigMaxExpiration: "2h", audit: { log: { path: "-" } } }),
    ...configOf("gardenerAdmissionController", {
      server: {
        resourceAdmissionConfiguration: {
          limits: [{ apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], size: "1Mi" }],
        },
      },
    }),
  };
  const lifted = async (more) => {
    const { after } = await reconcile(limits);
    const { warnings } = await reconcile(more, { ...after, state: { ...after.state, installed: undefined } });
    return warnings.filter(({ message }) => message.includes("to keep that")).map(({ path }) => path.at(-1));
  };

  it("is warned of it", async () => {
    const fields = ["log", "shootAdminKubeconfigMaxExpiration", "resourceAdmissionConfiguration"];
    expect(await lifted({})).to.include.members(fields);
    expect(await lifted(apiServer({ shootAdminKubeconfigMaxExpiration: "3h" }))).to.include.members(fields);
    expect((await lifted(limits)).filter((field) => fields.includes(field))).to.deep.equal([]);
  });
});
