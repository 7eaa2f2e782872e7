import { expect } from "chai";
import { store, topologies } from "../../bed/gardener/index.ts";
import { runner } from "../../bed/gardener/installation.ts";
import { eventually, garden, reset, runtime, writesDuring } from "../../bed/index.ts";
import { expectRefusal } from "./views.ts";

const { succeed, attempt } = runner(topologies[1]);
const QUICK = ["reconcile", "--no-wait"];
const INTERNAL = "internal-domain-in-test";
const SHOOTS = "default-domain-shoots-test";
const working = { ID: "the-dns-id", KEY: "the-dns-key" };
const domain = (name, credentials = { stringCredentials: working }) => ({
  domain: name,
  provider: "test",
  ...credentials,
});
const receiver = { authType: "basic", url: "https://alerts.test", username: "alerts", password: "the-alert-password" };
const variable = (value) => ({ deploymentConfiguration: { env: [{ name: "TOKEN", value }] } });
const landscape = {
  internalDomain: domain("in.test"),
  defaultDomains: [domain("shoots.test")],
  alerting: [receiver],
  globalMonitoring: { username: "admin", password: "the-monitoring-password" },
  gardenerScheduler: variable("the-scheduler-token"),
};
const shoots = (credentials) => ({ ...landscape, defaultDomains: [domain("shoots.test", credentials)] });
const dataOf = (name) => garden.secretData(`garden/${name}`);

describe("the Secrets of a landscape", () => {
  before(async () => {
    await reset();
    await runtime.putSecret("default/dns", { ...working, KEY: "" });
    await succeed("reconcile", landscape);
  });

  // prettier-ignore
  for (const [title, imports, message] of [
    ["a null", shoots({ stringCredentials: { ...working, KEY: null } }), /defaultDomains\[0\].stringCredentials.KEY: has no value, so .*shoots-test would be lost/],
    ["an empty text", shoots({ stringCredentials: { ...working, KEY: "" } }), /KEY: is empty, so the value of KEY in/],
    ["a placeholder in base64", shoots({ credentials: { KEY: btoa("${DNS_KEY}") } }), /credentials.KEY: holds a placeholder.*would be lost/],
    ["a map that is left null", shoots({ credentials: { ID: btoa("a") }, stringCredentials: null }), /stringCredentials: has no value, so the value of KEY/],
    ["a referenced Secret", shoots({ secretRef: { namespace: "default", name: "dns" } }), /defaultDomains\[0\]: .*Secret\/default\/dns, key KEY: is empty, so/],
    ["an alerting password", { ...landscape, alerting: [{ ...receiver, password: "{{ .password }}" }] }, /alerting\[0\].password: .*alerting-0 would be lost/],
    ["a monitoring password", { ...landscape, globalMonitoring: { username: "admin", password: " " } }, /password: is blank.*global-monitoring would be lost/],
    ["a variable", { ...landscape, gardenerScheduler: variable("$SCHEDULER_TOKEN") }, /env\[0\].value: .*TOKEN in .*gardener-scheduler would be lost/],
  ]) {
    it(`are not spoilt by ${title}`, async () => {
      const stderr = await expectRefusal(() => attempt("reconcile", imports), message);
      expect(stderr).not.to.match(/the-\w+-(key|password|token)/);
    });
  }

  it("lose a key that is left out, although another domain has a null of that name", async () => {
    const other = domain("other.test", { stringCredentials: { KEY: null, NEW: "${NEW}" } });
    const defaultDomains = [domain("shoots.test", { stringCredentials: { ID: working.ID } }), other];
    const { stderr } = await succeed(QUICK, { ...landscape, defaultDomains });
    expect(stderr).to.include("defaultDomains[1].stringCredentials.KEY: has no value");
    expect(await dataOf(SHOOTS)).to.deep.equal({ ID: working.ID });
  });

  describe("that a Seed or a Shoot needs", () => {
    const dropped = { ...landscape, internalDomain: domain("new.test"), defaultDomains: [] };
    const named = (name) => ({ credentialsRef: { apiVersion: "v1", kind: "Secret", namespace: "garden", name } });
    const seed = (dns) => ({
      apiVersion: "core.gardener.cloud/v1beta1",
      kind: "Seed",
      metadata: { name: "eu-1" },
      spec: { dns },
    });
    const names = async (labelSelector = "app=gardener") =>
      (await garden.list("Secret", { namespace: "garden", labelSelector }))
        .map(({ metadata }) => metadata.name)
        .filter((name) => name.includes("-domain-"));

    it("stay when the imports drop them, and the others go", async () => {
      await store.put(seed({ internal: named(INTERNAL), defaults: [named(SHOOTS)] }));
      const { stderr } = await succeed("reconcile", dropped);
      expect(stderr).to.include(`${SHOOTS} is no longer in the imports, and stays because these Seeds name it: eu-1`);
      expect(await names()).to.have.members([SHOOTS, INTERNAL, "internal-domain-new-test"]);
      expect(await names("gardener.cloud/role=internal-domain")).to.deep.equal(["internal-domain-new-test"]);
      expect([await dataOf(INTERNAL), await dataOf(SHOOTS)]).to.deep.equal([working, { ID: working.ID }]);
      expect(await writesDuring(() => succeed("reconcile", dropped))).to.deep.equal([]);
    });

    it("stay while Seeds cannot be listed", async () => {
      await store.put(seed({}));
      await garden.patch("APIService", "v1beta1.core.gardener.cloud", { spec: { service: { name: "nowhere" } } });
      const available = async () =>
        (await garden.get("APIService", "v1beta1.core.gardener.cloud")).status.conditions[0].status === "True";
      await eventually(async () => !(await available()));
      const { stderr } = await succeed("reconcile", dropped);
      expect(stderr).to.include("stays because the Gardener API cannot say whether a Seed names it");
      expect(await names()).to.include.members([SHOOTS, INTERNAL]);
    });

    const shoot = (name) => ({
      apiVersion: "core.gardener.cloud/v1beta1",
      kind: "Shoot",
      metadata: { namespace: "garden-dev", name: "one" },
      spec: { seedName: "eu-1", dns: { domain: name } },
    });

    it("stay while a Shoot has the domain, although no Seed names them", async () => {
      await store.put(shoot("one.dev.shoots.test"));
      const { stderr } = await succeed("reconcile", dropped);
      expect(stderr).to.include("stays because Shoots use its domain, such as Shoot/garden-dev/one");
      expect(await names("gardener.cloud/role=default-domain")).to.deep.equal([SHOOTS]);
      expect(await dataOf(SHOOTS)).to.deep.equal({ ID: working.ID });
      expect(await writesDuring(() => succeed("reconcile", dropped))).to.deep.equal([]);
    });

    it("would go if a longer domain or the Seed's own credentials served that Shoot", async () => {
      const goes = async (imports) => (await attempt("plan", imports)).stdout.includes(`Secret/garden/${SHOOTS}`);
      expect(await goes(dropped)).to.equal(false);
      expect(await goes({ ...dropped, defaultDomains: [domain("dev.shoots.test")] })).to.equal(true);
      await store.put(seed({ defaults: [{ domain: "shoots.test", ...named("theirs") }] }));
      expect(await goes(dropped)).to.equal(true);
    });

    it("go once no Seed names them and no Shoot has the domain", async () => {
      await store.put([seed({}), shoot("one.dev.other-shoots.test")]);
      await succeed("reconcile", dropped);
      expect(await names()).to.deep.equal(["internal-domain-new-test"]);
    });
  });
});
