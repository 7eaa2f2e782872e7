import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "chai";
import { load } from "js-yaml";
import { ageKey, openedWithAge } from "../../bed/age.ts";
import { gardenerDescriptor, gardenerImports, topologies } from "../../bed/gardener/index.ts";
import { reset, runtime, writesDuring } from "../../bed/index.ts";
import { workplace } from "../../bed/workplace.ts";
import { keysIn, liveEncryption } from "../day-two/views.ts";
import { clientOf, library } from "../library/library.ts";

const PLANTED = "planted-in-the-imports";
const imports = () => gardenerImports(topologies[0], { identity: "production", openVPNDiffieHellmanKey: PLANTED });
const SEALING = "--overlay sealing.yaml --exports exports.yaml";

describe("sealed exports", function () {
  this.bail(true);
  let key, other, here, open;
  const git = (...args) => execFileSync("git", args, { cwd: here.folder, stdio: "pipe" });
  const sealTo = (keys, more) =>
    here.write("sealing.yaml", { sealing: { recipients: keys.map(({ recipient }) => recipient) }, ...more });
  const file = () => here.read("exports.yaml");

  async function run(line, exitCode = 0) {
    const { code, stdout, stderr } = await here.run(line);
    expect(code, stderr).to.equal(exitCode);
    for (const secret of [key.secret, PLANTED, "PRIVATE KEY"]) expect(stdout + stderr).not.to.include(secret);
    return stdout + stderr;
  }

  async function refusal(line, exitCode) {
    const before = file();
    let output;
    expect(await writesDuring(async () => (output = await run(line, exitCode)))).to.deep.equal([]);
    expect(file()).to.equal(before);
    return output;
  }

  before(async () => {
    await reset();
    key = ageKey();
    other = ageKey();
    here = workplace({ imports: imports(), descriptor: gardenerDescriptor() });
    await run("reconcile --exports exports.yaml");
    open = load(file());
  });

  it("replace open exports at the same path, also in git, and the age program opens them", async () => {
    git("init");
    here.write(".gitignore", "exports.yaml\n");
    sealTo([key]);
    expect(await run(`reconcile ${SEALING}`)).to.include("exports.yaml is sealed, but git ignores it");
    git("add", "--force", "exports.yaml");

    for (const secret of [PLANTED, "PRIVATE KEY", keysIn(open)[0].secret]) expect(file()).not.to.include(secret);
    expect(load(file())).to.deep.include({ gardenerAPIServerCA: { crt: open.gardenerAPIServerCA.crt }, pending: [] });
    const opened = openedWithAge(file(), key);
    expect(opened.gardenerAPIServerCA.key).to.equal(open.gardenerAPIServerCA.key);
    expect([opened.openVPNDiffieHellmanKey, keysIn(opened)]).to.deep.equal([PLANTED, keysIn(open)]);
  });

  it("stay the same byte for byte, also with no earlier file", async () => {
    const before = file();
    rmSync(join(here.folder, "exports.yaml"));
    expect(await run(`reconcile ${SEALING}`))
      .to.include("0 created, 0 changed")
      .and.not.include("git ignores");
    expect(file()).to.equal(before);
  });

  it("are what the library saves, while its result has the keys", async () => {
    let saved;
    const { exports } = await library
      .newOperation({
        runtimeClient: clientOf(runtime),
        imports: imports(),
        overlays: [load(here.read("sealing.yaml"))],
        componentDescriptorPath: join(here.folder, "descriptor.yaml"),
        restoreFrom: load(file()),
        ageIdentity: key.text,
      })
      .reconcile({ saveExports: (given) => void (saved = given) });
    expect(saved).to.deep.equal(load(file()));
    expect(exports.gardenerAPIServerCA.key).to.equal(open.gardenerAPIServerCA.key);
  });

  it("do not end when an overlay is forgotten", async () => {
    expect(await refusal("reconcile --exports exports.yaml", 2)).to.include("would write open keys");
    expect(await refusal("reconcile --exports other.yaml", 2)).to.include("which does not ignore it");
    expect(await run("reconcile", 1)).to.match(/would no longer be sealed[^]*--confirm loss-/);
  });

  it("follow a change of recipients, which plan shows", async () => {
    sealTo([other]);
    expect(await run("plan --overlay sealing.yaml", 3))
      .to.include(`Seal the exports to ${other.recipient.slice(0, 14)}`)
      .and.include(`No longer seal the exports to ${key.recipient.slice(0, 14)}`);
    await run(`reconcile ${SEALING}`);
    expect(keysIn(openedWithAge(file(), other))).to.deep.equal(keysIn(open));
    expect(() => openedWithAge(file(), key)).to.throw("no identity matched");
  });

  it("let keys rotate, and a repeat changes nothing after that", async () => {
    sealTo([key, other], { encryptionKeyRotation: { id: "one" }, certificateRotation: { id: "one" } });
    await run(`reconcile ${SEALING}`);
    await run(`reconcile ${SEALING}`);
    const rotated = file();
    const opened = openedWithAge(rotated, key);
    expect(keysIn(opened)).to.deep.equal(keysIn(await liveEncryption()));
    expect(opened.retiredEncryptionKeys.map(({ secret }) => secret)).to.deep.equal([keysIn(open)[0].secret]);
    expect(opened.gardenerAPIServerCA.key).not.to.equal(open.gardenerAPIServerCA.key);
    await run(`reconcile ${SEALING}`);
    expect(file()).to.equal(rotated);
  });

  it("keep their copy in the cluster when the state is lost, and that copy brings the keys back", async () => {
    const before = openedWithAge(file(), key);
    sealTo([key]);
    await runtime.delete("Secret", "garden/groundwork-gardener");
    expect(await refusal("reconcile --overlay sealing.yaml", 1)).to.match(
      /groundwork-sealed-exports would be replaced.*the encryption key key\d+[^]*--confirm loss-/,
    );
    expect(await refusal("reconcile", 1)).to.include("would no longer be sealed");

    const { data } = await runtime.get("Secret", "garden/groundwork-sealed-exports");
    here.write("saved.yaml", Buffer.from(data["sealed-exports.yaml"], "base64").toString());
    await run(`reconcile ${SEALING} --restore-from saved.yaml --age-identity ${key.file}`);
    for (const name of ["retiredEncryptionKeys", "gardenerAPIServerCA"]) {
      expect(openedWithAge(file(), key)[name]).to.deep.equal(before[name]);
    }
  });

  it("are kept from a new installation, and from a hurried restore", async () => {
    await reset();
    sealTo([key]);
    const restore = `reconcile ${SEALING} --restore-from`;
    expect(await refusal(`reconcile ${SEALING}`, 1)).to.match(/another gardener installation.*--age-identity/);
    expect(await refusal(`${restore} exports.yaml`, 2)).to.include("give the private age key with --age-identity");
    expect(await refusal(`${restore} ${key.file} --age-identity exports.yaml`, 2)).to.include("swapped");
    expect(await refusal(`${restore} exports.yaml --age-identity ${key.secret}`, 2)).to.include("must name a file");
    expect(await refusal(`reconcile --overlay sealing.yaml --exports ${key.secret}`, 2)).to.include("must name a file");
    const unused = `reconcile --overlay sealing.yaml --age-identity ${key.file}`;
    expect(await refusal(unused, 1)).to.include("no exports to open with it");
  });

  it("give a new cluster its keys from the same path, with the identity from a pipe", async () => {
    const before = openedWithAge(file(), key);
    const line = `reconcile ${SEALING} --restore-from exports.yaml --age-identity pipe`;
    await Promise.all([run(line), writeFile(join(here.folder, "pipe"), key.text)]);
    const after = openedWithAge(file(), key);
    expect(keysIn(await liveEncryption())).to.deep.equal(keysIn(before));
    for (const name of ["retiredEncryptionKeys", "workloadIdentityKey", "gardenerAPIServerCA"]) {
      expect(after[name]).to.deep.equal(before[name]);
    }
  });

  it("end with a confirmation", async () => {
    const [, code] = /--confirm (\S+),/.exec(await run("plan", 3));
    await run(`reconcile --confirm ${code}`);
    expect(await runtime.get("Secret", "garden/groundwork-sealed-exports")).to.equal(undefined);
  });
});
