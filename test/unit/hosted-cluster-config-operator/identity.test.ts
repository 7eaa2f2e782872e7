import { expect } from "chai";
import { configMap, secret } from "../../../src/manifests/objects.ts";
import { kubeconfigContents, kubeconfigText } from "../../../src/credentials/kubeconfig.ts";
import { hostedClusterConfigOperator as component } from "../../../src/components/hosted-cluster-config-operator/index.ts";
import { Findings } from "../../../src/imports/findings.ts";
import { secretText } from "../../../src/kube/secret-data.ts";
import { DAY_MS, isSignedBy, issueAuthority, issueLeaf, parseCertificates } from "../../../src/pki/index.ts";
import { NAME, NAMESPACE as namespace, controlPlane, settingsWith } from "./fixtures.ts";

const START = new Date("2030-01-01T00:00:00Z");
const day = (count) => new Date(+START + count * DAY_MS);
const authority = (commonName) => issueAuthority({ commonName, validityMs: 3650 * DAY_MS }, START);
const clientOf = (ca) =>
  issueLeaf(
    {
      commonName: "system:hosted-cluster-config",
      organizations: ["kubernetes", "system:serviceaccounts:openshift"],
      usages: ["clientAuth"],
      validityMs: 365 * DAY_MS,
    },
    ca,
    START,
  );

/** A stand-in for both clusters and the engine, so that years can pass between two runs. */
class World {
  objects = new Map();
  state;

  put(object) {
    this.objects.set(`${object.kind}/${object.metadata.name}`, object);
  }

  trust(bundle) {
    this.put(configMap({ name: "extension-apiserver-authentication" }, { "client-ca-file": bundle }));
  }

  get kubeconfig() {
    return secretText(this.objects.get("Secret/hcco-kubeconfig"), "kubeconfig");
  }

  get client() {
    return kubeconfigContents(this.kubeconfig).crt;
  }

  async run(now, pki = {}) {
    const settings = await settingsWith({ pki, scheduling: { priorityClass: "" } });
    const get = async ({ kind, name }) => this.objects.get(`${kind}/${name}`);
    const reader = { label: "cluster", get, serves: async () => true, version: async () => ({}) };
    const at = {
      runtime: reader,
      clusters: { runtime: reader, second: reader },
      state: this.state,
      inventory: [],
      findings: new Findings(),
      now,
    };
    const plan = await component.decide(settings, await component.observe(settings, at), at);
    at.findings.throwIfErrors();

    const [stage] = plan.stages;
    const live = { get: () => undefined, changes: [], preview: false };
    const desired = stage.waves.flatMap(({ objects }) => (typeof objects === "function" ? objects(live) : objects));
    const secrets = desired.filter(({ object }) => object.kind === "Secret");
    for (const { object, ownership } of secrets) {
      const found = await get({ kind: "Secret", name: object.metadata.name });
      const marked = { ...object.metadata, annotations: { "groundwork/installation": `${namespace}/${NAME}` } };
      this.put(
        ownership === "borrowed"
          ? { ...found, data: { ...found.data, ...object.data } }
          : { ...object, metadata: marked },
      );
    }
    this.state = stage.state;
    return {
      ...stage.exports(live),
      pending: stage.pending,
      keyChanges: plan.keyChanges,
      warnings: at.findings.warnings.map(({ message }) => message).join("\n"),
      written: Object.fromEntries(secrets.map(({ object, ownership }) => [object.metadata.name, ownership ?? "owned"])),
      released: stage.release.map(({ ref }) => ref.name),
    };
  }
}

describe("the identity of the hosted-cluster-config-operator", () => {
  let world, root, theirs;
  const signerSecret = ({ crt, key }) => secret({ name: "hcco-signer", namespace }, { "ca.crt": crt, "ca.key": key });
  const foundKubeconfig = (user, metadata) => {
    const kubeconfig = kubeconfigText({ name: "theirs", server: "https://their.example", ca: root.crt, user });
    return secret({ name: "hcco-kubeconfig", namespace, ...metadata }, { kubeconfig });
  };

  before(async () => ([root, theirs] = await Promise.all([authority("root"), authority("theirs")])));
  beforeEach(() => {
    world = new World();
    world.put(controlPlane());
    for (const name of ["root-ca", "kubelet-client-ca"])
      world.put(configMap({ name, namespace }, { "ca.crt": root.crt }));
  });

  it("is renewed past 80% of its life and not before, under the same signer", async () => {
    const { clientSignerCertificate } = await world.run(START);
    expect((await world.run(day(291))).keyChanges).to.be.empty;
    const later = await world.run(day(293));
    expect(later.keyChanges.join()).to.match(/^Renew the client certificate/);
    expect(later).to.include({ clientSignerCertificate });
    expect(new Date(later.certificateExpiry.client)).to.deep.equal(day(293 + 365));
  });

  it("moves to the successor of an old signer only once the API server trusts it", async () => {
    const { clientSignerCertificate: old } = await world.run(START);
    world.trust(old);
    const widened = await world.run(day(3000));
    const [successor, ...rest] = parseCertificates(widened.clientSignerCertificate).map(({ pem }) => pem);
    expect(rest).to.deep.equal([old]);
    expect(widened.pending).to.have.length(1);

    const waiting = await world.run(day(3300));
    expect(waiting.clientSignerCertificate).to.equal(widened.clientSignerCertificate);
    expect(waiting.keyChanges.join()).to.match(/^Renew the client certificate/);
    expect(isSignedBy(world.client, old)).to.be.true;

    world.trust(widened.clientSignerCertificate);
    expect(await world.run(day(3301))).to.deep.include({ clientSignerCertificate: successor, pending: [] });
    expect(isSignedBy(world.client, successor)).to.be.true;
  });

  it("keeps a working certificate while a newly imported signer is not trusted", async () => {
    const { clientSignerCertificate: ours } = await world.run(START);
    const before = world.client;
    world.trust(ours);
    expect((await world.run(day(1), { clientSigner: theirs })).pending).to.have.length(1);
    expect(world.client).to.equal(before);

    world.trust(ours + theirs.crt);
    expect((await world.run(day(2), { clientSigner: theirs })).pending).to.be.empty;
    expect(isSignedBy(world.client, theirs.crt)).to.be.true;
  });

  it("warns when the API server does not trust a first signer", async () => {
    world.trust(root.crt);
    expect((await world.run(START)).warnings).to.include("the operator cannot sign in until you add");
  });

  it("takes its own export, fed back without a key, as the current signer", async () => {
    const { clientSignerCertificate: crt } = await world.run(START);
    expect(await world.run(day(1), { clientSigner: { crt } })).to.deep.include({
      clientSignerCertificate: crt,
      keyChanges: [],
    });
  });

  it("refuses someone else's signer without a key", async () => {
    const error = await world.run(START, { clientSigner: { crt: theirs.crt } }).catch((thrown) => thrown);
    expect(error.message).to.include("pki.clientSigner: has no key");
  });

  for (const [loss, lose] of [
    ["its Secret", () => world.objects.delete("Secret/hcco-signer")],
    ["the content of its Secret", () => (world.objects.get("Secret/hcco-signer").data = {})],
    ["the state", () => (world.state = undefined)],
  ]) {
    it(`keeps a generated signer after the loss of ${loss}`, async () => {
      const { clientSignerCertificate } = await world.run(START);
      lose();
      expect(await world.run(day(1))).to.deep.include({ clientSignerCertificate, keyChanges: [] });
      expect(secretText(world.objects.get("Secret/hcco-signer"), "ca.crt")).to.equal(clientSignerCertificate);
    });
  }

  it("lets go of its Secret when someone has put their own signer into it", async () => {
    await world.run(START);
    world.objects.get("Secret/hcco-signer").data = signerSecret(theirs).data;
    const { written, released, clientSignerCertificate } = await world.run(day(1));
    expect(written).not.to.have.property("hcco-signer");
    expect(released).to.include("hcco-signer");
    expect(clientSignerCertificate).to.equal(theirs.crt);
  });

  it("renews a found kubeconfig in place when it holds the signer's key", async () => {
    const pair = await clientOf(theirs);
    const ownerReferences = [{ kind: "HostedControlPlane", name: "demo" }];
    world.put(signerSecret(theirs));
    world.put(foundKubeconfig(pair, { ownerReferences }));
    world.put(
      secret({ name: "hcco-client", namespace, ownerReferences }, { "tls.crt": pair.crt, "tls.key": pair.key }),
    );
    const before = world.kubeconfig;
    expect((await world.run(day(1))).written).to.deep.equal({
      "hcco-client": "borrowed",
      "hcco-kubeconfig": "borrowed",
    });
    expect(world.kubeconfig).to.equal(before);

    await world.run(day(400));
    expect(world.client).not.to.equal(pair.crt);
    expect(world.kubeconfig).to.include("https://their.example");
    expect(secretText(world.objects.get("Secret/hcco-client"), "tls.crt")).to.equal(world.client);
  });

  for (const [whose, signed, metadata] of [
    ["whose signer it lacks", false, {}],
    ["that cert-manager manages", true, { annotations: { "cert-manager.io/certificate-name": "hcco" } }],
  ]) {
    it(`leaves a kubeconfig ${whose} alone, warns when it is old and refuses it once expired`, async () => {
      if (signed) world.put(signerSecret(theirs));
      world.put(foundKubeconfig(await clientOf(theirs), metadata));
      const { written, warnings } = await world.run(day(300));
      expect(written).to.be.empty;
      expect(warnings).to.include("past 80% of its life");
      expect((await world.run(day(400)).catch((thrown) => thrown)).message).to.match(/hcco-kubeconfig.*expired/);
    });
  }

  it("uses a found kubeconfig with a token as it is", async () => {
    world.put(foundKubeconfig({ token: "theirs" }));
    expect(await world.run(START)).to.deep.include({ written: {}, certificateExpiry: {} });
  });

  it("makes the kubeconfig from a found client certificate, and no signer", async () => {
    const { crt, key } = await clientOf(theirs);
    world.put(secret({ name: "hcco-client", namespace }, { "tls.crt": crt, "tls.key": key }));
    expect((await world.run(START)).written).to.deep.equal({ "hcco-kubeconfig": "owned" });
    expect(world.client).to.equal(crt);
  });
});
