import { createHash, X509Certificate } from "node:crypto";
import { expect } from "chai";
import { shortFingerprint } from "../../../src/credentials/encryption/keys.ts";
import { DAY_MS, fingerprint, issueAuthority, issueLeaf } from "../../../src/pki/index.ts";
import { store, topologies } from "../../bed/gardener/index.ts";
import { apiServices, expectServing, expectWebhooksAnswer, podNames, runner } from "../../bed/gardener/installation.ts";
import { withTraffic } from "../../bed/gardener/traffic.ts";
import { beyondLease, eventually, pods, recordWrites, reset, runtime, writesDuring } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { backUp, earlyAuthority, earlyLeaf, editState, isValidNow } from "../mishaps.ts";
import {
  api,
  differingIn,
  expectClustersMatch,
  expectPair,
  expectReadable,
  PAIRS,
  rotatedIn,
  serialsOf,
  shootStates,
} from "./views.ts";

const [single, virtual] = topologies;
const STATE = "garden/groundwork-gardener";

describe("a requested certificate rotation", () => {
  const { succeed, attempt } = runner(virtual);
  const imports = { certificateRotation: { id: "two" } };
  let first, second, putBackFirstState;
  before(async () => {
    await reset();
    ({ exports: first } = await succeed("reconcile", { certificateRotation: { id: "one" } }));
    await store.put(shootStates(3));
    putBackFirstState = await backUp(STATE);
  });

  it("does not happen on a first install", () => expect(rotatedIn(first)).to.deep.equal([]));

  it("stops healthy before a step that does not fit the deadline, and lists what is left", async () => {
    const { exports } = await succeed(["reconcile", "--timeout", "30s"], { certificateRotation: { id: "two" } });
    expect(exports.pending.join("\n")).to.match(
      /Switch the API server to its new CA.*--timeout[^]*Trust only the new CA/,
    );
    expect(rotatedIn(exports)).to.deep.equal([]);
    expect(serialsOf(exports.gardenerAPIServerCABundle)).to.have.length(2);
    await expectClustersMatch(virtual, exports);
  });

  it("replaces all five with no failed call, and keeps the encryption key (D1, D14)", async () => {
    const rotate = () => succeed("reconcile", { certificateRotation: { id: "two" } });
    const { result, calls, failures } = await withTraffic(virtual, rotate);
    second = result.exports;
    expect(failures).to.deep.equal([]);
    expect(calls).to.be.above(10);
    expect(differingIn(first, second)).to.deep.equal(PAIRS);
    expect(rotatedIn(second)).to.deep.equal(PAIRS);
    expect(second.pending).to.deep.equal([]);
    expect(second.gardenerAPIServerCABundle).to.equal(second.gardenerAPIServerCA.crt);
    expect(second.gardenerAPIServerEncryptionConfiguration).to.equal(first.gardenerAPIServerEncryptionConfiguration);
    await expectClustersMatch(virtual, second);
    await expectReadable(virtual, 3);
  });

  it("is neither repeated nor undone by the same id and by older exports that are fed back (D2)", async () => {
    const fedBack = {
      certificateRotation: { id: "two" },
      ...api({
        ca: first.gardenerAPIServerCA,
        tls: first.gardenerAPIServerTLSServing,
        encryption: first.gardenerAPIServerEncryptionConfiguration,
      }),
    };
    const writes = await recordWrites();
    const { exports } = await succeed("reconcile", fedBack);
    expect(beyondLease(await writes())).to.deep.equal([]);
    expect(differingIn(second, exports)).to.deep.equal([]);
    expect(rotatedIn(exports)).to.deep.equal([]);
    await expectWebhooksAnswer(virtual);
  });

  it("is not undone by an older state, and restoreFrom brings the keys of its CAs back", async () => {
    await putBackFirstState();
    const running = await podNames();
    const { exports } = await succeed("reconcile", { ...imports, restoreFrom: second });
    for (const name of PAIRS) expect(exports[name], name).to.include({ crt: second[name].crt, key: second[name].key });
    expect(await podNames()).to.deep.equal(running);
    await expectClustersMatch(virtual, exports);
  });

  it("leaves the old pods trusted under an older state until they are gone, also once their Secret has moved on", async () => {
    const expectTrusted = async (...bundles) => {
      for (const { spec } of await apiServices(virtual.cluster))
        expect(serialsOf(atob(spec.caBundle))).to.include.members(bundles.flatMap(serialsOf));
    };
    const { result, failures } = await withTraffic(virtual, async () => {
      await pods.set("gardener-apiserver", "unready");
      await putBackFirstState();
      await eventually(async () => {
        const { exports } = await succeed(["reconcile", "--no-wait"], imports);
        return exports.gardenerAPIServerCA.crt !== second.gardenerAPIServerCA.crt;
      });
      await expectTrusted(second.gardenerAPIServerCA.crt);

      await putBackFirstState();
      const { exports } = await succeed(["reconcile", "--no-wait"], imports);
      await expectTrusted(second.gardenerAPIServerCA.crt, exports.gardenerAPIServerCA.crt);
      await pods.release();
      return succeed("reconcile", imports);
    });
    expect(failures).to.deep.equal([]);
    expect([differingIn(first, result.exports), differingIn(second, result.exports)]).to.deep.equal([PAIRS, PAIRS]);
    expect(result.exports.gardenerAPIServerCABundle).to.equal(result.exports.gardenerAPIServerCA.crt);
    expect(result.exports.gardenerAPIServerCA.key).to.include("PRIVATE KEY");
    await expectClustersMatch(virtual, result.exports);
  });

  it("is mended after a machine whose clock runs ahead has switched to its CA, which is no fault of the imports", async () => {
    const ca = await earlyAuthority();
    const tls = await earlyLeaf(second.gardenerAPIServerTLSServing.crt, ca);
    let bundle;
    await editState(STATE, ({ known, installed: { certificates } }) => {
      const previous = certificates.servers.apiserver.current;
      const current = { ca: { ...ca, origin: "generated" }, tls: { ...tls, origin: "generated" } };
      certificates.servers.apiserver = { current, previous, switched: true };
      certificates.rotating = true;
      known.push(...[ca, tls].map(({ crt }) => shortFingerprint(fingerprint(crt))));
      bundle = previous.ca.crt + ca.crt;
    });
    const files = { "gardener-apiserver.crt": btoa(tls.crt), "gardener-apiserver.key": btoa(tls.key) };
    await runtime.patch("Secret", "garden/gardener-apiserver-cert", { data: files });
    for (const { metadata } of await apiServices(virtual.cluster))
      await virtual.cluster.patch("APIService", metadata.name, { spec: { caBundle: btoa(bundle) } });

    const fedBack = { ...imports, ...api({ ca, tls }) };
    const status = await attempt("status", fedBack);
    expect(status.code, status.stderr).to.equal(3);
    const { exports, stderr } = await succeed("reconcile", fedBack);
    expect(stderr).to.include("Replace the API server CA, because it is not valid before");
    expect(PAIRS.filter((name) => isValidNow(exports[name].crt))).to.deep.equal(PAIRS);
    expect(exports.gardenerAPIServerCABundle).to.equal(exports.gardenerAPIServerCA.crt);
    await expectClustersMatch(virtual, exports);
    await expectServing(virtual);
  });
});

describe("a rotation with the seed authorizer", () => {
  const { attempt, succeed } = runner(single);
  const seedsRole = () => runtime.get("ClusterRoleBinding", "gardener.cloud:system:seeds");
  const imports = (certificateRotation = {}) => ({ rbac: { seedAuthorizer: { enabled: true } }, certificateRotation });
  let first, held;

  it("takes the gardenlets' broad rights away for good (D12)", async () => {
    await reset();
    await succeed("reconcile");
    expect(await seedsRole()).not.to.equal(undefined);
    ({ exports: first } = await succeed("reconcile", imports()));
    expect(await seedsRole()).to.equal(undefined);
  });

  it("is planned without the fingerprint of a CA that the plan throws away", async () => {
    const { stdout } = await attempt("plan", imports({ rotate: true }));
    expect(stdout).to.include("certificateRotation.trustedCA to (known once applied).");
    expect(stdout).to.match(/Groundwork's own state\. It records the changes to keys and certificates/);
  });

  it("stops the admission controller's CA after the first step, and exports both", async () => {
    const running = await podNames("admission-controller");
    ({ exports: held } = await succeed("reconcile", imports({ rotate: true })));
    expect(rotatedIn(held)).to.deep.equal(PAIRS.slice(0, 3));
    expect(serialsOf(held.gardenerAdmissionControllerCABundle)).to.have.length(2);
    expect(held.gardenerAdmissionControllerCA.crt).to.equal(first.gardenerAdmissionControllerCA.crt);
    expect(await podNames("admission-controller")).to.deep.equal(running);
    await expectClustersMatch(single, held);
  });

  it("starts no second rotation while it waits", async () => {
    const writes = await recordWrites();
    const { exports } = await succeed("reconcile", imports({ rotate: true, trustedCA: "0".repeat(64) }));
    expect(beyondLease(await writes())).to.deep.equal([]);
    expect(exports.pending).to.deep.equal(held.pending);
    const plan = await attempt(["plan", "--output", "json"], imports({ rotate: true }));
    expect(JSON.parse(plan.stdout).pending).to.deep.equal(held.pending);
  });

  it("goes on once the user confirms the new CA, past its own restriction hooks (D5)", async () => {
    const [, trustedCA] = /trustedCA to (\w{64})/.exec(held.pending[0]);
    const { result, failures } = await withTraffic(single, () =>
      succeed("reconcile", imports({ rotate: true, trustedCA })),
    );
    const { raw } = new X509Certificate(result.exports.gardenerAdmissionControllerCA.crt);
    expect(createHash("sha256").update(raw).digest("hex")).to.equal(trustedCA);
    expect(rotatedIn(result.exports)).to.deep.equal(PAIRS.slice(3));
    expect(failures).to.deep.equal([]);
    await expectClustersMatch(single, result.exports);
  });
});

describe("certificates in the user's Secrets", () => {
  const { succeed } = runner(single);
  const ago = (days) => new Date(Date.now() - days * DAY_MS);
  const ref = (name) => ({ secretRef: { namespace: "pki", name } });
  const leaf = (role, ca, age) => {
    const dnsNames = [`gardener-${role}.garden.svc`, "extra.example.test"];
    return issueLeaf({ commonName: role, dnsNames, usages: ["serverAuth"], validityMs: 100 * DAY_MS }, ca, ago(age));
  };
  const imports = {
    ...api({ ca: ref("api-ca"), tls: ref("api-tls") }),
    gardenerAdmissionController: { componentConfiguration: { ca: ref("admission-ca"), tls: ref("admission-tls") } },
  };
  const certManager = { annotations: { "cert-manager.io/certificate-name": "admission" } };
  const putLeaf = (name, { crt, key }, metadata) =>
    runtime.putSecret(`pki/${name}`, { "tls.crt": crt, "tls.key": key }, metadata);
  const storedLeaf = async (name) => {
    const data = await runtime.secretData(`pki/${name}`);
    return { crt: data["tls.crt"], key: data["tls.key"] };
  };
  let ca;

  before(async () => {
    await reset();
    ca = await issueAuthority({ commonName: "theirs", validityMs: 1000 * DAY_MS }, ago(200));
    for (const name of ["api-ca", "admission-ca"])
      await runtime.putSecret(`pki/${name}`, { "ca.crt": ca.crt, "ca.key": ca.key });
    await putLeaf("api-tls", await leaf("apiserver", ca, 79));
    await putLeaf("admission-tls", await leaf("admission-controller", ca, 90), certManager);
  });

  it("stay as they are before 80% of their life, and when someone else renews them", async () => {
    const before = await Promise.all(["api-tls", "admission-tls"].map(storedLeaf));
    const { stderr } = await succeed("reconcile", imports);
    expect(stderr).to.match(/admission-tls.*past 80%.*cert-manager/);
    expect(await Promise.all(["api-tls", "admission-tls"].map(storedLeaf))).to.deep.equal(before);
  });

  it("are renewed past 80% with no failed call, and written back with their names (D11)", async () => {
    await putLeaf("api-tls", await leaf("apiserver", ca, 81));
    const { result, failures } = await withTraffic(single, () => succeed("reconcile", imports));
    const renewed = await storedLeaf("api-tls");
    expectPair(renewed, ca);
    expect(Date.parse(new X509Certificate(renewed.crt).validFrom)).to.be.above(ago(1).getTime());
    expect(new X509Certificate(renewed.crt).subjectAltName).to.include("extra.example.test");
    expect(result.exports.gardenerAPIServerTLSServing).to.deep.equal({ ...renewed, rotated: true });
    expect(failures).to.deep.equal([]);
  });

  it("are rotated only where they are managed, and the next run is quiet (D11)", async () => {
    const managed = merged(imports, { ...api({ ca: { managed: true } }), certificateRotation: { id: "now" } });
    const { exports, stderr } = await succeed("reconcile", managed);
    expect(rotatedIn(exports)).to.deep.equal(PAIRS.slice(0, 3));
    expect(stderr)
      .to.match(/admission-ca.*left alone.*managed: true/)
      .and.match(/admission-tls.*left alone.*cert-manager/);
    const { crt, key } = exports.gardenerAPIServerCA;
    expect(await runtime.secretData("pki/api-ca")).to.deep.equal({ "ca.crt": crt, "ca.key": key });
    expect(await runtime.secretData("pki/admission-ca")).to.deep.equal({ "ca.crt": ca.crt, "ca.key": ca.key });
    expectPair(await storedLeaf("api-tls"), { crt });
    await expectClustersMatch(single, exports);

    expect(await writesDuring(() => succeed("reconcile", managed))).to.deep.equal([]);
  });

  it("may move to another CA, with no failed call", async () => {
    const next = await issueAuthority({ commonName: "next", validityMs: 1000 * DAY_MS }, ago(1));
    await runtime.putSecret("pki/admission-ca", { "ca.crt": next.crt, "ca.key": next.key });
    await putLeaf("admission-tls", await leaf("admission-controller", next, 0), certManager);
    const { result, failures } = await withTraffic(single, () => succeed("reconcile", imports));
    expect(failures).to.deep.equal([]);
    expect(result.exports.gardenerAdmissionControllerCABundle).to.equal(next.crt);
    await expectClustersMatch(single, result.exports);
  });
});
