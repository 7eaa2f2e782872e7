import { expect } from "chai";
import { randomBytes } from "node:crypto";
import { cpSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { replayRevisions } from "../../../src/backup-agent/restore/replay.ts";
import { withScratchEtcd } from "../../../src/backup-agent/restore/scratch-etcd.ts";
import {
  agentOn,
  base64,
  eventually,
  fail,
  folderStore,
  namesIn,
  newFolder,
  newKey,
  QUICK,
  RULES,
  startEtcd,
  startS3,
  startShipper,
  stopAll,
  succeed,
} from "../bed/index.ts";
import { BUMP, contentsOf, encrypted, LATEST, newEncryptionKey, object, restore, withKeys } from "./garden.ts";

const PROJECT = "/registry-gardener/core.gardener.cloud/projects/dev";
const EVENT = "/registry/events/default/short";
const put = (key, value, more) => ({ request_put: { key: base64(key), value: base64(value), ...more } });
const changesIn = (store) =>
  namesIn(store)
    .filter((name) => name.startsWith("chains/"))
    .map((name) => ({ name, first: Number(/\/(\d+)-\d+-\d+T/.exec(name)[1]) }))
    .sort((one, other) => one.first - other.first);

describe("a replay of what the shipper has stored", () => {
  const oldKey = newEncryptionKey("old");
  const rotatedKey = newEncryptionKey("new");
  const open = folderStore();
  const at = {};
  let etcd;
  let sealed;
  let age;
  let keys;
  let lease;

  before(async () => {
    [etcd, sealed, age] = await Promise.all([startEtcd(), startS3(), newKey()]);
    keys = withKeys([oldKey, rotatedKey], age);
    const grant = async (seconds) => (await etcd.call("lease/grant", { TTL: seconds })).ID;
    const earlyLease = await grant(3600);
    await etcd.put("/registry/events/default/early", object("early"), { lease: earlyLease });
    await etcd.put("/registry/secrets/default/one", encrypted(object("one"), oldKey));
    at.snapshot = await etcd.put(PROJECT, object("dev"));
    const shippers = await Promise.all([
      startShipper(sealed, etcd.endpoint, { pace: QUICK, secrets: { recipients: age.recipients } }),
      startShipper(open, etcd.endpoint),
    ]);
    /** What follows goes into another file. */
    async function stored() {
      const revision = await etcd.revision();
      await Promise.all(shippers.map((shipper) => shipper.stored(revision)));
      return revision;
    }
    await stored();

    lease = await grant(900);
    await etcd.put("/registry/events/default/late", object("late"), { lease });
    await etcd.put("/registry/events/default/early-too", object("early"), { lease: earlyLease });
    for (let count = 0; count < 300; count++) await etcd.put(`/registry/leases/${count % 7}`, object(`${count}`));
    await etcd.call("kv/txn", { success: [put("/b", ""), put("/a", randomBytes(100)), put("/\xff\0", "odd")] });
    at.beforeRotation = await stored();

    await etcd.put("/registry/secrets/default/one", encrypted(object("one"), rotatedKey));
    await etcd.put("/registry/configmaps/default/large", object("large", 1_400_000));
    const revoked = await grant(900);
    for (const batch of [0, 1, 2]) {
      const names = Array.from({ length: 100 }, (_, index) => `/registry/events/many/${batch}-${index}`);
      await etcd.call("kv/txn", { success: names.map((name) => put(name, object(name), { lease: revoked })) });
    }
    await etcd.call("lease/revoke", { ID: revoked });
    at.beforeDeletion = await stored();
    await sleep(5);
    at.time = new Date().toISOString();
    await sleep(5);

    await etcd.call("kv/deleterange", { key: base64(PROJECT) });
    await etcd.call("kv/deleterange", { key: base64("/registry/leases/"), range_end: base64("/registry/leases/3") });
    await etcd.put("/registry/leases/0", object("again"));
    await stored();
    at.event = await etcd.put(EVENT, object("short"), { lease: await grant(5) });
    await eventually(async () => (await etcd.revision()) > at.event);
    at.latest = await stored();
    await Promise.all(shippers.map((shipper) => shipper.kill()));
  });
  after(stopAll);

  async function expectRestored(store, target, revision) {
    const { result, etcd: restored } = await restore(store, { target }, keys);
    expect(result.reached.revision).to.equal(revision);
    expect(result.replayedRevisions).to.equal(revision - at.snapshot);
    expect(await contentsOf(restored)).to.deep.equal(await contentsOf(etcd, revision));
    expect(await restored.revision()).to.equal(revision + (BUMP ?? 0));
    const { grantedTTL } = await restored.call("lease/timetolive", { ID: lease });
    expect(grantedTTL).to.equal("900");
    await restored.stop();
    return result;
  }

  it("gives every key its value, version, revisions and lease, from sealed files in S3", async () => {
    const { counts } = await expectRestored(sealed, LATEST, at.latest);
    expect(counts).to.include({ projects: 0, encrypted: 1 });
  });

  it("brings a deleted Project back by a time, across a key rotation", async () => {
    const { counts, reached } = await expectRestored(open, { kind: "time", time: at.time }, at.beforeDeletion);
    expect(counts).to.include({ projects: 1, encrypted: 1 });
    expect(reached.time < at.time, reached.time).to.equal(true);
  });

  it("stops at a revision in the middle of a file", async () => {
    const revision = at.beforeRotation - 1;
    await expectRestored(open, { kind: "revision", revision }, revision);
  });

  it("lets a replayed Event expire in the restored etcd", async () => {
    const { result, etcd: restored } = await restore(open, { target: { kind: "revision", revision: at.event } }, keys);
    const expected = await contentsOf(etcd, at.event);
    expect(result.counts.objects).to.equal(expected.filter(({ key }) => atob(key).startsWith("/registry")).length);
    await eventually(async () => !(await restored.call("kv/range", { key: base64(EVENT) })).kvs);
    expect(await contentsOf(restored)).to.deep.equal(await contentsOf(etcd, at.latest));
    await restored.stop();
  });

  it("needs the keys of the target, not those of the snapshot", async () => {
    const { code, message } = await fail("verify", open, { target: LATEST }, withKeys([oldKey]));
    expect(message).to.include(`up to revision ${at.latest}. The key aescbc:new of the kube-apiserver is missing`);
    expect(code).to.equal("keys");
    await succeed("verify", open, { target: LATEST }, withKeys([rotatedKey]));
  });

  function copyOf(store) {
    const copy = folderStore();
    cpSync(store.folder, copy.folder, { recursive: true });
    return copy;
  }

  function alter(path) {
    const bytes = readFileSync(path);
    bytes[bytes.length - 6] ^= 1;
    writeFileSync(path, bytes);
    return path;
  }

  /** Each gives the path that the message must name. */
  const damages = {
    altered: alter,
    cut(path) {
      truncateSync(path, readFileSync(path).length - 4);
      return path;
    },
    renamed(path) {
      const other = path.replace(/-\d{4}(\d{4}T)/, "-2020$1");
      renameSync(path, other);
      return other;
    },
  };
  for (const [kind, storeOf] of Object.entries({ sealed: () => sealed, open: () => open })) {
    for (const [title, damage] of Object.entries(damages)) {
      it(`names a file of changes that is ${kind} and ${title}, and the last good point`, async () => {
        const store = copyOf(storeOf());
        const { name } = changesIn(store).find(({ first }) => first === at.beforeRotation + 1);
        const damaged = damage(join(store.folder, name)).slice(store.folder.length + 1);
        const { code, message } = await fail("verify", store, { target: LATEST }, keys);
        expect(message).to.include(`${damaged} is damaged`);
        expect(message).to.match(new RegExp(`The last good point is \\S+ \\(revision ${at.beforeRotation}\\)`));
        expect(code).to.equal("damaged");
      });
    }
  }

  it("does not cross a missing file, and restores the point that it names", async () => {
    const store = copyOf(sealed);
    rmSync(join(store.folder, changesIn(store).find(({ first }) => first === at.beforeRotation + 1).name));
    const { message } = await fail("verify", store, { target: LATEST }, keys);
    expect(message).to.include("is missing").and.include(`(revision ${at.beforeRotation})`);
    const target = { kind: "revision", revision: at.beforeRotation };
    expect((await succeed("verify", store, { target }, keys)).reached.revision).to.equal(at.beforeRotation);
  });

  it("names the file that a wrong age key does not open", async () => {
    const { code, message } = await fail("verify", sealed, { target: LATEST }, withKeys([], await newKey()));
    expect(message).to.match(/^virtual-garden-etcd-backup-\S+\.db\.gz\.age is sealed, and none of the given age keys/);
    expect(code).to.equal("keys");
  });

  it("names an altered or renamed snapshot, and the ways round it", async () => {
    const store = copyOf(sealed);
    const { snapshot } = await succeed("backup", store, { rules: RULES, etcd: etcd.endpoint }, { secrets: age });
    const path = alter(join(store.folder, snapshot.name));
    const advice = `The last point that does not need this file is revision ${at.latest - 1}.`;
    const altered = await fail("verify", store, { target: LATEST }, keys);
    expect(altered.message).to.include(`${snapshot.name} is damaged`).and.include(advice);

    const older = namesIn(store).find((name) => name.endsWith(`-${at.snapshot}.db.gz.age`));
    cpSync(join(store.folder, older), path);
    const renamed = await fail("verify", store, { target: LATEST }, keys);
    expect(renamed.message).to.include(`${snapshot.name} holds revision ${at.snapshot}, so it was renamed`);

    rmSync(path);
    expect((await succeed("verify", store, { target: LATEST }, keys)).reached.revision).to.equal(at.latest);
  });
});

describe("a replay into the scratch etcd", () => {
  const change = (key, lease) => ({ type: "put", key: base64(key), value: "", lease });
  const scratch = (dataFolder, work) => withScratchEtcd(agentOn(folderStore()), { dataFolder, source: "it" }, work);
  const replay = (revisions) => scratch(join(newFolder(), "data"), (etcd) => replayRevisions(etcd, revisions));

  it("lets no lease end, however long it takes", async () => {
    const dataFolder = join(newFolder(), "data");
    const first = { revision: 2, changes: [change("/in-snapshot", "1")], leases: { 1: 4 } };
    await scratch(dataFolder, (etcd) => replayRevisions(etcd, [first]));
    async function* slowly() {
      yield {
        revision: 3,
        changes: [change("/replayed", "9223372036854775807")],
        leases: { "9223372036854775807": 4 },
      };
      await sleep(6000);
      yield { revision: 4, changes: [change("/late", "1")], leases: { 1: 4 } };
    }
    const { count } = await scratch(dataFolder, async (etcd) => {
      await replayRevisions(etcd, slowly());
      return etcd.call("kv/range", { key: "AA==", range_end: "AA==" });
    });
    expect(count).to.equal("3");
  });

  it("fails on changes that belong to other data", async () => {
    const failure = (revision) => replay([revision]).catch(({ message }) => message);
    expect(await failure({ revision: 7, changes: [change("/a")] })).to.include("it has led to revision 2");
    const deletion = { type: "delete", key: base64("/absent") };
    expect(await failure({ revision: 2, changes: [change("/a"), deletion] })).to.include("a key that does not exist");
  });
});
