// Whose a sealed file is, judged with no private key.
import { expect } from "chai";
import { exportsOwner } from "../../../src/components/gardener/keys/exports-owner.ts";
import { copyText, sealedExports, sealKeys } from "../../../src/components/gardener/keys/seal.ts";
import { classifyText } from "../../../src/exports/former.ts";
import { replacementRefusal } from "../../../src/exports/owner.ts";
import { parseYaml, toYaml } from "../../../src/imports/document/yaml.ts";
import { generateKey } from "../../../src/pki/index.ts";
import { scenariosOf } from "../../release/frozen.ts";
import { ageKey } from "../../bed/age.ts";
import { deployedGarden, useAge } from "./fixtures.ts";

const DAMAGED = /or they are damaged/;

describe("replacing sealed exports", () => {
  let key, backupKey, exports, sealed;
  before(useAge);
  before(async () => {
    key = ageKey();
    const { secret, recipient } = ageKey();
    backupKey = { identity: secret, recipient };
    exports = parseYaml(deployedGarden().text);
    exports.virtualGardenKeys.etcd.backupKeys = [backupKey];
    sealed = toYaml(await sealedExports(exports, await sealKeys(exports, [key.recipient])));
  });

  async function refusal(text, { change = () => {}, imports = { sealing: {} }, withoutKeys = false } = {}) {
    const { state } = deployedGarden();
    state.virtualGarden.etcd.backupKeys = [backupKey];
    const stored = change(state) ?? state;
    const destination = { path: "exports.yaml", component: { name: "gardener", exportsOwner }, withoutKeys };
    const run = { settings: { imports }, stored, states: [stored], homeUid: "uid" };
    return replacementRefusal(destination, await classifyText("gardener", text), run);
  }

  it("shows no part of any secret", () => {
    const { encryption } = exports.virtualGardenKeys.kubernetes;
    const configurations = [encryption.active, exports.gardenerAPIServerEncryptionConfiguration];
    const secrets = [
      backupKey.identity,
      ...configurations.flatMap((text) => text.match(/(?<=secret: "?)[\w+/]{20,}/g)),
      ...JSON.stringify(exports).match(/(?<=PRIVATE KEY-----\\n[^\\]{64}\\n)[^\\]{20,}/g),
    ];
    expect(secrets.length).to.be.above(12);
    for (const secret of [...secrets, "PRIVATE KEY", "client-key-data"]) expect(sealed).not.to.include(secret);
  });

  it("is allowed for their own installation, in each form that the file may have", async () => {
    const copy = copyText(await sealKeys(exports, [key.recipient]));
    const reformatted = toYaml(parseYaml(sealed), { sortKeys: true });
    for (const text of [sealed, sealed.replaceAll("\n", "\r\n"), reformatted, copy, toYaml(exports)]) {
      expect(await refusal(text)).to.equal(undefined);
    }
  });

  it("is refused for each key that the run lacks, until restoreFrom has it", async () => {
    const otherKey = await generateKey();
    for (const [title, change] of [
      ["the backup key", ({ virtualGarden }) => void delete virtualGarden.etcd.backupKeys],
      ["the service-account key", ({ virtualGarden }) => void (virtualGarden.kubernetes.serviceAccount.key = otherKey)],
      ["the encryption key", (state) => void (state.virtualGarden.kubernetes.encryption = state.encryption)],
      ["the key of the etcd CA", ({ virtualGarden }) => void delete virtualGarden.chains.etcdCA.current.ca.key],
    ]) {
      expect(await refusal(sealed, { change }))
        .to.include(`does not have: ${title}`)
        .and.include("--restore-from exports.yaml and --age-identity");
      expect(await refusal(sealed, { change, imports: { sealing: {}, restoreFrom: exports } })).to.equal(undefined);
    }
  });

  it("is refused for another installation with the same identity", async () => {
    const { state } = Object.values(scenariosOf("0.1.0")).find((one) => one.exports?.gardenerIdentity && one.state);
    const change = ({ identity }) => ({ ...JSON.parse(state.object.stringData["state.json"]), identity });
    expect(await refusal(sealed, { change })).to.match(/another gardener installation. It may be the only copy/);
  });

  it("is refused for a run that would write open keys, or none", async () => {
    expect(await refusal(sealed, { imports: {} })).to.include("check that no overlay is missing");
    expect(await refusal(sealed, { withoutKeys: true })).to.include("holds exports with keys");
  });

  const edited = (change) => toYaml(change(parseYaml(sealed)));
  for (const [title, content] of [
    ["a merge conflict", () => sealed.replace(/^sealedKeys.*\n.*\n/m, "$&<<<<<<< HEAD\n=======\n>>>>>>> main\n")],
    ["a lost line of sealedKeys", () => sealed.replace(/(BEGIN AGE.*\n.*\n).*\n/, "$1")],
    ["a file that is cut off", () => sealed.slice(0, -300)],
    ["a lost sealedKeys", () => edited((all) => ({ ...all, sealedKeys: undefined }))],
    ["a lost seal", () => edited((all) => ({ ...all, seal: undefined }))],
    ["an edited list of keys", () => edited((all) => ({ ...all, seal: { ...all.seal, authorities: [] } }))],
    ["an open key beside the sealed ones", () => edited((all) => ({ ...all, serviceAccountKeyPem: "mine" }))],
    [
      "a merge that took sealedKeys from the other side",
      async () => toYaml({ ...parseYaml(sealed), sealedKeys: (await sealKeys(exports, [key.recipient])).sealedKeys }),
    ],
  ]) {
    it(`never happens after ${title}`, async () => {
      expect(await refusal(await content())).to.match(DAMAGED);
    });
  }
});
