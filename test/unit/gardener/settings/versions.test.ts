import { expect } from "chai";
import { ROLES } from "../../../../src/components/gardener/control-plane/programs/index.ts";
import { kubernetesMinors } from "../../../../src/gardener-api/index.ts";
import { apiServer, build, configOf, read } from "../inputs.ts";

const restricted = { gardenerAdmissionController: { seedRestriction: { enabled: true } } };

for (let minor = 141; minor <= 150; minor++) {
  describe(`Gardener v1.${minor}`, () => {
    const version = `v1.${minor}.2`;
    const accepts = async (more) => (await read(more, { version })).errors.length === 0;
    let built;
    const rulesOf = (name) => JSON.stringify(built.get(`ClusterRole/gardener.cloud:system:${name}`).rules);
    before(async () => (built = await build(restricted, { version })));

    it("has the settings group and its plugins only up to v1.141", async () => {
      const mentions = built.desired.filter((one) => JSON.stringify(one).includes("settings.gardener.cloud"));
      expect(mentions).to.have.length(minor === 141 ? 5 : 0);
      const plugin = apiServer({ admission: { disableAdmissionPlugins: ["OpenIDConnectPreset"] } });
      expect(await accepts(plugin)).to.equal(minor === 141);
    });

    it("lets every user read ControllerRegistrations only from v1.148", () => {
      expect(rulesOf("read-global-resources").includes("controllerregistrations")).to.equal(minor >= 148);
    });

    it("lets the admission controller see InternalSecrets only from v1.149", () => {
      const { rules } = built.hooks.find(({ name }) => name.startsWith("shoot-restriction"));
      expect(rulesOf("admission-controller").includes('"internalsecrets","shootstates"')).to.equal(minor >= 149);
      expect(JSON.stringify(rules).includes("internalsecrets")).to.equal(minor >= 149);
    });

    it("takes the feature gates that it knows", async () => {
      const featureGates = { DisableNginxIngressInShoot: true };
      expect(await accepts(apiServer({ featureGates }))).to.equal(minor >= 142);
      expect(await accepts(configOf("gardenerControllerManager", { featureGates }))).to.equal(minor >= 142);
      expect(await accepts(apiServer({ featureGates: { LiveControlPlaneMigration: true } }))).to.equal(minor >= 148);
    });

    it("takes the gates of its own library, and no value that is locked out", async () => {
      for (const [name, value, accepted] of [
        ["WatchList", false, true],
        ["BtreeWatchCache", true, true],
        ["BtreeWatchCache", false, false],
        ["DeclarativeValidation", false, minor < 147],
        ["SeparateCacheWatchRPC", true, minor < 147],
        ["StructuredAuthorizationConfiguration", true, minor < 147],
        ["WatchFromStorageWithoutResourceVersion", true, false],
        ["ShardedListAndWatch", true, minor >= 147],
      ]) {
        expect(await accepts(apiServer({ featureGates: { [name]: value } })), `${name}=${value}`).to.equal(accepted);
      }
    });

    it("takes the group * in an audit rule only from v1.147", async () => {
      const policy = { rules: [{ level: "Metadata", resources: [{ group: "*", resources: ["secrets"] }] }] };
      const { errors } = await read(apiServer({ audit: { policy } }), { version });
      if (minor >= 147) expect(errors).to.deep.equal([]);
      else expect(errors.join()).to.include("group: can be * only in Gardener v1.147 and newer");
    });

    it("passes cacheSyncTimeout on from v1.147, and warns before", async () => {
      const more = configOf("gardenerControllerManager", { controllers: { cacheSyncTimeout: "5m" } });
      const { config, warnings } = await build(more, { version });
      expect(config("controller-manager").controllers.cacheSyncTimeout).to.equal(minor >= 147 ? "5m" : undefined);
      expect(warnings).to.have.length(minor >= 147 ? 0 : 1);
    });

    it("names its version to gardenlets, and needs a matching Kubernetes", () => {
      const { data } = built.get("ConfigMap/gardener-system-public/gardener-info");
      expect(data).to.deep.equal({ gardenerAPIServer: `version: ${version}\n` });
      expect(kubernetesMinors(built.settings.version).oldest).to.equal(minor === 141 ? 31 : 32);
    });
  });
}

describe("the version of Gardener", () => {
  for (const version of ["v1.140.9", "v1.151.0-dev", "v2.145.0", "v0.145.0"]) {
    it(`is refused as ${version}, unless the user allows it`, async () => {
      expect((await read({}, { version })).errors.join()).to.match(/^version: .*--allow-unsupported-version$/);
      const { warnings, settings } = await read({}, { version, allow: { unsupportedVersion: true } });
      expect(warnings.join()).to.include("outside the supported versions");
      expect(settings.version.text).to.equal(version);
    });
  }

  it("is asked for when the descriptor has none", async () => {
    expect((await read({}, { version: "latest" })).errors.join()).to.match(/^version: is required/);
    const { settings } = await read({ version: "1.145.1" }, { version: "latest" });
    expect(settings.version).to.deep.equal({ text: "v1.145.1", minor: 145 });
  });

  const all = (tag) => Object.fromEntries(ROLES.map((role) => [role, tag]));
  const digest = `@sha256:${"a".repeat(64)}`;
  for (const [title, version, tags, error, warning] of [
    ["another patch", "v1.149.30", {}, "version: is v1.149.30, but the image apiserver has the tag v1.149.3;"],
    ["another minor", "v1.148.0", {}, "set version to v1.149.3"],
    ["another version than the descriptor", null, all("v1.149.2"), "v1.149.3 by the component descriptor"],
    ["another version beside a digest", null, all(`1.149.2${digest}`), "has the tag 1.149.2;"],
    ["another version for the API server alone", null, { apiserver: "v1.149.4" }, "image apiserver"],
    ["another version wherever they name one", "v1.149.30", { apiserver: "latest" }, "image controller-manager"],
    ["a fix for the scheduler alone", null, { scheduler: "v1.149.4" }, undefined, "scheduler has the tag v1.149.4"],
    ["the next development version", null, all("v1.150.0-dev"), undefined, "apiserver has the tag v1.150.0-dev"],
    ["it with a suffix", null, all("v1.149.3-fips")],
    ["it without its suffix", "v1.149.3-dev", {}],
    ["it without the v", null, all("1.149.3")],
    ["a minor only", null, all("v1.148")],
    ["no version", null, all(`crash${digest}`)],
  ]) {
    it(`is ${error ? "refused" : "accepted"} when the tags name ${title}`, async () => {
      const { errors, warnings } = await read({ version }, { tags });
      expect(errors).to.have.length(error ? 1 : 0);
      expect(errors.join()).to.include(error ?? "");
      const doubts = warnings.filter((text) => text.includes("has the tag"));
      if (warning) expect(doubts.join()).to.include(warning);
      else expect(doubts).to.deep.equal([]);
    });
  }
});
