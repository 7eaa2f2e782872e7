import { expect } from "chai";
import { toYaml } from "../../../../src/imports/document/yaml.ts";
import { apiServer, read } from "../inputs.ts";

const secretOf = (bytes) => Buffer.alloc(bytes, "Kq7").toString("base64");
const aescbc = { aescbc: { keys: [{ name: "key1", secret: secretOf(32) }] } };
const shootStates = "shootstates.core.gardener.cloud";
const entry = (resources = [shootStates], providers = [aescbc, { identity: {} }]) => ({ resources, providers });
const configuration = (...resources) => ({
  apiVersion: "apiserver.config.k8s.io/v1",
  kind: "EncryptionConfiguration",
  resources,
});
const providing = (provider) => configuration(entry(undefined, [provider]));

const refused = [
  ["no entry", configuration(), "encryption.resources: "],
  ["another kind", { ...configuration(entry()), kind: "Policy" }, "encryption.kind: "],
  ["no provider", configuration(entry(undefined, [])), "resources[0].providers: "],
  ["two providers in one", providing({ ...aescbc, identity: {} }), "exactly one"],
  ["a misspelt provider", providing({ aescbd: aescbc.aescbc }), "did you mean aescbc?"],
  ["KMS", providing({ kms: { name: "vault" } }), "no KMS plugin"],
  ["no key", providing({ aesgcm: { keys: [] } }), "aesgcm.keys: "],
  ["a key without a name", providing({ aescbc: { keys: [{ secret: secretOf(32) }] } }), "keys[0].name: "],
  ["a key of 20 bytes", providing({ aescbc: { keys: [{ name: "a", secret: secretOf(20) }] } }), "16 or 24 or 32 bytes"],
  ["a short secretbox key", providing({ secretbox: { keys: [{ name: "a", secret: secretOf(16) }] } }), "of 32 bytes"],
  ["capital letters", configuration(entry(["ShootStates.core.gardener.cloud"])), "lower case"],
  ["a bare star", configuration(entry(["*"])), "*.*"],
  ["a resource twice", configuration(entry([shootStates, shootStates])), "twice"],
  ["an overlap", configuration(entry([shootStates, "*.core.gardener.cloud"])), "wildcard"],
  ["a resource behind a wildcard", configuration(entry(["*.*"]), entry()), "hidden by a wildcard"],
];

for (const [form, spell] of Object.entries({ "an object": (value) => value, text: toYaml })) {
  describe(`an encryption configuration, imported as ${form},`, () => {
    const load = (value) => read(apiServer({ encryption: spell(value) }));

    it("keeps its entries, providers and keys in order", async () => {
      const given = configuration(entry(["secrets", shootStates]), entry(["*.*"], [{ identity: {} }, aescbc]));
      expect((await load(given)).settings.encryption).to.deep.equal(given);
    });

    for (const [what, value, text] of refused) {
      it(`is refused for ${what}, without showing a key`, async () => {
        const report = (await load(value)).errors.join("\n");
        expect(report).to.include(text).and.not.include(secretOf(15));
      });
    }
  });
}

it("refuses text that is no YAML without quoting it", async () => {
  const { errors } = await read(apiServer({ encryption: `resources: [${secretOf(32)}` }));
  expect(errors.join())
    .to.match(/encryption: is not valid YAML/)
    .and.not.include(secretOf(15));
});
