import { expect } from "chai";
import { base, read } from "../landscape/input.ts";
import { readFiles } from "./sources.ts";

// Written by hand in the layouts of SOPS. They decrypt to nothing.
const VALUE = "ENC[AES256_GCM,data:c2VjcmV0,iv:aXZpdml2,tag:dGFndGFn,type:str]";
const SOPS = {
  YAML: `key: ${VALUE}\nsops:\n    mac: ${VALUE}\n    version: 3.10.2\n`,
  "YAML with no encrypted field": `key: open\nsops:\n    mac: ${VALUE}\n`,
  JSON: JSON.stringify({ key: VALUE, sops: { mac: VALUE } }, null, "\t"),
  dotenv: `#${VALUE}\nKEY=${VALUE}\nsops_mac=${VALUE}\n`,
  INI: `[default]\nkey = ${VALUE}\n\n[sops]\nmac = ${VALUE}\n`,
  binary: JSON.stringify({ data: VALUE, sops: { mac: VALUE } }),
  "one value": VALUE,
};
const withCredentials = (stringCredentials: object) => ({
  ...base,
  internalDomain: { ...base.internalDomain, stringCredentials },
});

describe("what has not been decrypted is refused", () => {
  for (const [format, text] of Object.entries(SOPS)) {
    it(`from SOPS, as ${format}, wherever it is read`, async () => {
      for (const [imports, overlays] of [
        [withCredentials({ key: { fromFile: "file" } })],
        [withCredentials({ key: { fromEnv: "TEXT" } })],
        [withCredentials({ fromFile: "file" })],
        [{ ...base, gardenContents: { objects: [{ fromFile: "file" }] } }],
        [base, ["file"]],
        [text],
      ]) {
        const files = { "imports.yaml": imports, file: text };
        const { errors } = await readFiles(files, { overlays, variables: { TEXT: text } });
        expect(errors).to.have.length(1);
        expect(errors[0]).to.include("is still encrypted with SOPS; decrypt it first").and.not.include("ENC[");
      }
    });
  }

  it("from SOPS, through the library", async () =>
    expect((await read(withCredentials({ key: SOPS.binary }))).errors).to.deep.equal([
      "internalDomain.stringCredentials.key: is still encrypted with SOPS; decrypt it first",
    ]));

  for (const [tool, content] of [
    ["age", "-----BEGIN AGE ENCRYPTED FILE-----\nYWdl\n-----END AGE ENCRYPTED FILE-----\n"],
    ["age", Buffer.from("age-encryption.org/v1\n-> X25519 a\n\xff\xfe", "latin1")],
    ["PGP", "-----BEGIN PGP MESSAGE-----\n\nYWdl\n-----END PGP MESSAGE-----\n"],
    ["Ansible Vault", "$ANSIBLE_VAULT;1.1;AES256\n6162\n"],
    ["git-crypt", "\0GITCRYPT\0abcdef"],
  ]) {
    it(`from ${tool}${typeof content === "string" ? "" : ", in its binary form"}`, async () => {
      const { errors } = await readFiles({
        "imports.yaml": withCredentials({ key: { fromFile: "file" } }),
        file: content,
      });
      expect(errors).to.deep.equal([
        `imports.yaml:1: internalDomain.stringCredentials.key: file is still encrypted with ${tool}; decrypt it first`,
      ]);
    });
  }

  it("but not a comment that shows such a value", async () =>
    expect((await readFiles({ "imports.yaml": `# key: ${VALUE}\n${JSON.stringify(base)}` })).errors).to.deep.equal([]));
});
