import { expect } from "chai";
import { judgeSeed } from "../../../src/components/gardenlet/diagnosis/seeds.ts";
import { checkExternalEtcd } from "../../../src/components/gardener/control-plane/diagnosis/external-etcd.ts";
import { gardenRoute } from "../../../src/components/gardener/control-plane/diagnosis/route.ts";
import { encodeData } from "../../../src/kube/secret-data.ts";
import { causeOf } from "../../../src/operation/diagnosis/links.ts";
import { expiredIn } from "../../../src/operation/diagnosis/expiry.ts";
import { encodeRuns, HISTORY, runsIn } from "../../../src/operation/history/record.ts";
import { secretsIn } from "../../../src/operation/redaction/live-objects.ts";
import { DAY_MS, issueAuthority } from "../../../src/pki/index.ts";

const secretOf = (values) => ({
  kind: "Secret",
  metadata: { name: "s", namespace: "garden" },
  data: encodeData(values),
});

describe("the record of runs", () => {
  const change = {
    cluster: "runtime",
    ref: { apiVersion: "v1", kind: "Secret", name: "x".repeat(200) },
    outcome: "created",
  };
  const run = (holder, more) => ({
    time: "2027-01-01T00:00:00Z",
    seconds: 1,
    holder: String(holder),
    operation: "reconcile",
    result: "failed",
    summary: {},
    changes: [],
    steps: [],
    pending: [],
    ...more,
  });
  const read = (text) => runsIn({ metadata: { annotations: { [HISTORY]: text } } });
  const stored = (more) => encodeRuns(Array.from({ length: 30 }, (_, index) => run(index, more)));

  it("keeps the newest 20, and the lists of objects of the newest that fit", () => {
    const text = stored({ changes: Array(40).fill(change) });
    expect(Buffer.byteLength(text)).to.be.at.most(32 * 1024);
    expect(read(text).map(({ changes }) => changes.length)).to.deep.equal([40, 40, ...Array(18).fill(0)]);
  });

  it("drops the oldest runs where their texts alone are too long", () =>
    expect(read(stored({ error: "ü".repeat(5000) })).map(({ holder }) => holder)).to.deep.equal(["0", "1", "2"]));

  it("passes over what is damaged", () => {
    for (const text of ["[{", "{}", "null", "[null, 1, {}]"]) expect(read(text)).to.deep.equal([]);
    expect(read(JSON.stringify([run(1, { changes: [null] }), run(2)]))).to.deep.equal([run(2)]);
  });
});

describe("a diagnosis", () => {
  const now = new Date("2027-01-01T00:00:00Z");

  it("takes a broken link for the cause before an earlier one that still serves", () => {
    const links = ["unknown", "degraded", "broken", "broken"].map((state, name) => ({ name, checks: [{ state }] }));
    expect([4, 2, 1].map((count) => causeOf(links.slice(0, count)).link)).to.deep.equal([2, 1, 0]);
  });

  it("counts a bundle of CAs as expired only once all are", async () => {
    const authority = async (days) => (await issueAuthority({ commonName: "ca", validityMs: days * DAY_MS }, now)).crt;
    const brief = await authority(1);
    const lasting = await authority(9);
    const verdicts = expiredIn(secretOf({ wide: brief + lasting, narrow: brief }), new Date(+now + 5 * DAY_MS));
    expect(verdicts.map(({ detail }) => detail).join()).to.match(/^the certificate in narrow expired at [^,]+$/);
  });

  const leaseOf = (seconds) => [
    { metadata: { name: "one" }, spec: { renewTime: new Date(now - seconds * 1000).toISOString() } },
  ];
  for (const [title, leases, conditions, state] of [
    ["a fresh Lease", leaseOf(5), { GardenletReady: "True", ExtensionsReady: "Progressing" }, "ok"],
    ["a stale Lease, whatever its conditions say", leaseOf(41), { GardenletReady: "True" }, "broken"],
    ["a condition that fails", leaseOf(5), { ExtensionsReady: "False" }, "degraded"],
    ["unreadable Leases and a ready gardenlet", undefined, { GardenletReady: "True" }, "ok"],
    ["unreadable Leases and a gardenlet that was given up", undefined, { GardenletReady: "Unknown" }, "broken"],
  ]) {
    it(`finds a Seed ${state} with ${title}`, () => {
      const status = { conditions: Object.entries(conditions).map(([type, status]) => ({ type, status })) };
      expect(judgeSeed({ kind: "Seed", metadata: { name: "one" }, status }, leases, now).state).to.equal(state);
    });
  }

  const clusterOf = (objects) => ({ get: async ({ kind }) => objects[kind], list: async () => objects.pods });

  it("blames a user's etcd only if its Service or the API server's log does", async () => {
    const containers = [{ name: "main", args: ["--etcd-servers=https://etcd.garden.svc:2379"] }];
    const Deployment = { metadata: {}, spec: { template: { spec: { containers } } } };
    const Service = {
      kind: "Service",
      metadata: { name: "etcd", namespace: "garden" },
      spec: { selector: { app: "etcd" } },
    };
    const check = (objects, line) =>
      checkExternalEtcd(clusterOf({ Deployment, ...objects }), {
        serves: false,
        verdicts: [{ detail: "", log: [line] }],
      });
    expect(await check({}, "open etcd-client.crt: no such file")).to.equal(undefined);
    expect((await check({}, "failed to connect to etcd.garden.svc:2379"))[0]).to.include({ state: "broken" });
    expect((await check({ Service, pods: [] }, ""))[0]).to.include({ subject: "Service/garden/etcd", state: "broken" });
  });

  describe("takes from the API server's kubeconfig", () => {
    const routeWith = async (user, objects) => {
      const { crt } = await issueAuthority({ commonName: "ca", validityMs: DAY_MS }, now);
      const kubeconfig = JSON.stringify({
        apiVersion: "v1",
        kind: "Config",
        "current-context": "a",
        contexts: [{ name: "a", context: { cluster: "a", user: "a" } }],
        clusters: [
          { name: "a", cluster: { server: "https://api.garden.svc", "certificate-authority-data": btoa(crt) } },
        ],
        users: [{ name: "a", user }],
      });
      return gardenRoute(clusterOf({ Secret: secretOf({ kubeconfig }), ...objects }), [
        { cluster: "garden", ref: { apiVersion: "v1" } },
      ]);
    };

    it("the pods behind its Service, for a port-forward", async () => {
      const spec = { selector: { app: "api" }, ports: [{ port: 443, targetPort: "https" }] };
      const pods = [{ spec: { containers: [{ ports: [{ name: "https", containerPort: 6443 }] }] } }];
      const { forward, token } = await routeWith(
        { token: "a-token" },
        { Service: { metadata: { namespace: "garden" }, spec }, pods },
      );
      expect({ ...forward, token }).to.include({
        podSelector: "app=api",
        port: 6443,
        serverName: "api.garden.svc",
        token: "a-token",
      });
    });

    it("no plugin and no file", async () => {
      const exec = { apiVersion: "client.authentication.k8s.io/v1beta1", command: "true" };
      for (const user of [{ exec }, { tokenFile: "token" }])
        expect(await routeWith(user).catch(String)).to.include("works only inside its pod");
    });
  });
});

describe("what is secret in a live object", () => {
  it("is every value of a Secret but its namespace, and the credentials within each", () => {
    const config = '[Global]\npassword = "two words"\ntokenFile: /a/path\n{"client-key-data":"a2V5"}';
    const secret = secretOf({ namespace: "garden", username: "someone", config });
    expect(secretsIn(secret)).to.have.members(["someone", config, "two words", "a2V5"]);
  });

  it("is in a pod a variable or a flag that looks like a credential", () => {
    const env = Object.entries({
      API_TOKEN: "short",
      OTHER: "long-enough-to-be-one",
      LEVEL: "debug",
      KEY_FILE: "/a/path",
    });
    const container = {
      args: ["--password=given", "--key=/a/path", "--v=2"],
      env: env.map(([name, value]) => ({ name, value })),
    };
    expect(secretsIn({ kind: "Pod", spec: { containers: [container] } })).to.have.members([
      "given",
      "short",
      "long-enough-to-be-one",
    ]);
  });
});
