import { X509Certificate } from "node:crypto";
import { expect } from "chai";
import { DAY_MS, fingerprint, isSignedBy, issueLeaf, parseCertificate } from "../../../src/pki/index.ts";
import { groundwork, hosted, pods, reset, runtime, succeed, writesDuring } from "../../bed/index.ts";
import { NS, daysAgo, hostname, makeSigner, secretOf, signerSecret } from "../../unit/cluster-proxy/sample.ts";
import { backUp, earlyAuthority, earlyLeaf, editState, isValidNow } from "../mishaps.ts";
import { AGENT_SECRET, LEAVES, certificateIn, contentsOf, input, reconcile, secretData } from "./hub.ts";

const STATE = `${NS}/groundwork-cluster-proxy`;
const bare = { server: { replicas: 0 }, recordConfiguration: false };

describe("cluster-proxy's certificates", () => {
  beforeEach(reset);

  it("are reissued with 35 days left, kept with 37, and deleted without the user's signer", async () => {
    const signer = await makeSigner({ since: daysAgo(200) });
    await runtime.namespace(NS);
    await runtime.create(signerSecret(signer));
    const dnsNames = ["127.0.0.1", "localhost", `proxy-entrypoint.${NS}`, `proxy-entrypoint.${NS}.svc`];
    const spec = { commonName: "127.0.0.1", dnsNames, ipAddresses: ["127.0.0.1"], usages: ["serverAuth"] };
    const plant = async (name, daysLeft) => {
      const { crt, key } = await issueLeaf({ ...spec, validityMs: 180 * DAY_MS }, signer, daysAgo(180 - daysLeft));
      await runtime.create(
        secretOf(name, { "tls.crt": crt + signer.crt, "tls.key": key }, { type: "kubernetes.io/tls" }),
      );
      return new X509Certificate(crt).serialNumber;
    };
    const [, young] = await Promise.all([plant("proxy-server", 35), plant("agent-server", 37)]);
    await reconcile(bare);
    expect(new Date((await certificateIn("proxy-server")).validTo)).to.be.above(daysAgo(-179));
    expect((await certificateIn("agent-server")).serialNumber).to.equal(young);

    await succeed("delete", input(bare));
    expect(await contentsOf(runtime)).to.deep.equal(["Secret/cluster-proxy-signer"]);
    expect(await secretData("cluster-proxy-signer")).to.deep.equal({ "ca.crt": signer.crt, "ca.key": signer.key });
  });

  it("do not outlive a signer with 10 days left, of which the run warns", async () => {
    const signer = await makeSigner({ days: 100, since: daysAgo(90) });
    const { stderr } = await reconcile({ ...bare, signer });
    expect(stderr).to.include("past 80% of its life");
    for (const name of LEAVES) {
      expect(new Date((await certificateIn(name)).validTo)).to.deep.equal(parseCertificate(signer.crt).notAfter);
    }
  });

  it("stay trusted while a pod may use them, and keep their signer's key, when an older state is put back", async () => {
    const block = { ...bare, entrypoint: hostname, agent: { clusterName: "cluster1", replicas: 1 } };
    const rotation = { certificateRotation: { id: "1" } };
    await reconcile(block);
    const putBack = await backUp(STATE);
    const { caCertificate: inUse } = (await reconcile(block, rotation)).exports;
    const generated = await secretData("cluster-proxy-signer");

    await putBack();
    await pods.set("cluster-proxy-proxy-agent", "unready");
    const signer = await makeSigner();
    await succeed(["reconcile", "--no-wait"], input({ ...block, signer }, rotation));
    for (const data of [await secretData("proxy-server-ca"), await secretData("cluster-proxy-ca", hosted)]) {
      expect(data["ca.crt"]).to.include(inUse).and.include(signer.crt);
    }
    expect(isSignedBy((await secretData(AGENT_SECRET, hosted))["tls.crt"], inUse)).to.equal(true);

    await putBack();
    await pods.release("cluster-proxy-proxy-agent");
    expect((await reconcile(block, rotation)).exports).to.deep.include({ caCertificate: inUse, pending: [] });
    expect(await secretData("cluster-proxy-signer")).to.deep.equal(generated);
  });

  it("are replaced with their signer if that is from a machine whose clock runs ahead", async () => {
    await reconcile(bare);
    const early = await earlyAuthority();
    const signing = fingerprint(early.crt);
    await editState(STATE, (state) =>
      Object.assign(state, { generated: early, known: [signing], trusted: early.crt, signing }),
    );
    await runtime.putSecret(`${NS}/cluster-proxy-signer`, { "ca.crt": early.crt, "ca.key": early.key });
    await runtime.putSecret(`${NS}/proxy-server-ca`, { "ca.crt": early.crt });
    for (const name of LEAVES) {
      const { crt, key } = await earlyLeaf((await secretData(name))["tls.crt"], early);
      await runtime.patch("Secret", `${NS}/${name}`, {
        data: { "tls.crt": btoa(crt + early.crt), "tls.key": btoa(key) },
      });
    }

    expect((await groundwork("status", input(bare))).code).to.equal(3);
    const { exports, stderr } = await reconcile(bare);
    expect(stderr).to.include("Replace the signer, because it is not valid before");
    expect(exports.caCertificate).to.equal((await secretData("cluster-proxy-signer"))["ca.crt"]);
    for (const name of LEAVES) {
      const { "tls.crt": crt } = await secretData(name);
      expect([isValidNow(crt), isSignedBy(crt, exports.caCertificate)]).to.deep.equal([true, true]);
    }
  });

  it("change to another signer only once both sides trust it, and drop the old one last", async () => {
    const block = { server: { replicas: 1 }, entrypoint: hostname, agent: { clusterName: "cluster1", replicas: 1 } };
    const old = (await reconcile(block)).exports.caCertificate;
    const signer = await makeSigner();
    const changed = { ...block, signer };
    const sides = async () => {
      const trusts = await Promise.all([secretData("proxy-server-ca"), secretData("cluster-proxy-ca", hosted)]);
      const leaves = await Promise.all([...LEAVES.map((name) => secretData(name)), secretData(AGENT_SECRET, hosted)]);
      return {
        trusts: [...new Set(trusts.map((data) => data["ca.crt"]))],
        switched: [...new Set(leaves.map((data) => isSignedBy(data["tls.crt"], signer.crt)))],
      };
    };

    await pods.set("cluster-proxy-proxy-agent", "unready");
    const { exports } = await succeed(["reconcile", "--no-wait"], input(changed));
    expect(await sides()).to.deep.equal({ trusts: [old + signer.crt], switched: [false] });
    expect(exports.caCertificate).to.equal(old + signer.crt);
    expect(exports.pending).to.have.length(2);

    await pods.release("cluster-proxy-proxy-agent");
    let last;
    const writes = await writesDuring(async () => (last = await reconcile(changed)));
    const order = writes
      .map((each) => each.split("/")[1])
      .filter((name) => ["agent-server", "proxy-server-ca"].includes(name));
    expect(order).to.deep.equal(["agent-server", "proxy-server-ca"]);
    expect(await sides()).to.deep.equal({ trusts: [signer.crt], switched: [true] });
    expect(last.exports).to.deep.include({ caCertificate: signer.crt, pending: [] });
    expect(await secretData("cluster-proxy-signer")).to.equal(undefined);
  });
});
