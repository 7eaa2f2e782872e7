import { expect } from "chai";
import { build, configOf, virtual } from "../inputs.ts";

describe("the objects in the garden", () => {
  for (const [gardenMinor, kinds] of [
    [32, ["Service", "EndpointSlice", "Endpoints"]],
    [33, ["Service", "EndpointSlice", "Endpoints"]],
    [34, ["Service", "EndpointSlice"]],
  ]) {
    it(`lead a virtual garden on Kubernetes 1.${gardenMinor} to the runtime Service`, async () => {
      const { desired } = await build(virtual, { material: { gardenMinor, clusterIP: "fd00::50" } });
      const route = desired.filter(
        ({ cluster, object }) => cluster === "second" && /^(Service|Endpoint\w+)$/.test(object.kind),
      );
      const [service, slice] = route.map(({ object }) => object);
      expect(route.map(({ object }) => object.kind)).to.deep.equal(kinds);
      expect(service.spec).not.to.have.property("selector");
      expect([slice.addressType, slice.endpoints[0].addresses]).to.deep.equal(["IPv6", ["fd00::50"]]);
    });
  }

  it("are all in the runtime cluster when there is no other", async () => {
    const { desired, names } = await build();
    expect(new Set(desired.map(({ cluster }) => cluster))).to.deep.equal(new Set(["runtime"]));
    expect(new Set(names).size).to.equal(names.length);
  });

  it("leave the rules of the five aggregated roles to Kubernetes", async () => {
    const aggregated = (await build()).desired.filter(({ object }) => object.aggregationRule);
    expect(aggregated.map(({ object, leave }) => [object.rules, leave])).to.deep.equal(
      Array(5).fill([undefined, ["rules"]]),
    );
  });

  it("trade the gardenlets' blanket rights for the restriction hooks under the seed authorizer", async () => {
    for (const enabled of [false, true]) {
      const { names, hooks } = await build({ rbac: { seedAuthorizer: { enabled } } });
      expect(names.filter((name) => name.endsWith("/gardener.cloud:system:seeds"))).to.have.length(enabled ? 0 : 2);
      expect(hooks.filter(({ name }) => /^s\w+-restriction/.test(name))).to.have.length(enabled ? 2 : 0);
    }
  });

  it("never put a wildcard beside another entry in a webhook's rule", async () => {
    const limits = [{ apiGroups: ["", "*"], apiVersions: ["v1"], resources: ["*", "secrets"], count: 5 }];
    const { hooks } = await build(
      configOf("gardenerAdmissionController", { server: { resourceAdmissionConfiguration: { limits } } }),
    );
    const [rule] = hooks.find(({ name }) => name.startsWith("validate-resource-size")).rules;
    expect(rule).to.deep.include({ apiGroups: ["*"], apiVersions: ["v1"], resources: ["*"] });
  });

  const smtp = {
    toEmailAddress: "t",
    fromEmailAddress: "f",
    smarthost: "s",
    authUsername: "u",
    authIdentity: "i",
    authPassword: "p",
  };
  for (const [authType, fields, data] of [
    ["none", { url: "a" }, { url: "a" }],
    ["basic", { url: "a", username: "u", password: "p" }, { url: "a", username: "u", password: "p" }],
    ["smtp", smtp, { to: "t", from: "f", smarthost: "s", auth_username: "u", auth_identity: "i", auth_password: "p" }],
  ]) {
    it(`hold an alerting Secret of the type ${authType}`, async () => {
      const { secret } = await build({ alerting: [{ authType, ...fields }] });
      expect(secret("alerting-0")).to.deep.equal({ auth_type: authType, ...data });
    });
  }

  it("hold the monitoring Secret only when it is ours to write", async () => {
    const globalMonitoring = { username: "admin", password: "secret" };
    expect((await build()).names.join()).not.to.include("monitoring");
    expect((await build({}, { material: { globalMonitoring } })).secret("global-monitoring")).to.deep.equal(
      globalMonitoring,
    );
  });
});
