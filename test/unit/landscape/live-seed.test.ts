import { expect } from "chai";
import { observeDefaultDomains } from "../../../src/components/gardenlet/observe/default-domains.ts";
import { checkSeedUpdate } from "../../../src/components/gardenlet/observe/seed-update.ts";
import { merged } from "../../bed/merged.ts";
import { contextWith } from "./garden.ts";
import { base, entry, read, specified } from "./input.ts";

const shootOn = (seedName, domain, part = "spec") =>
  merged(
    { apiVersion: "core.gardener.cloud/v1beta1", kind: "Shoot", metadata: { namespace: "garden-dev", name: "one" } },
    { spec: { dns: { domain: `one.dev.${domain}` } } },
    { [part]: { seedName } },
  );
const listOf = (...domains) => domains.map((domain) => ({ type: "test", domain, credentialsRef: { name: "dns" } }));

async function settingsOf(spec, names = []) {
  const defaultDomains = names.map((domain) => ({ domain, provider: "test", stringCredentials: {} }));
  const { parts, errors } = await read({ ...base, defaultDomains, seeds: [entry(specified(spec))] });
  expect(errors).to.deep.equal([]);
  return parts["seed/first"];
}

describe("a change of an existing Seed", () => {
  const backup = { provider: "test", credentialsRef: { name: "a" } };
  const zones = (...names) => ({ provider: { zones: names } });
  const internal = { dns: { internal: listOf("other.test")[0] } };
  const defaults = (...domains) => ({ dns: { defaults: listOf(...domains) } });
  const used = [shootOn("first", "a.test")];
  const WHILE = "while the Seed has Shoots such as Shoot/garden-dev/one";

  // prettier-ignore
  for (const [title, before, after, shoots, expected] of [
    ["other pods", {}, { networks: { pods: "10.3.0.0/16" } }, [], "networks.pods: must stay 10.2.0.0/16"],
    ["other services", {}, { networks: { services: "10.3.0.0/16" } }, [], "networks.services: must stay 10.0.0.0/16"],
    ["dropped nodes", { networks: { nodes: "10.3.0.0/16" } }, {}, [], "networks.nodes: must stay 10.3.0.0/16"],
    ["another IP family", {}, { networks: { ipFamilies: ["IPv4", "IPv6"] } }, [], "networks.ipFamilies: must stay IPv4"],
    ["the IP family that the garden filled in", { networks: { ipFamilies: ["IPv4"] } }, {}, []],
    ["another ingress domain", {}, { ingress: { domain: "a.test" } }, [], "ingress.domain: must stay ingress.example.com"],
    ["new nodes, backups and zones", zones("a"), { backup, networks: { nodes: "10.3.0.0/16" }, ...zones("b", "a") }, used],
    ["dropped backups", { backup }, {}, [], "backup: is required"],
    ["another backup provider", { backup }, { backup: { ...backup, provider: "b" } }, [], "backup.provider: must stay test"],
    ["a new backup region", { backup }, { backup: { ...backup, region: "b" } }, [], "backup.region: must stay unset"],
    ["a dropped zone", zones("a", "b"), zones("a"), [shootOn("second", "a.test")]],
    ["a dropped zone under a Shoot", zones("a", "b"), zones("a"), used, `provider.zones: must keep b ${WHILE}`],
    ["a dropped zone under a Shoot that is leaving", zones("a"), {}, [shootOn("first", "a.test", "status")], "provider.zones: must keep a"],
    ["another internal domain", internal, {}, []],
    ["another internal domain under a Shoot", internal, {}, used, `dns.internal.domain: must stay other.test ${WHILE}`],
    ["a dropped default domain", defaults("a.test", "b.test"), defaults("a.test"), used],
    ["a dropped default domain in use", defaults("a.test", "b.test"), defaults("b.test"), used, `dns.defaults: must keep a.test ${WHILE}`],
    ["no default domain", defaults("a.test"), defaults(), [], "dns.defaults: must not be empty"],
  ]) {
    it(`to ${title} is ${expected ? "refused" : "accepted"}`, async () => {
      const seed = (await settingsOf(before)).imports.componentConfiguration.seedConfig;
      const context = contextWith(shoots, { forecast: true });
      await checkSeedUpdate(await settingsOf(after), context, { seed });
      const errors = context.reported("errors");
      expect(errors, errors.join()).to.have.length(expected ? 1 : 0);
      if (expected) expect(errors[0]).to.include(`seedConfig.spec.${expected}`);
    });
  }
});

describe("the default domains of a Seed that lists none", () => {
  function secret(domain, annotations = {}) {
    const said = { "dns.gardener.cloud/domain": domain, "dns.gardener.cloud/provider": "test", ...annotations };
    return { apiVersion: "v1", kind: "Secret", metadata: { namespace: "garden", name: domain, annotations: said } };
  }
  const ours = (domain) => secret(domain, { "groundwork/installation": "garden/gardener" });
  const first = secret("first.test", { "dns.gardener.cloud/domain-default-priority": "5" });

  // prettier-ignore
  for (const [title, imported, live, objects, expected, warning] of [
    ["are absent if there are none", [], [], [], undefined],
    ["follow the order of the imports", ["b.test", "a.test"], ["a.test", "b.test"], [ours("a.test"), ours("b.test")], ["b.test", "a.test"]],
    ["include someone else's Secrets, by priority", ["a.test"], [], [secret("b.test"), first], ["first.test", "a.test", "b.test"]],
    ["lose a dropped one that only another Seed's Shoot uses", ["b.test"], ["a.test"], [ours("a.test"), shootOn("second", "a.test")], ["b.test"]],
    ["keep a dropped one in use, as the last", ["b.test"], ["a.test"], [shootOn("first", "a.test")], ["b.test", "a.test"], "a.test, because Shoot/garden-dev/one"],
    ["gain a dropped one in use that the Seed never listed", ["b.test"], [], [ours("a.test"), shootOn("first", "a.test")], ["b.test", "a.test"], "a.test, because Shoot"],
    ["keep one if all are dropped", [], ["a.test", "b.test"], [ours("a.test")], ["a.test"], "a.test, because Gardener does not let"],
    ["are all of the garden's, outside a landscape", undefined, ["a.test"], [ours("a.test"), first], ["first.test", "a.test"]],
  ]) {
    it(title, async () => {
      const settings = { ...(await settingsOf({}, imported)), inLandscape: imported !== undefined };
      const context = contextWith(objects);
      const defaults = await observeDefaultDomains(settings, context, { seed: { spec: { dns: { defaults: listOf(...live) } } } });
      expect(defaults?.map(({ domain }) => domain)).to.deep.equal(expected);
      expect(context.reported("warnings")).to.have.length(warning ? 1 : 0);
      if (warning) expect(context.reported("warnings")[0]).to.include(`keeps the dropped default domain ${warning}`);
    });
  }

  it("are not added to a Seed's own list", async () => {
    const settings = await settingsOf({ dns: { defaults: listOf("own.test") } }, ["a.test"]);
    expect(await observeDefaultDomains(settings, contextWith([first]), {})).to.equal(undefined);
  });
});
