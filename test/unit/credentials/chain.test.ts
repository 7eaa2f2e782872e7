import { expect } from "chai";
import { leafAt, planChain } from "../../../src/credentials/index.ts";
import { fingerprint, isSignedBy, issueAuthority, issueLeaf } from "../../../src/pki/index.ts";
import { DAY, days } from "../pki/fixtures.ts";

const HOURS_8 = 1 / 3;
const caSpec = { commonName: "ca", validityMs: 1000 * DAY };
const spec = { commonName: "a", dnsNames: ["a.example"], usages: ["serverAuth"], validityMs: 100 * DAY };

async function chainFrom(day) {
  const ca = await issueAuthority(caSpec, days(day));
  return {
    ca: { ...ca, origin: "generated" },
    tls: { ...(await issueLeaf(spec, ca, days(day))), origin: "generated" },
  };
}
const [a, b, early] = await Promise.all([0, 0, HOURS_8].map(chainFrom));
const earlyLeaf = await issueLeaf(spec, a.ca, days(HOURS_8));
const inSecret = ({ crt, key }, more) => ({
  crt,
  key,
  source: "Secret/s",
  path: ["s"],
  secret: { keys: { crt: "c" } },
  ...more,
});
const requested = { requested: true, blocked: false };

/** Plans for an installation that has the chain `has`, with these changes to its table. */
async function plan({ has = a, authority, leaf, trust, day = 0, rotation }) {
  const { chain, report } = await planChain(
    {
      authority: { name: "CA", spec: caSpec, current: has.ca, ...authority },
      leaves: { tls: { name: "leaf", spec, current: has.tls, inUse: has.tls, ...leaf } },
      trust: { by: "peers", bundles: [has.ca?.crt], agreed: has.ca?.crt, ...trust },
    },
    { now: days(day), rotation },
  );
  const findings = report.findings.map(({ severity, message }) => `${severity}: ${message}`);
  return { ...chain, ...report, findings, phases: chain?.steps.map(({ phase }) => phase).join(" ") };
}

describe("the planner's reasons for a new key", () => {
  const adopted = { mustCover: ["a.example"] };
  const signedAnew = "Replace the leaf, because another CA signed it";
  const notYet = "not valid before 2030-01-01T07:55:00Z";
  const young = { spec: { ...spec, validityMs: 1000 * DAY }, current: undefined };
  for (const [title, change, keyChanges] of [
    ["nothing exists", { has: {} }, ["Issue the CA", "Issue the leaf"]],
    ["nothing is due", { day: 79 }, []],
    ["a leaf is old", { day: 90 }, ["Renew the leaf, because it expires on 2030-04-11T00:00:00Z"]],
    ["an adopted leaf is old", { day: 90, leaf: adopted }, ["Renew the leaf, because it is past 80% of its life"]],
    [
      "a leaf is damaged",
      { leaf: { current: { crt: "a", key: "b" } } },
      ["Replace the leaf, because it cannot be read"],
    ],
    [
      "a leaf has other names",
      { leaf: { spec: { ...spec, dnsNames: [] } } },
      ["Replace the leaf, because its names differ"],
    ],
    ["an adopted leaf has further names", { leaf: { ...adopted, spec: { ...spec, dnsNames: [] } } }, []],
    [
      "a leaf is retired",
      { rotation: { retired: [fingerprint(a.tls.crt)] } },
      ["Replace the leaf, because a rotation was requested"],
    ],
    ["a leaf is not yet valid", { leaf: { current: earlyLeaf } }, [`Renew the leaf, because it is ${notYet}`]],
    [
      "an adopted leaf is not yet valid",
      { leaf: { ...adopted, current: earlyLeaf } },
      [`Renew the leaf, because the certificate is ${notYet}`],
    ],
    ["a CA is old", { day: 900 }, ["Rotate the CA, because it is past 80% of its life", signedAnew]],
    ["a CA is old in another rotation", { day: 900, leaf: young, rotation: { blocked: true } }, ["Issue the leaf"]],
    ["a CA has expired", { day: 1001 }, ["Replace the CA, because it has expired", signedAnew]],
    ["a CA is not yet valid", { has: early }, [`Replace the CA, because it is ${notYet}`, signedAnew]],
    [
      "a CA is not yet valid in a rotation",
      { has: early, rotation: { blocked: true } },
      [`Replace the CA, because it is ${notYet}`, signedAnew],
    ],
    [
      "a rotation is requested",
      { rotation: requested },
      ["Rotate the CA, because a rotation was requested", signedAnew],
    ],
    ["an adopted CA has no key", { authority: { adopts: true, current: { crt: a.ca.crt } } }, []],
  ]) {
    it(`are ${keyChanges.length} where ${title}`, async () => {
      const planned = await plan(change);
      expect(planned).to.deep.include({ keyChanges, findings: [] });
      expect(isSignedBy(planned.leaves.tls.crt, planned.ca.crt)).to.equal(true);
    });
  }

  it("come with the dates of the live certificates, not of their successors", async () => {
    expect((await plan({ has: {} })).credentials).to.deep.equal([]);
    const { credentials } = await plan({ day: 90 });
    expect(credentials.map(({ name, notAfter }) => [name, notAfter])).to.deep.equal([
      ["CA", days(1000)],
      ["leaf", days(100)],
    ]);
  });

  it("never include a stored CA that has lost its key, which is refused", async () => {
    const { findings, phases } = await plan({ authority: { current: { crt: a.ca.crt } } });
    expect(findings.join()).to.match(/^refusal: The stored CA cannot be used/);
    expect(phases).to.equal(undefined);
  });
});

describe("a certificate in the user's Secret that is not yet valid", () => {
  const managed = { replacesGiven: "whenDue", managed: true };
  const both = (more) => ({
    has: {},
    authority: { ...managed, given: inSecret(early.ca, more) },
    leaf: { mustCover: [], given: inSecret(early.tls, more) },
  });

  it("is replaced, to be written back, if we issued it", async () => {
    const { ca, leaves, findings } = await plan(both({ issuedByUs: true }));
    expect(findings).to.deep.equal([]);
    expect([ca.replaces, leaves.tls.replaces]).to.deep.equal([early.ca.crt, early.tls.crt].map(fingerprint));
  });

  it("is bad input if we did not", async () => {
    const { findings, keyChanges } = await plan(both());
    expect(findings.filter((each) => /^error: .*not valid before/.test(each))).to.have.length(2);
    expect(keyChanges).to.deep.equal([]);
  });

  it("is not written there if it still waits in the state", async () => {
    const replaces = fingerprint(a.ca.crt);
    const current = { ...early.ca, origin: "supplied", replaces };
    const { ca } = await plan({ authority: { ...managed, given: inSecret(a.ca), current } });
    expect(ca.replaces).to.equal(replaces);
    expect([a.ca.crt, early.ca.crt]).to.not.include(ca.crt);
  });
});

describe("the planner's steps of trust", () => {
  const toB = { authority: { current: b.ca }, leaf: { current: b.tls } };
  const bothCAs = [a.ca.crt + b.ca.crt];
  const consent = (confirmed) => ({ consent: { confirmed, request: "Confirm" } });
  const whole = "widen switch narrow";
  for (const [title, change, phases] of [
    ["the CA stays", {}, "steady"],
    ["a live bundle is garbled", { trust: { bundles: ["x", a.ca.crt] } }, "steady"],
    ["the CA changes", toB, whole],
    ["trust widens in place", { ...toB, trust: { widensInPlace: true } }, "switch narrow"],
    ["the switch has begun", { has: b, trust: { bundles: bothCAs } }, "switch narrow"],
    ["only the state says that the switch has begun", { ...toB, trust: { bundles: bothCAs, agreed: b.ca.crt } }, whole],
    ["only the live bundle knows of another CA", { trust: { bundles: [b.ca.crt, a.ca.crt] } }, "switch narrow"],
    [
      "the pods use a CA that the state does not know",
      { leaf: { inUse: b.tls }, trust: { bundles: [b.ca.crt] } },
      whole,
    ],
    ["the leaf that clients get does not work yet", { has: early, trust: { by: "clients" } }, "switch narrow"],
    ["the leaf that peers get does not work yet", { has: early }, whole],
    ["peers trust an expired CA", { day: 1001 }, "steady"],
    ["clients trust an expired CA", { day: 1001, trust: { by: "clients" } }, "switch narrow"],
    ["consent is missing", { ...toB, trust: consent(fingerprint(a.ca.crt)) }, "widen"],
    ["consent is given", { ...toB, trust: consent(`SHA256:${fingerprint(b.ca.crt)}`) }, whole],
  ]) {
    it(`are "${phases}" where ${title}`, async () => {
      const planned = await plan(change);
      expect(planned.phases).to.equal(phases);
      expect(planned.pending).to.have.length(phases === "widen" ? 1 : 0);
      for (const step of planned.steps)
        expect(isSignedBy(leafAt(planned, step, "tls").crt, step.trusted)).to.equal(true);
    });
  }
});

describe("a list of CAs that the user keeps", () => {
  const names = new Map([
    [a.ca.crt, "a"],
    [b.ca.crt, "b"],
    [early.ca.crt, "early"],
  ]);
  const named = (bundle) =>
    bundle
      .split(/(?<=END CERTIFICATE-----\n)/)
      .map((crt) => names.get(crt) ?? "new")
      .join(" ");
  const list = (listed, more) => ({
    by: "user",
    listed,
    request: "List it",
    lockedOut: { path: [], message: "locked out" },
    ...more,
  });
  const successor = (ca) => ({ authority: { current: ca } });
  for (const [title, change, mustList, signer, waits] of [
    ["ours is listed", { trust: list(a.ca.crt) }, "a", "a", false],
    ["ours is old", { day: 900, trust: list(a.ca.crt) }, "new a", "a", true],
    [
      "its successor is not listed",
      { ...successor(b.ca), trust: list(a.ca.crt, { previous: a.ca }) },
      "b a",
      "a",
      true,
    ],
    ["its successor is listed", { ...successor(b.ca), trust: list(b.ca.crt, { previous: a.ca }) }, "b", "b", false],
    [
      "its successor is not yet valid",
      { ...successor(early.ca), trust: list(a.ca.crt, { previous: a.ca }) },
      "new a",
      "a",
      true,
    ],
    [
      "only the list knows the CA in use",
      { ...successor(b.ca), trust: list(early.ca.crt + a.ca.crt) },
      "b a",
      "a",
      true,
    ],
  ]) {
    it(`must hold "${mustList}" where ${title}`, async () => {
      const planned = await plan(change);
      const [step] = planned.steps;
      expect([named(step.trusted), planned.pending.length > 0, planned.findings]).to.deep.equal([mustList, waits, []]);
      expect(isSignedBy(leafAt(planned, step, "tls").crt, { a, b }[signer].ca.crt)).to.equal(true);
    });
  }

  it("brings a warning where it accepts nothing that we have", async () => {
    expect((await plan({ trust: list(b.ca.crt) })).findings).to.deep.equal(["warn: locked out"]);
  });
});
