import { expect } from "chai";
import { exportsOwner } from "../../../src/components/gardener/keys/exports-owner.ts";
import { classifyText } from "../../../src/exports/former.ts";
import { installationMark, replacementRefusal } from "../../../src/exports/owner.ts";
import { keyRemover } from "../../../src/exports/without-keys.ts";
import { toYaml } from "../../../src/imports/document/yaml.ts";
import { components } from "../../../src/landscape/components.ts";
import { DAY_MS, generateKey, issueAuthority } from "../../../src/pki/index.ts";
import { Archive, releasesWithGarden } from "../../release/deployed/archive.ts";
import { releases, scenariosOf } from "../../release/frozen.ts";
import { run } from "../gardener/fields/landscape.ts";
import { apiServer, minimal, read } from "../gardener/inputs.ts";

const ANOTHER = /holds the exports of another/;
const NOT_EXPORTS = /does not hold exports of/;
const identity = "shared-by-all";
const gardener = { name: "gardener", exportsOwner };

/** One run against clusters in memory, with what it exports and what it claims. */
async function reconcile(more = {}, landscape = { secrets: [] }, days = 0) {
  const { settings, errors } = await read({ identity, ...more });
  expect(errors).to.deep.equal([]);
  const { plan, after } = await run(settings, landscape, new Date(Date.now() + days * DAY_MS));
  return {
    after,
    exports: { ...plan.stages.at(-1).exports(), pending: [] },
    claim: { settings, stored: landscape.state, states: plan.stages.map(({ state }) => state), homeUid: "uid" },
  };
}

async function refusal(component, content, claim, { withoutKeys = false } = {}) {
  const former = await classifyText(component.name, typeof content === "string" ? content : toYaml(content));
  return replacementRefusal({ path: "exports.yaml", component, withoutKeys }, former, claim);
}

describe("replacing Gardener's exports", () => {
  let first, removeKeys;
  before(async () => {
    first = await reconcile();
    removeKeys = await keyRemover("gardener");
  });
  const replacing = ({ exports }, { claim }) => refusal(gardener, exports, claim);

  it("is allowed for the same installation, also after renewals and rotations that it did not export", async () => {
    const signing = apiServer({ workloadIdentity: { signingKey: await generateKey("RSA-2048") } });
    const renewed = await reconcile({}, first.after, 400);
    const rotated = await reconcile({ certificateRotation: { id: "one" }, ...signing }, renewed.after, 400);
    const later = await reconcile({ encryptionKeyRotation: { id: "one" } }, rotated.after, 400);
    expect(later.exports.gardenerAPIServerCA.key).not.to.equal(first.exports.gardenerAPIServerCA.key);
    for (const next of [first, renewed, rotated, later]) {
      expect(await replacing(first, next)).to.equal(undefined);
      expect(await refusal(gardener, removeKeys(first.exports), next.claim)).to.equal(undefined);
    }
  });

  it("is allowed after the user has replaced a CA of their own", async () => {
    const spec = { commonName: "theirs", validityMs: 3000 * DAY_MS };
    const withNewCA = async () => apiServer({ ca: await issueAuthority(spec, new Date()) });
    const before = await reconcile(await withNewCA());
    const imports = await withNewCA();
    const unexported = await reconcile(imports, before.after);
    expect(before.exports.gardenerAPIServerCA.key).to.include("PRIVATE KEY");
    expect(await replacing(before, await reconcile(imports, unexported.after))).to.equal(undefined);
  });

  it("is refused for a new installation with the same identity, until it has the file under restoreFrom", async () => {
    const fresh = await reconcile();
    expect(await replacing(first, fresh))
      .to.match(ANOTHER)
      .and.include("under restoreFrom");
    expect(await refusal(gardener, removeKeys(first.exports), fresh.claim)).to.match(ANOTHER);
    expect(await replacing(first, await reconcile({}, fresh.after))).to.match(ANOTHER);
    expect(await replacing(first, await reconcile({ restoreFrom: first.exports }))).to.equal(undefined);
  });

  it("is refused for an installation whose imports supply the same keys", async () => {
    const sameKeys = apiServer({
      encryption: first.exports.gardenerAPIServerEncryptionConfiguration,
      workloadIdentity: { signingKey: first.exports.workloadIdentityKey.key },
    });
    expect(await replacing(first, await reconcile({ ...sameKeys, identity: "staging" }))).to.match(ANOTHER);
    expect(await replacing(first, await reconcile(sameKeys))).to.include("the key of the API server CA");
  });

  for (const [change, imports, missing] of [
    ["a new encryption key", async () => ({ encryptionKeyRotation: { id: "one" } }), /the encryption key key\d+\./],
    ["new CAs", async () => ({ certificateRotation: { id: "one" } }), /the key of the API server CA/],
    [
      "a new workload-identity key",
      async () => apiServer({ workloadIdentity: { signingKey: await generateKey("RSA-2048") } }),
      /the workload-identity key [0-9a-f]+\./,
    ],
  ]) {
    it(`is refused once the cluster is put back to before ${change}, until restoreFrom has the file`, async () => {
      const newer = await reconcile(await imports(), first.after);
      expect(await replacing(newer, await reconcile({}, first.after))).to.match(missing);
      expect(await replacing(newer, await reconcile({ restoreFrom: newer.exports }, first.after))).to.equal(undefined);
    });
  }

  it("is refused while the file has the only key of a CA that the pods use", async () => {
    const newer = await reconcile({ certificateRotation: { id: "one" } }, first.after);
    for (const state of [first.after.state, undefined]) {
      const refused = await replacing(newer, await reconcile({}, { ...newer.after, state }));
      expect(refused).to.include("the key of the API server CA").and.not.include("PRIVATE KEY");
    }
  });

  it("is refused for a run without keys, unless the file has none either", async () => {
    const withoutKeys = { withoutKeys: true };
    expect(await refusal(gardener, first.exports, first.claim, withoutKeys)).to.include("holds exports with keys");
    expect(await refusal(gardener, removeKeys(first.exports), first.claim, withoutKeys)).to.equal(undefined);
  });

  for (const [title, content] of [
    ["imports", () => minimal],
    ["imports with exports under restoreFrom", ({ exports }) => ({ ...minimal, restoreFrom: exports })],
    ["a kubeconfig", () => ({ apiVersion: "v1", kind: "Config", clusters: [] })],
    ["a list", () => "[]"],
    ["only comments", () => "# identity: production\n"],
    ["text that is not YAML", () => "a: [\0"],
    ["another component's exports", () => ({ objects: [], pending: [] })],
    ["exports that are cut short", ({ exports }) => toYaml(exports).slice(0, 4000)],
    ["two documents", ({ exports }) => `${toYaml(exports)}---\n${toYaml(exports)}`],
    ["exports with a field of a later release", ({ exports }) => ({ ...exports, furtherKeys: "secret" })],
    ["exports with a damaged key", ({ exports }) => toYaml(exports).replaceAll("PRIVATE KEY-----\n", "$&!")],
    ["exports with damaged keys of the garden", ({ exports }) => ({ ...exports, virtualGardenKeys: { a: 1 } })],
  ]) {
    it(`never happens to ${title}`, async () => {
      expect(await refusal(gardener, content(first), first.claim)).to.match(NOT_EXPORTS);
    });
  }

  it("is allowed for an empty file", async () => {
    for (const text of ["", "\n"]) expect(await refusal(gardener, text, first.claim)).to.equal(undefined);
  });

  for (const release of releases()) {
    for (const [name, scenario] of Object.entries(scenariosOf(release))) {
      const { component, exports, state } = scenario;
      if (component !== "gardener" || !exports || !state) continue;
      it(`of ${release}, ${name}: its own installation may, and a new one may not`, async () => {
        const stored = JSON.parse(state.object.stringData["state.json"]);
        const file = JSON.stringify(exports);
        const own = { ...first.claim, stored, states: [stored] };
        expect(await refusal(gardener, file, own)).to.equal(undefined);
        const fresh = await reconcile({ identity: stored.identity });
        expect(await refusal(gardener, file, fresh.claim)).to.match(ANOTHER);
      });
    }
  }

  for (const release of releasesWithGarden()) {
    it(`of a garden that ${release} deployed is refused for each of its keys that the state lacks`, async () => {
      const archive = Archive.of(release);
      const [{ objects, exportsFile }] = Object.values(archive.moments);
      const secret = objects.find(({ kind, metadata }) => kind === "Secret" && metadata.name === "groundwork-gardener");
      const file = archive.read(exportsFile).toString();
      const withState = (change) => {
        const stored = JSON.parse(secret.stringData["state.json"]);
        change(stored.virtualGarden);
        return refusal(gardener, file, { ...first.claim, stored, states: [stored] });
      };
      const otherKey = await generateKey();
      expect(await withState(() => {})).to.equal(undefined);
      expect(await withState(({ kubernetes }) => (kubernetes.serviceAccount.key = otherKey))).to.include(
        "the service-account key",
      );
      expect(await withState(({ kubernetes }) => (kubernetes.encryption = first.after.state.encryption))).to.include(
        "the encryption key",
      );
      expect(await withState(({ chains }) => delete chains.etcdCA.current.ca.key)).to.include("the key of the etcd CA");
    });
  }
});

describe("replacing exports that hold no key", () => {
  const contents = components.find(({ name }) => name === "garden-contents");
  const unmarked = { objects: [], pending: [] };
  const marked = { installation: installationMark(contents.name, "home"), ...unmarked };

  for (const [title, exports, claim, allowed] of [
    ["their installation", marked, { stored: {}, homeUid: "home" }, true],
    ["their installation after delete", marked, { stored: undefined, homeUid: "home" }, true],
    ["an installation in another namespace or cluster", marked, { stored: {}, homeUid: "other" }, false],
    ["a new installation", marked, { stored: undefined, homeUid: undefined }, false],
    ["an existing installation, if they have no mark", unmarked, { stored: {}, homeUid: "home" }, true],
    ["a new installation, if they have no mark", unmarked, { stored: undefined, homeUid: "home" }, false],
  ]) {
    it(`is ${allowed ? "allowed" : "refused"} for ${title}`, async () => {
      const refused = await refusal(contents, exports, { ...claim, states: [{}] });
      if (allowed) expect(refused).to.equal(undefined);
      else expect(refused).to.match(ANOTHER).and.include("it holds no key");
    });
  }

  for (const release of releases()) {
    it(`of ${release}'s cluster-proxy is allowed only for the installation that knows their signer`, async () => {
      const proxy = components.find(({ name }) => name === "cluster-proxy");
      const { state, exports } = scenariosOf(release)["cluster-proxy"];
      const stored = JSON.parse(state.object.stringData["state.json"]);
      const claim = { stored, states: [stored], homeUid: "home" };
      expect(await refusal(proxy, exports, claim)).to.equal(undefined);
      const other = await issueAuthority({ commonName: "other", validityMs: DAY_MS }, new Date());
      expect(await refusal(proxy, { ...exports, caCertificate: other.crt }, claim)).to.match(ANOTHER);
    });
  }
});
