import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { fingerprint, isSignedBy } from "../../../src/pki/index.ts";
import { eventually, groundwork, hosted, runtime, succeed, temporaryFolder } from "../../bed/index.ts";
import { backUp, earlyAuthority, earlyLeaf, editState, isValidNow } from "../mishaps.ts";
import { NAME, NAMESPACE, input, setScene } from "./scene.ts";

const [STATE, SIGNER, CLIENT] = [`groundwork-${NAME}`, "hcco-signer", "hcco-client"].map(
  (name) => `${NAMESPACE}/${name}`,
);
const reconcile = () => succeed(["reconcile", "--no-wait"], input());
const client = async () => (await runtime.secretData(CLIENT))["tls.crt"];

async function trust(signer) {
  const bundle = join(temporaryFolder(), "client-ca.crt");
  writeFileSync(bundle, hosted.clientCa.crt + signer);
  await hosted.restartApiServer([`--client-ca-file=${bundle}`]);
  await eventually(async () => {
    const { data } = await hosted.get("ConfigMap", "kube-system/extension-apiserver-authentication");
    return data["client-ca-file"].includes(signer.trim());
  });
}

describe("the hosted-cluster-config-operator's signer", () => {
  let first, putBackState, putBackSigner;
  before(async () => {
    await setScene();
    first = (await reconcile()).exports.clientSignerCertificate;
    [putBackState, putBackSigner] = await Promise.all([STATE, SIGNER].map(backUp));
  });

  it("is replaced if it is from a machine whose clock runs ahead", async () => {
    const early = await earlyAuthority();
    const { crt, key } = await earlyLeaf(await client(), early);
    await editState(STATE, (state) => (state.generated = { signer: early, fingerprints: [fingerprint(early.crt)] }));
    await runtime.putSecret(SIGNER, { "ca.crt": early.crt, "ca.key": early.key });
    await runtime.putSecret(CLIENT, { "tls.crt": crt, "tls.key": key });

    expect((await groundwork("status", input())).code).to.equal(3);
    const { exports, stderr } = await reconcile();
    expect(stderr).to.include("Replace the client signer, because it is not valid before");
    expect([exports.clientSignerCertificate, await client()].map(isValidNow)).to.deep.equal([true, true]);
    expect(isSignedBy(await client(), exports.clientSignerCertificate)).to.equal(true);
  });

  it("keeps its key, and stays in the export while the pod signs in with it, when a backup is put back", async () => {
    const inUse = await runtime.secretData(SIGNER);
    const certificate = await client();
    await trust(inUse["ca.crt"]);
    await putBackState();
    expect((await reconcile()).exports.clientSignerCertificate).to.equal(inUse["ca.crt"]);
    expect(await runtime.secretData(SIGNER)).to.deep.equal(inUse);

    await Promise.all([putBackState(), putBackSigner()]);
    const { exports } = await reconcile();
    expect(exports.clientSignerCertificate).to.equal(first + inUse["ca.crt"]);
    expect(exports.pending.join()).to.include("add the exported clientSignerCertificate");
    expect(await client()).to.equal(certificate);
  });
});
