import { expect } from "chai";
import { isSignedBy, parseCertificate } from "../../../src/pki/index.ts";
import { daysAgo, desiredIn, failureOf, makeSigner, observationAfter, observationOf, planOf } from "./sample.ts";
import { secretOf, settingsOf, signerSecret, textIn } from "./sample.ts";

const SIGNER = "Secret/cluster-proxy-signer";
const rotation = (id) => ({ certificateRotation: { id } });
const leafIn = async (stage) => textIn((await desiredIn(stage))["Secret/proxy-server"], "tls.crt");

describe("cluster-proxy's signer", () => {
  let settings, installed, mine;
  before(async () => {
    settings = await settingsOf({});
    [installed] = (await planOf(settings)).stages;
    mine = await makeSigner();
  });

  it("is in the state of the first stage, which is stored before any object", async () => {
    expect(isSignedBy(await leafIn(installed), installed.state.generated.crt)).to.equal(true);
    expect(textIn((await desiredIn(installed))[SIGNER], "ca.key")).to.equal(installed.state.generated.key);
  });

  for (const [damage, change] of [
    ["deleted", { without: "cluster-proxy-signer" }],
    ["garbled", { edits: [signerSecret({ crt: "x", key: "y" })] }],
  ]) {
    it(`is restored when its Secret was ${damage}`, async () => {
      const { stages, keyChanges } = await planOf(settings, await observationAfter(installed, change));
      expect(keyChanges).to.be.empty;
      expect(textIn((await desiredIn(stages[0]))[SIGNER], "ca.key")).to.equal(installed.state.generated.key);
    });
  }

  it("becomes the user's, and loses its owner, when they put their own into the Secret", async () => {
    const edits = [signerSecret(mine, { ownerReferences: [{ kind: "ManagedProxyConfiguration", name: "x" }] })];
    const { stages } = await planOf(settings, await observationAfter(installed, { edits }));
    const { ownership, object } = (await desiredIn(stages[0]))[SIGNER];
    expect([ownership, object.data, object.metadata.ownerReferences]).to.deep.equal(["borrowed", undefined, []]);
    expect(stages.map(({ state }) => state.generated)).to.deep.equal([undefined, undefined, undefined]);
    expect(stages[2].state.trusted).to.equal(mine.crt);
  });

  it("is rotated past 80% of its life, and replaced at once when expired", async () => {
    const after = async (days) => planOf(settings, await observationAfter(installed, { now: daysAgo(-days) }));
    const plans = await Promise.all([2900, 2930, 3651].map(after));
    expect(plans.map(({ stages }) => stages.length)).to.deep.equal([1, 3, 1]);
    expect(plans[2].stages[0].state.trusted).to.not.include(installed.state.trusted);
  });

  it("rotates once for each id, and keeps the new key while the Secret still holds the old one", async () => {
    const requested = await settingsOf({}, rotation("a"));
    const [widen] = (await planOf(requested, await observationAfter(installed))).stages;
    const killed = { ...(await observationAfter(installed)), state: widen.state };
    const { stages } = await planOf(requested, killed);
    expect(stages.map(({ state }) => state.generated)).to.deep.equal(Array(3).fill(widen.state.generated));
    expect((await planOf(requested, await observationAfter(stages[2]))).keyChanges).to.be.empty;
  });

  it("takes an empty id for none", async () => {
    const rotated = (await planOf(await settingsOf({}, rotation("a")), await observationAfter(installed))).stages[2];
    const { keyChanges, stages } = await planOf(await settingsOf({}, rotation("")), await observationAfter(rotated));
    expect([keyChanges, stages[0].state.rotationId]).to.deep.equal([[], "a"]);
  });

  it("finishes a rotation under way instead of starting another", async () => {
    const always = await settingsOf({}, { certificateRotation: { rotate: true } });
    const first = await planOf(always, await observationAfter(installed));
    const { stages, neverSettles } = await planOf(always, await observationAfter(first.stages[1]));
    expect(stages.map(({ state }) => state.generated)).to.deep.equal(Array(2).fill(first.stages[0].state.generated));
    expect(neverSettles).to.include("certificateRotation.rotate");
  });

  it("takes a generated signer that is fed back for the current one", async () => {
    const rotated = (await planOf(await settingsOf({}, rotation("a")), await observationAfter(installed))).stages[2];
    const fedBack = await settingsOf({ signer: installed.state.generated });
    expect((await planOf(fedBack, await observationAfter(rotated))).keyChanges).to.be.empty;
  });

  describe("in a Secret of the user's", () => {
    let supplied, edits;
    before(async () => {
      edits = [signerSecret(mine)];
      [supplied] = (await planOf(settings, observationOf(edits))).stages;
    });

    it("is neither written nor copied", async () => {
      expect(await desiredIn(supplied)).to.not.have.property(SIGNER);
      expect(JSON.stringify(supplied.state)).to.not.include("PRIVATE KEY");
    });

    it("stays on a requested rotation, which replaces the leaves even if the run dies first", async () => {
      const requested = await settingsOf({}, rotation("a"));
      const observation = await observationAfter(supplied, { edits });
      const { stages } = await planOf(requested, observation);
      expect(stages.map(({ state }) => state.trusted)).to.deep.equal([mine.crt]);
      expect(observation.findings.warnings[0].message).to.include("the signer is yours");
      const { keyChanges } = await planOf(requested, { ...observation, state: stages[0].state });
      expect(keyChanges).to.have.length(3);
    });

    it("is replaced in place with `managed`, unless cert-manager manages it", async () => {
      const managed = await settingsOf({ signer: { managed: true } }, rotation("a"));
      const { stages } = await planOf(managed, await observationAfter(supplied, { edits }));
      const written = (await desiredIn(stages[0]))[SIGNER];
      expect([written.ownership, textIn(written, "ca.key")]).to.deep.equal(["borrowed", stages[0].state.generated.key]);

      const annotated = [signerSecret(mine, { annotations: { "cert-manager.io/certificate-name": "x" } })];
      expect((await planOf(managed, await observationAfter(supplied, { edits: annotated }))).stages).to.have.length(1);
    });

    it("is not invented when the Secret has vanished or is faulty", async () => {
      expect(await failureOf(planOf(settings, await observationAfter(supplied)))).to.include("it held your signer");
      const faulty = observationOf([signerSecret({ crt: mine.crt, key: "" })]);
      expect(await failureOf(planOf(settings, faulty))).to.match(/signer\.secretName: .*key ca\.key: is missing/);
    });
  });

  it("is not invented for a proxy that something else installed", async () => {
    const hub = observationOf([secretOf("proxy-server-ca", { "ca.crt": mine.crt })]);
    expect(await failureOf(planOf(settings, hub))).to.include("shows that a proxy is installed");
  });

  it("is trusted alone, without the certificates that follow it", async () => {
    const signer = { key: mine.key, crt: mine.crt + installed.state.trusted };
    expect((await planOf(await settingsOf({ signer }))).stages[0].state.trusted).to.equal(mine.crt);
  });

  it("does not sign into a Secret that cert-manager manages", async () => {
    const leaf = secretOf("proxy-client", {}, { annotations: { "cert-manager.io/certificate-name": "x" } });
    expect(await failureOf(planOf(settings, observationOf([leaf])))).to.include("is managed by cert-manager");
  });

  it("uses RSA for every key when asked", async () => {
    const [stage] = (await planOf(await settingsOf({ signer: { keyAlgorithm: "RSA" } }))).stages;
    const types = [stage.state.trusted, await leafIn(stage)].map(
      (crt) => parseCertificate(crt).publicKey.asymmetricKeyType,
    );
    expect(types).to.deep.equal(["rsa", "rsa"]);
  }).timeout(60_000);
});
