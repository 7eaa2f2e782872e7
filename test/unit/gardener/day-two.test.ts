import { expect } from "chai";
import fc from "fast-check";
import { parseRules } from "../../../src/operation/keys/encryption.ts";
import { ciphersFor } from "../../../src/credentials/encryption/rules.ts";
import { idOf } from "../../../src/credentials/encryption/keys.ts";
import {
  checkKubernetes,
  checkRuntimeKubernetes,
  checkUpgrade,
} from "../../../src/components/gardener/control-plane/upgrade.ts";
import { claimsOf } from "../../../src/credentials/token.ts";
import { DAY_MS, isSignedBy, issueAuthority, issueLeaf } from "../../../src/pki/index.ts";
import { run } from "./fields/landscape.ts";
import { apiServer, read, virtual } from "./inputs.ts";

const start = Date.now();
const day = (days) => new Date(start + days * DAY_MS);
const RESOURCE = "shootstates.core.gardener.cloud";

async function reconcile(more, landscape = { secrets: [] }, now = day(0)) {
  const { settings, errors } = await read(more);
  expect(errors).to.deep.equal([]);
  const { plan, after } = await run(settings, landscape, now);
  return { plan, after, exports: plan.stages.map((stage) => stage.exports()) };
}

describe("Gardener's own certificates over the years", () => {
  let installed;
  before(async () => ({ after: installed } = await reconcile({})));

  for (const [days, changes, stages] of [
    [291, 0, 1],
    [293, 3, 1],
    [400, 3, 1],
    [1900, 5, 2],
  ]) {
    it(`on day ${days}, ${changes} are replaced in ${stages} stages`, async () => {
      const { plan } = await reconcile({}, installed, day(days));
      expect([plan.keyChanges.length, plan.stages.length]).to.deep.equal([changes, stages]);
    });
  }

  it("a CA at 80% of its life is rotated so that each step trusts what the one before and after serve", async () => {
    const {
      after,
      exports: [before],
    } = await reconcile({}, installed, day(1300));
    const { exports } = await reconcile({}, after, day(1461));
    const steps = [before, ...exports];
    expect(exports.map(({ gardenerAPIServerCA }) => gardenerAPIServerCA.rotated)).to.deep.equal([false, true, true]);
    for (const [index, step] of steps.entries()) {
      const [served, next] = [step, steps[index + 1] ?? step].map((one) => one.gardenerAPIServerTLSServing.crt);
      expect([served, next].map((crt) => isSignedBy(crt, step.gardenerAPIServerCABundle))).to.deep.equal([true, true]);
    }
    expect(isSignedBy(before.gardenerAPIServerTLSServing.crt, steps.at(-1).gardenerAPIServerCABundle)).to.equal(false);
  });
});

describe("an expiring token", () => {
  const token = (account) => {
    const claims = { sub: `system:serviceaccount:garden:${account}`, iat: start / 1000, exp: +day(10) / 1000 };
    return `e30.${Buffer.from(JSON.stringify({ ...claims, "kubernetes.io": { serviceaccount: { uid: "uid" } } })).toString("base64url")}.c2ln`;
  };

  it("is kept until 80% of its life, and renewed after", async () => {
    const imports = { virtualGarden: { ...virtual.virtualGarden, credentials: { type: "tokenRequest" } } };
    const { after } = await reconcile(imports);
    for (const { object } of after.desired.filter(({ object }) => object.data?.kubeconfig)) {
      const account = object.metadata.name.replace("-kubeconfig", "");
      object.data.kubeconfig = btoa(atob(object.data.kubeconfig).replace("(known once applied)", token(account)));
    }
    expect((await reconcile(imports, after, day(7.9))).plan.keyChanges).to.deep.equal([]);
    const { keyChanges } = (await reconcile(imports, after, day(8.1))).plan;
    expect(keyChanges)
      .to.have.length(4)
      .and.include("Renew the gardener-scheduler token, because it is past 80% of its life");
  });

  it("has no claims if it is no token", () => expect(["", "a.b.c", "a\nb"].map(claimsOf)).to.deep.equal([{}, {}, {}]));
});

describe("encryption", () => {
  const key = (name) => ({ name, secret: Buffer.alloc(32, name).toString("base64") });
  const own = (...names) =>
    apiServer({
      encryption: {
        apiVersion: "apiserver.config.k8s.io/v1",
        kind: "EncryptionConfiguration",
        resources: [{ resources: [RESOURCE], providers: [{ aescbc: { keys: names.map(key) } }, { identity: {} }] }],
      },
    });
  const ciphers = (exports) =>
    ciphersFor(parseRules(exports.gardenerAPIServerEncryptionConfiguration, "a test"), RESOURCE).map(idOf);
  const refusal = (...args) =>
    reconcile(...args).then(
      () => "accepted",
      ({ message }) => message,
    );

  it("lets the user's own key go only after a rewrite", async () => {
    let { after } = await reconcile(own("b", "a"));
    expect(await refusal(own("b"), after)).to.include("drops the key a");
    ({ after } = await reconcile({ ...own("b", "a"), encryptionKeyRotation: { id: "1" } }, after));
    const { exports } = await reconcile({ ...own("b"), encryptionKeyRotation: { id: "1" } }, after);
    expect(exports.at(-1).retiredEncryptionKeys.map(({ name }) => name)).to.deep.equal(["a"]);
  });

  it("refuses another secret under the name of a key in use", async () => {
    const changed = own("a");
    changed.gardenerAPIServer.componentConfiguration.encryption.resources[0].providers[0].aescbc.keys[0].secret =
      key("x").secret;
    expect(await refusal(changed, (await reconcile(own("a"))).after)).to.include("Give the new key another name");
  });

  it("takes a retired key back when the garden comes from an older backup", async () => {
    const first = await reconcile({});
    const rotation = { encryptionKeyRotation: { id: "1" } };
    const { after } = await reconcile(rotation, (await reconcile(rotation, first.after)).after);
    const record = first.after.desired.filter(({ object }) => object.metadata.name === "groundwork-gardener-keys");
    const { exports } = await reconcile(rotation, { ...after, desired: [...after.desired, ...record] });
    expect(ciphers(exports[0])).to.have.length(3).and.include(ciphers(first.exports[0])[0]);
  });

  it("reads a retired key again when the imports name it", async () => {
    const rotation = { id: "1" };
    const rotated = await reconcile(
      { encryptionKeyRotation: rotation },
      (await reconcile({ encryptionKeyRotation: rotation }, (await reconcile({})).after)).after,
    );
    const [retired] = rotated.exports.at(-1).retiredEncryptionKeys;
    const { exports } = await reconcile(
      { encryptionKeyRotation: { ...rotation, readRetiredKeys: [retired.name] } },
      rotated.after,
    );
    expect(ciphers(exports[0])).to.deep.equal([ciphers(rotated.exports.at(-1))[0], idOf(retired), "identity"]);
    expect(
      await refusal({ encryptionKeyRotation: { ...rotation, readRetiredKeys: ["typo"] } }, rotated.after),
    ).to.include("readRetiredKeys[0]: is not a key");
  });

  it("does not let a key that was added for reading go without a rewrite", async () => {
    const { after } = await reconcile(
      { ...own("b"), encryptionKeyRotation: { id: "1" } },
      (await reconcile(own("b"))).after,
    );
    expect(await refusal(own("b"), (await reconcile(own("b", "a"), after)).after)).to.include("drops the key a");
  });

  it("begins a rotation again when the runtime cluster is lost between its two runs", async () => {
    const rotation = { encryptionKeyRotation: { id: "1" } };
    const { after, exports } = await reconcile(rotation, (await reconcile({})).after);
    const desired = after.desired.filter(({ object }) => object.metadata.name === "groundwork-gardener-keys");
    const { plan } = await reconcile({ ...rotation, restoreFrom: exports[0] }, { secrets: [], desired });
    expect(plan.stages[0].pending.join()).to.include("Encrypt with the key");
  });

  it("keeps a finished rewrite when the run ends before the old key is retired", async () => {
    const rotation = { encryptionKeyRotation: { id: "1" } };
    const { plan } = await reconcile(rotation, (await reconcile(rotation, (await reconcile({})).after)).after);
    const stage = plan.stages.find(({ waves }) =>
      waves.at(-1).task?.effects?.some(({ action }) => action === "rewrite"),
    );
    // A stand-in for a garden that serves one encrypted resource, with no objects.
    const garden = {
      ask: async () => ({ resources: [{ name: "shootstates", kind: "ShootState" }] }),
      page: async () => ({ items: [], metadata: {} }),
    };
    let saved = stage.state;
    const saveState = async (state) => void (saved = state);
    await stage.waves.at(-1).task.run({ read: () => garden, write: () => ({}), remainingMs: () => 60_000, saveState });
    expect(stage.finalState(true, saved).encryption.change.progress).to.deep.equal({ done: [RESOURCE] });
  });

  it("keeps every object readable, from the cluster and from the last exports, wherever runs end", async function () {
    this.timeout(120_000);
    const imports = fc.constantFrom({}, own("a"), own("b", "a"), own("a", "b"), own("b"), own("c", "b", "a"));
    const runs = fc.array(
      fc.record({
        imports,
        id: fc.option(fc.constantFrom("1", "2", "3"), { nil: undefined }),
        dies: fc.option(fc.nat(3)),
      }),
      { minLength: 3, maxLength: 7 },
    );
    const property = fc.asyncProperty(fc.constantFrom({}, own("a")), runs, async (initial, later) => {
      let {
        after: landscape,
        exports: [exported],
      } = await reconcile(initial);
      let stored = new Set(ciphers(exported).slice(0, 1));
      for (const { imports, id, dies } of later) {
        const result = await reconcile({ ...imports, encryptionKeyRotation: { id } }, landscape).catch(
          (error) => expect(error.name).to.equal("Refusal") && undefined,
        );
        const stages = result?.plan.stages.slice(0, dies === null ? undefined : dies + 1) ?? [];
        for (const [index, stage] of stages.entries()) {
          const [writer] = ciphers(result.exports[index]);
          expect(ciphers(result.exports[index])).to.include.members([...stored]);
          expect(ciphers(exported)).to.include(writer);
          const rewritten =
            stage.waves.at(-1).task?.effects?.some(({ action }) => action === "rewrite") &&
            (dies === null || index < stages.length - 1);
          stored = new Set(rewritten ? [writer] : [...stored, writer]);
        }
        if (!result) continue;
        landscape = dies === null ? result.after : { ...landscape, state: stages.at(-1).state };
        if (dies === null) exported = result.exports.at(-1);
      }
    });
    await fc.assert(property, { seed: 5, numRuns: Number(process.env.PROPERTY_RUNS ?? 25) });
  });
});

describe("an installation whose state is gone", () => {
  const imports = apiServer({ workloadIdentity: { issuer: "https://issuer.example.test" } });
  const withoutState = async (volumeName = undefined) => {
    const { after, exports } = await reconcile(imports);
    const desired = after.desired.filter(({ object }) => object.metadata.name !== "groundwork-gardener-keys");
    const { volumes } = desired.find(({ object }) => object.kind === "Deployment").object.spec.template.spec;
    const volume = volumes.find(({ name }) => name === volumeName);
    if (volume) Object.assign(volume, { secret: undefined, csi: { driver: "vault" } });
    return { landscape: { secrets: [], desired }, last: exports[0] };
  };

  const editArgs = ({ desired }, edit) => {
    const [container] = desired.find(({ object }) => object.kind === "Deployment").object.spec.template.spec.containers;
    container.args = container.args.flatMap(edit);
  };

  for (const [form, edit] of [
    ["in two words", (arg) => arg.split(/(?<=encryption-provider-config)=/)],
    ["in a way that cannot be read", (arg) => (arg.includes("encryption-provider-config") ? [] : arg)],
  ]) {
    it(`keeps its key when the flag for it is given ${form}`, async () => {
      const { landscape, last } = await withoutState();
      editArgs(landscape, edit);
      const [, secret] = /secret: (.*)/.exec(last.gardenerAPIServerEncryptionConfiguration);
      expect((await reconcile(imports, landscape)).exports.at(-1).gardenerAPIServerEncryptionConfiguration).to.include(
        secret,
      );
    });
  }

  it("keeps an adopted etcd client key through a mistyped URL", async () => {
    const ca = await issueAuthority({ commonName: "etcd", validityMs: 9 * DAY_MS }, day(0));
    const client = await issueLeaf({ commonName: "client", usages: ["clientAuth"], validityMs: DAY_MS }, ca, day(0));
    const { after } = await reconcile(
      apiServer({ etcd: { caBundle: ca.crt, clientCert: client.crt, clientKey: client.key } }),
    );
    let landscape = { ...after, state: undefined };
    for (const etcd of [{}, { url: "http://typo:2379" }, {}])
      ({ after: landscape } = await reconcile(apiServer({ etcd }), landscape));
    const { data } = landscape.desired.find(({ object }) => object.metadata.name === "gardener-apiserver-cert").object;
    expect(atob(data["etcd-client.key"])).to.equal(client.key);
  });

  it("gets its CAs' keys back from the last exports", async () => {
    const { landscape, last } = await withoutState();
    const { exports } = await reconcile({ ...imports, restoreFrom: last }, landscape);
    expect(exports.at(-1).gardenerAPIServerCA).to.deep.equal(last.gardenerAPIServerCA);
  });

  for (const [volume, message] of [
    ["gardener-apiserver-encryption-config", /encryption key is missing/],
    ["gardener-apiserver-workload-identity-signing-key", /workload-identity key, which is missing/],
  ]) {
    it(`is refused if ${volume} is mounted from elsewhere than a Secret`, async () => {
      const { landscape } = await withoutState(volume);
      expect(await reconcile(imports, landscape).catch(String)).to.match(message);
    });
  }
});

describe("an installation whose API server is not ready", () => {
  it("is not downgraded below the version that gardener-info has announced", async () => {
    const { after } = await reconcile({});
    const { settings } = await read({}, { version: "v1.148.0" });
    const failedUpgrade = { ...after, state: { ...after.state, version: "v1.148.0" } };
    expect(await run(settings, failedUpgrade).catch(String)).to.include("cannot be downgraded");
  });

  it("keeps its internal domain", async () => {
    const { after } = await reconcile({
      internalDomain: { domain: "a.example.test", provider: "a", stringCredentials: { a: "b" } },
    });
    expect(await reconcile({}, after).catch(String)).to.include("cannot say whether Shoots exist");
  });
});

describe("a change of version", () => {
  const live = (apiserver, more = {}) => ({
    asked: { apiserver },
    running: { apiserver },
    presets: [],
    gardenlets: [],
    ...more,
  });
  for (const [title, to, versions, message] of [
    ["to the next minor", "v1.143.0", live("v1.142.6"), undefined],
    ["to a later patch while the API is down", "v1.142.7", live("v1.142.6", { gardenlets: undefined }), undefined],
    ["to the next minor while the API is down", "v1.143.0", live("v1.142.6", { gardenlets: undefined }), /API is down/],
    [
      "that is under way",
      "v1.143.0",
      live("v1.142.6", { asked: { apiserver: "v1.143.0" }, gardenlets: undefined }),
      undefined,
    ],
    [
      "while the scheduler is a minor behind",
      "v1.144.0",
      live("v1.143.0", { running: { apiserver: "v1.143.0", scheduler: "v1.142.0" } }),
      /gardener-scheduler runs v1.142.0/,
    ],
    [
      "below a gardenlet",
      "v1.143.0",
      live("v1.142.6", { gardenlets: [{ seed: "a", version: "v1.143.1" }] }),
      /No gardenlet may be newer/,
    ],
    ["from a chart that is too old", "v1.141.0", live("v1.139.9"), /Deploy v1.140 first/],
  ]) {
    it(`${title} is ${message ? "refused" : "accepted"}`, () => {
      const check = () => checkUpgrade({ text: to, minor: Number(to.split(".")[1]) }, versions, true);
      return message ? expect(check).to.throw(message) : expect(check).not.to.throw();
    });
  }
});

describe("the clusters' Kubernetes", () => {
  const gardener = (minor) => ({ text: `v1.${minor}.0`, minor });

  for (const [title, check, refusal] of [
    ["1.31 in the garden for v1.141", () => checkKubernetes(gardener(141), 31)],
    ["1.31 in the garden for v1.142", () => checkKubernetes(gardener(142), 31), /needs 1.32 or newer/],
    ["1.30 in the runtime cluster", () => checkRuntimeKubernetes(30)],
    ["1.29 in the runtime cluster", () => checkRuntimeKubernetes(29), /runs Kubernetes 1.29.*need 1.30 or newer/],
  ]) {
    it(`${refusal ? "may not" : "may"} be ${title}`, () =>
      refusal ? expect(check).to.throw(refusal) : expect(check()).to.equal(undefined));
  }
});
