import { expect } from "chai";
import { withStoreCopy } from "../../../src/components/gardener/keys/from-store.ts";
import { copyText, sealedExports, sealKeys } from "../../../src/components/gardener/keys/seal.ts";
import { keyRemover } from "../../../src/exports/without-keys.ts";
import { parseYaml, toYaml } from "../../../src/imports/document/yaml.ts";
import { Encrypter, armor } from "age-encryption";
import { age, ageKey, openedWithAge } from "../../bed/age.ts";
import { releases, scenariosOf } from "../../release/frozen.ts";
import { minimal } from "../gardener/inputs.ts";
import { deployedGarden, load, useAge } from "./fixtures.ts";

const SSH_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGb0 operator@laptop";
const RETIRED = { provider: "aescbc", name: "older", secret: Buffer.alloc(32, 7).toString("base64") };

async function withPassphrase(text) {
  const encrypter = new Encrypter();
  encrypter.setPassphrase("correct horse");
  encrypter.setScryptWorkFactor(1);
  return armor.encode(await encrypter.encrypt(text));
}

describe("sealed input", () => {
  let key, other, open, exports, sealed;
  before(useAge);
  before(async () => {
    key = ageKey();
    other = ageKey();
    open = deployedGarden().text;
    exports = parseYaml(open);
    sealed = toYaml(await sealedExports(exports, await sealKeys(exports, [key.recipient])));
  });
  const keysIn = ({ settings, error }) => error ?? settings.imports.restoreFrom.virtualGardenKeys;

  describe("sealing.recipients", () => {
    for (const [title, recipient, message] of [
      ["a private key", () => key.secret, "is a private key"],
      ["a private key in lower case", () => key.secret.toLowerCase(), "is a private key"],
      ["a whole identity file", () => key.text, "is a private key"],
      ["an SSH key", () => SSH_KEY, "is an SSH key"],
      ["a typo", () => key.recipient.replace(/.$/, (last) => (last === "q" ? "p" : "q")), "check it for a typo"],
      ["a key that is cut short", () => key.recipient.slice(0, -3), "check it for a typo"],
      ["a placeholder", () => "age1...", "is not a valid public age key"],
      ["a path", () => "key.pub", "starts with age1"],
      ["a trailing space", () => `${key.recipient} `, "remove the space"],
      ["two keys in one entry", () => `${key.recipient}\n${other.recipient}`, "give each key its own entry"],
    ]) {
      it(`refuses ${title}, and does not quote it`, async () => {
        const { error } = await load({ imports: { sealing: { recipients: [other.recipient, recipient()] } } });
        expect(error).to.include("sealing.recipients[1]: ").and.include(message);
        expect(error.toUpperCase()).not.to.include(key.secret.slice(16));
      });
    }

    it("must be a list with an entry", async () => {
      for (const sealing of [{}, { recipients: [] }, { recipients: key.secret }, { recipients: [{ a: key.secret }] }]) {
        const { error } = await load({ imports: { sealing } });
        expect(error).to.include("sealing.recipients").and.not.include(key.secret.slice(16));
      }
    });
  });

  describe("--age-identity", () => {
    for (const [title, identity] of [
      ["as age-keygen writes it", () => key.text],
      ["with the key alone, and no line break", () => key.secret],
      ["with CRLF and a byte order mark", () => `\uFEFF${key.text.replaceAll("\n", "\r\n")}`],
      ["in UTF-16, as PowerShell writes it", () => Buffer.from(`\uFEFF${key.text}`, "utf16le")],
      ["with blanks and a comment", () => `\n  ${key.secret}  # production\n\n`],
      ["with several keys", () => other.text + key.text],
    ]) {
      it(`opens sealed exports ${title}`, async () => {
        const input = await load({ exports: sealed, identity: identity() });
        expect(keysIn(input)).to.deep.equal(exports.virtualGardenKeys);
        expect(input.secrets).to.include(key.secret);
      });
    }

    for (const [title, identity, message] of [
      ["no identity", () => undefined, /is sealed; give the private age key with --age-identity.*sealed to age1/],
      [
        "another key",
        () => other.text,
        /not sealed to the given age identity, whose public key is age1.*sealed to age1/,
      ],
      ["a public key", () => key.recipient, /given\.txt:1: the file of --age-identity holds a public key/],
      ["a key with a typo", () => key.text.replace(/.\n$/, "\n"), /given\.txt:3: .*damaged private key/],
      ["an SSH key", () => "-----BEGIN OPENSSH PRIVATE KEY-----\nb3Bl\n", /key of SSH/],
      ["an empty file", () => "# created: today\n", /holds no private key/],
      ["a file with a passphrase", () => withPassphrase(key.text), /is itself encrypted, as with a passphrase/],
      ["the exports", () => sealed, /no two files are swapped/],
    ]) {
      it(`says what is wrong with ${title}`, async () => {
        const { error } = await load({ exports: sealed, identity: await identity() });
        expect(error).to.match(message).and.not.include(key.secret.slice(16, 60)).and.not.include(other.secret);
      });
    }
  });

  describe("--restore-from", () => {
    const toKey = (flags, text) => age([...flags, "--recipient", key.recipient], text);
    for (const [title, content] of [
      ["open exports", () => open],
      ["sealed exports in JSON", () => JSON.stringify(parseYaml(sealed))],
      ["sealed exports that git has checked out with CRLF", () => sealed.replaceAll("\n", "\r\n")],
      ["what the age program has opened", () => toYaml(openedWithAge(sealed, key))],
      ["keys that the age program has sealed", () => toYaml({ sealedKeys: toKey(["--armor"], open).toString() })],
      ["a file that the age program has encrypted", () => toKey([], open)],
      ["the same in its text form", () => toKey(["--armor"], open)],
    ]) {
      it(`reads ${title}, and masks them`, async () => {
        const input = await load({ exports: content(), identity: key.text });
        expect(keysIn(input)).to.deep.equal(exports.virtualGardenKeys);
        expect(input.secrets).to.include(exports.virtualGardenKeys.chains.etcdCA.current.ca.key);
      });
    }

    for (const release of releases()) {
      it(`reads every exports file of ${release}`, async () => {
        const all = Object.values(scenariosOf(release)).filter((one) => one.component === "gardener" && one.exports);
        expect(all).not.to.be.empty;
        for (const { exports: frozen } of all) {
          const { settings, error } = await load({ exports: toYaml(frozen) });
          expect(error ?? settings.imports.restoreFrom).to.deep.equal(frozen);
        }
      });
    }

    const inArmor = (change) =>
      sealed.replace(/(BEGIN AGE.*\n(?:.*\n){20})(.*\n)/, (_, start, line) => start + change(line));
    for (const [title, content, message] of [
      ["the identity", () => key.text, /holds a private age key, and no exports; check that no two files are swapped/],
      ["the imports", () => toYaml(minimal), /holds no exports of Gardener/],
      ["an empty file", () => "", /holds no exports of Gardener/],
      ["exports without keys", async () => toYaml((await keyRemover("gardener"))(exports)), /holds no keys/],
      ["open exports that are cut off", () => open.slice(0, open.indexOf("  kubernetes:")), /is cut off/],
      ["sealed exports that are cut off", () => sealed.slice(0, -500), /is damaged/],
      ["a lost line", () => inArmor(() => ""), /is damaged/],
      [
        "a changed letter",
        () => inArmor((line) => line.replace(/\w/, (one) => (one === "A" ? "B" : "A"))),
        /is damaged/,
      ],
      ["a merge conflict", () => `<<<<<<< HEAD\n${sealed}=======\n${sealed}>>>>>>> main\n`, /:1: .*merge conflict/],
      ["a passphrase", () => withPassphrase(open), /is protected with a passphrase/],
    ]) {
      it(`refuses ${title}`, async () => {
        const { error } = await load({ exports: await content(), identity: key.text });
        expect(error).to.include("the file of --restore-from").and.match(message).and.not.include(key.secret);
      });
    }

    it("replaces the import, with a warning", async () => {
      const input = await load({ imports: { restoreFrom: { gardenerIdentity: "other" } }, exports: open });
      expect(input.settings.imports.restoreFrom).to.deep.equal(exports);
      expect(input.warnings.map(({ message }) => message)).to.include(
        "is ignored, because --restore-from is given too",
      );
    });
  });

  it("opens sealed exports under restoreFrom", async () => {
    const imports = { restoreFrom: parseYaml(sealed) };
    expect(keysIn(await load({ imports, identity: key.text }))).to.deep.equal(exports.virtualGardenKeys);
    expect((await load({ imports })).error).to.match(/^restoreFrom: is sealed; give the private age key/);
  });

  it("masks every value of earlier exports, except the records that a recovery's messages name", async () => {
    const etcd = {
      ...exports.virtualGardenKeys.etcd,
      backup: { remote: "store:bucket" },
      further: "of-a-later-release",
    };
    const given = { ...exports, virtualGardenKeys: { ...exports.virtualGardenKeys, etcd } };
    const fromFile = await load({ exports: toYaml(given), identity: key.text });
    const fromStore = await withStoreCopy(fromFile.settings, copyText(await sealKeys(given, [key.recipient])));
    for (const { secrets } of [fromFile, fromStore]) {
      expect(secrets).to.include.members([etcd.further, exports.serviceAccountKeyPem]);
      expect(secrets).not.to.include("store:bucket").and.not.include(etcd.version);
    }
  });

  describe("the store's copy", () => {
    const retiring = (...keys) => ({ ...exports, retiredEncryptionKeys: keys });
    async function retiredAfter(given, inStore, identity = key.text) {
      const { settings } = await load({ exports: given && toYaml(given), identity });
      return withStoreCopy(settings, copyText(await sealKeys(inStore, [key.recipient]))).then(
        (result) => result.settings.imports.restoreFrom.retiredEncryptionKeys,
        (error) => error.message,
      );
    }

    it("is used with an identity alone, and in place of older exports, but not of newer ones", async () => {
      expect(await retiredAfter(undefined, retiring(RETIRED))).to.deep.equal([RETIRED]);
      expect(await retiredAfter(retiring(), retiring(RETIRED))).to.deep.equal([RETIRED]);
      expect(await retiredAfter(retiring(RETIRED), retiring())).to.deep.equal([RETIRED]);
    });

    it("is refused with a wrong key, or if a key would be lost", async () => {
      expect(await retiredAfter(undefined, exports, other.text)).to.include("is not sealed to the given age identity");
      const further = { ...RETIRED, name: "further" };
      expect(await retiredAfter(retiring(further), retiring(RETIRED))).to.match(/holds .* older, .*lacks .* further/);
      const { exports: stranger } = Object.values(scenariosOf("0.1.0")).find((one) => one.exports?.gardenerIdentity);
      expect(await retiredAfter(stranger, exports)).to.include("of another installation");
    });
  });
});
