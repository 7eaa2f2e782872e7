import { X509Certificate } from "node:crypto";
import { expect } from "chai";
import { issueAuthority, issueLeaf } from "../../../src/pki/index.ts";
import { createCa } from "../../bed/certificates.ts";
import { eventually, groundwork, hosted, pods, reset, runtime, succeed, writesDuring } from "../../bed/index.ts";
import { backUp, earlyLeaf, isValidNow } from "../mishaps.ts";
import { NS, CONTROLLER, HOOKS, SERVING, WEBHOOK, certificates, hookBundles, input } from "./installation.ts";
import { profile, reconcile, standInWebhook, template } from "./installation.ts";

const DAY = 86_400_000;

describe("operating-system-manager's certificates", () => {
  let webhook, block;
  let profiles = 0;
  const admit = () => hosted.create(profile(`p${profiles++}`));

  before(async () => {
    await reset();
    webhook = await standInWebhook();
    block = { webhook: { url: webhook.url } };
    await reconcile(block);
  });
  after(() => webhook.stop());

  it("are accepted by the API server, whose CRDs from us fill in the defaults", async () => {
    webhook.present(await runtime.secretData(SERVING));
    await eventually(async () => (await admit()) && webhook.reviews.length > 0);
    const { spec } = await admit();
    expect([spec.provisioningUtility, spec.bootstrapConfig.files]).to.eql([
      "cloud-init",
      [{ path: "/a", permissions: 644, content: { inline: { data: "a" } } }],
    ]);
  });

  it("keeps a serving certificate with 74 days left, and renews one with 72 by rolling only the webhook", async () => {
    const age = async (daysLeft) => {
      const dnsNames = new X509Certificate((await certificates())[0]).subjectAltName.match(/(?<=DNS:)[^,]+/g);
      const spec = {
        commonName: dnsNames[0],
        dnsNames,
        ipAddresses: ["127.0.0.1"],
        usages: ["serverAuth"],
        validityMs: 365 * DAY,
      };
      const { crt, key } = await issueLeaf(spec, block.clusterCA, new Date(Date.now() - (365 - daysLeft) * DAY));
      await runtime.putSecret(SERVING, { "tls.crt": crt, "tls.key": key });
      return crt;
    };
    const spec = { commonName: "aged", validityMs: 3650 * DAY };
    block.clusterCA = await issueAuthority(spec, new Date(Date.now() - 400 * DAY));
    await reconcile(block);
    const young = await age(74);
    await reconcile(block);
    expect((await certificates())[0]).to.equal(young);

    const [controller, before] = await Promise.all([CONTROLLER, WEBHOOK].map(template));
    const old = await age(72);
    await reconcile(block);
    expect((await certificates())[0]).to.not.equal(old);
    expect(await template(CONTROLLER)).to.eql(controller);
    expect(await template(WEBHOOK)).to.not.eql(before);
  });

  it("moves to a new CA without a failed handshake, also when the roll-out stalls", async () => {
    const former = block.clusterCA;
    const formerSecret = await runtime.secretData(SERVING);
    block.clusterCA = await createCa("next");
    await pods.set("operating-system-manager-webhook", "unready");
    const writes = await writesDuring(async () => {
      const { exports, stderr } = await succeed(["reconcile", "--no-wait"], input(block));
      expect(exports.pending.join()).to.contain("Stop trusting the webhook's former CA");
      expect(stderr).to.contain("does not list this CA among its client CAs");
    });
    const switched = writes.indexOf("patch secrets/operating-system-manager-webhook-serving-cert");
    expect(writes.slice(0, switched).filter((each) => each.endsWith(HOOKS))).to.have.length(2);

    await succeed(["reconcile", "--no-wait"], input(block));
    expect(await hookBundles()).to.eql(Array(3).fill(block.clusterCA.crt + former.crt));
    for (const data of [await runtime.secretData(SERVING), formerSecret]) {
      webhook.present(data);
      await eventually(admit);
    }

    await pods.release();
    expect((await reconcile(block)).exports).to.deep.include({ pending: [], webhookCABundle: block.clusterCA.crt });
    expect(await hookBundles()).to.eql(Array(3).fill(block.clusterCA.crt));
    const { publicKey } = new X509Certificate(block.clusterCA.crt);
    expect((await certificates()).map((crt) => new X509Certificate(crt).verify(publicKey))).to.eql([true, true, true]);
    await eventually(() =>
      admit().then(
        () => false,
        ({ message }) => message.includes("unknown authority"),
      ),
    );
  });

  it("trusts the CA of the old pod until that is gone, although the state is older or lost", async () => {
    const state = `${NS}/groundwork-operating-system-manager`;
    const putBack = await backUp(state);
    const served = (block.clusterCA = await createCa("served"));
    await reconcile(block);
    block.clusterCA = await createCa("wanted");
    await pods.set("operating-system-manager-webhook", "unready");
    for (const mishap of [putBack, () => runtime.delete("Secret", state)]) {
      await mishap();
      await succeed(["reconcile", "--no-wait"], input(block));
      for (const bundle of await hookBundles()) expect(bundle).to.include(served.crt).and.include(block.clusterCA.crt);
    }
    await pods.release();
    await reconcile(block);
    expect(await hookBundles()).to.eql(Array(3).fill(block.clusterCA.crt));
  });

  it("replaces a certificate from a machine whose clock runs ahead", async () => {
    const { crt, key } = await earlyLeaf((await certificates())[0], block.clusterCA);
    await runtime.putSecret(SERVING, { "tls.crt": crt, "tls.key": key });
    expect((await reconcile(block)).stderr).to.include("serving certificate, because it is not valid before");
    expect((await certificates()).map(isValidNow)).to.eql([true, true, true]);
  });

  it("covers the old host until the hooks have moved to a new one", async () => {
    const names = async () => new X509Certificate((await certificates())[0]).subjectAltName;
    block.webhook = { url: webhook.url.replace("127.0.0.1", "localhost") };
    await pods.set("operating-system-manager-webhook", "unready");
    await succeed(["reconcile", "--no-wait"], input(block));
    expect(await names())
      .to.contain("127.0.0.1")
      .and.contain("DNS:localhost");
    await pods.release();
    await reconcile(block);
    expect(await names())
      .to.contain("DNS:localhost")
      .and.not.contain("127.0.0.1");
  });

  it("replaces all three once for each rotation id", async () => {
    const before = await certificates();
    const rotation = { certificateRotation: { id: "1" } };
    await reconcile(block, rotation);
    expect((await certificates()).filter((crt) => before.includes(crt))).to.eql([]);
    expect(await writesDuring(() => reconcile(block, rotation))).to.eql([]);
  });

  it("refuses a missing CA and a missing CIDR before any write", async () => {
    const writes = await writesDuring(async () => {
      const faulty = [{ clusterCA: undefined }, { network: {} }];
      const [ca, cidr] = await Promise.all(faulty.map((each) => groundwork("reconcile", input(each))));
      expect([ca.code, cidr.code]).to.eql([2, 2]);
      expect(ca.stderr).to.contain("clusterCA.secretRef: Secret/cluster-abc/ca does not exist");
      expect(cidr.stderr).to.contain("network.serviceCIDRs: needs a range");
    });
    expect(writes).to.eql([]);
  });
});
