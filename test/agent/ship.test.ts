import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect } from "chai";
import { resolveTarget } from "../../src/backup-agent/index.ts";
import {
  base64,
  catalogOf,
  eventually,
  expectWhole,
  folderStore,
  namesIn,
  newFolder,
  newKey,
  QUICK,
  revisionsOf,
  startEtcd,
  startShipper,
  stopAll,
  tools,
  writeSteadily,
} from "./bed/index.ts";

const changesIn = (store) => namesIn(store).filter((name) => /^chains\/.*\.gz(\.age)?$/.test(name));

describe("the shipper", () => {
  let etcd;
  let store;
  let shipper;
  async function start(options) {
    shipper = await startShipper(store, etcd.endpoint, options);
    await shipper.stored(await etcd.revision());
  }

  before(async () => (etcd = await startEtcd()));
  beforeEach(() => (store = folderStore()));
  afterEach(() => shipper.kill());
  after(stopAll);

  it("stores whole revisions with their leases, sealed so that only the key reads them", async () => {
    const { identities, recipients } = await newKey();
    await etcd.put("/early", "planted-early");
    await start({ secrets: { recipients } });
    const began = new Date().toISOString();
    const { ID: lease } = await etcd.call("lease/grant", { TTL: 900 });
    await etcd.put("/event", "planted-late", { lease });
    const large = [0, 1, 2].map((index) => [`/large/${index}`, randomBytes(1_000_000)]);
    for (const [key, value] of large) await etcd.put(key, value);
    const put = (key) => ({ request_put: { key: base64(key), value: "" } });
    await etcd.call("kv/txn", { success: [put("/b"), put("/a")] });
    await etcd.call("kv/deleterange", { key: base64("/large/"), range_end: base64("/large0") });
    await shipper.stored(await etcd.revision());

    const { spans } = await catalogOf(store);
    const revisions = await revisionsOf(store, spans[0], { identities });
    expect(revisions.map(({ changes }) => changes)).to.deep.equal([
      [{ type: "put", key: base64("/event"), value: base64("planted-late"), lease }],
      ...large.map(([key, value]) => [{ type: "put", key: base64(key), value: base64(value) }]),
      ["/b", "/a"].map((key) => ({ type: "put", key: base64(key), value: "" })),
      large.map(([key]) => ({ type: "delete", key: base64(key) })),
    ]);
    expect(revisions[0].leases).to.deep.equal({ [lease]: 900 });
    expect(revisions.every(({ time }) => time >= began && time <= spans[0].to.time)).to.equal(true);

    const patterns = ["planted", base64("planted-late"), base64("/event")].flatMap((text) => ["-e", text]);
    expect(() => execFileSync("grep", ["-r", ...patterns, store.folder]))
      .to.throw()
      .with.property("status", 1);
    const file = join(
      store.folder,
      changesIn(store).find((name) => name.includes(`/${revisions[0].revision}-`)),
    );
    const opened = execFileSync(join(tools, "age"), ["-d", "-i", "-", file], { input: identities, maxBuffer: 1e8 });
    expect(gunzipSync(opened).toString()).to.include(base64("planted-late"));
  });

  it("writes nothing while etcd is idle, and still knows that it is caught up", async () => {
    await start();
    const files = namesIn(store);
    const later = Date.now() + 2 * QUICK.checkMs;
    const status = await shipper.until(({ caughtUpAt, problem }) => !problem && Date.parse(caughtUpAt) > later);
    expect(status).to.have.keys("now", "caughtUpAt", "stored");
    expect(namesIn(store)).to.deep.equal(files);
  });

  it("stores the last writes on SIGTERM, and resumes without a new snapshot", async () => {
    await start({ pace: { storeMs: 600_000 } });
    const writer = writeSteadily(etcd, 0);
    await writer.more(20);
    const writes = await writer.stop();
    shipper.signal("SIGTERM");
    expect(await shipper.report()).to.deep.equal({ result: {} });
    await expectWhole(store, writes);

    await etcd.put("/meanwhile", "");
    await start();
    const { snapshots, spans } = await catalogOf(store);
    expect(snapshots).to.have.length(1);
    expect(spans).to.have.length(1);
  });

  it("keeps a revision whole that etcd sends in fragments", async () => {
    await start();
    await shipper.stored(await etcd.put("/before", ""));
    await shipper.kill();
    const put = (key) => ({ request_put: { key: base64(key), value: base64("x".repeat(300_000)) } });
    for (let count = 0; count < 4; count++) await etcd.call("kv/txn", { success: [..."abcd"].map(put) });
    await start();
    const revisions = await revisionsOf(store, (await catalogOf(store)).spans[0]);
    expect(revisions.map(({ changes }) => changes.length)).to.deep.equal([1, 4, 4, 4, 4]);
    await etcd.call("kv/deleterange", { key: base64("a"), range_end: base64("e") });
    await etcd.call("kv/compaction", { revision: await etcd.put("/after", ""), physical: true });
    await etcd.call("maintenance/defragment");
  });

  it("takes a new snapshot after a compaction, and names the gap", async () => {
    await start();
    const last = await etcd.put("/kept", "");
    await shipper.stored(last);
    await shipper.kill();
    await etcd.put("/missed", "1");
    const revision = await etcd.put("/missed", "2");
    await etcd.call("kv/compaction", { revision });

    await start();
    const { gap } = await shipper.until((status) => status.gap);
    expect([gap.after.revision, gap.until.revision]).to.deep.equal([last, revision]);
    expect(gap.cause).to.include("compacted");
    await shipper.stored(await etcd.put("/next", ""));
    const catalog = await catalogOf(store);
    expect(resolveTarget(catalog, { kind: "latest" }).replay).to.include({ after: revision, last: revision + 1 });
    expect(() => resolveTarget(catalog, { kind: "revision", revision: last + 1 })).to.throw("lies in a gap");
  });

  it("merges small files, and adds a snapshot when the last one is old", async () => {
    await start({ pace: { ...QUICK, mergeMs: 1000, snapshotMs: 1500 } });
    const writer = writeSteadily(etcd);
    const first = await eventually(() => changesIn(store)[0]);
    await eventually(async () => !changesIn(store).includes(first) && (await catalogOf(store)).snapshots.length > 1);
    const writes = await writer.stop();
    await shipper.stored(writes.at(-1).revision);
    await expectWhole(store, writes);
  });

  it("fills the hole that a deleted file leaves", async () => {
    await start();
    const writer = writeSteadily(etcd);
    await eventually(() => changesIn(store).length >= 3);
    rmSync(join(store.folder, changesIn(store)[1]));
    const writes = await writer.stop();
    await eventually(() => expectWhole(store, writes).then(() => true));
  });

  it("takes a new snapshot if the first file of changes is deleted, and names the gap", async () => {
    await start();
    await shipper.stored(await etcd.put("/first", ""));
    const revision = await etcd.put("/second", "");
    await shipper.stored(revision);
    rmSync(join(store.folder, changesIn(store)[0]));
    const { gap } = await shipper.until((status) => status.gap);
    expect(gap.cause).to.equal("the store has lost files");
    const catalog = await catalogOf(store);
    expect(catalog.spans).to.have.length(2);
    expect(resolveTarget(catalog, { kind: "latest" }).point.revision).to.equal(revision);
  });

  it("heals an emptied store, also while etcd is idle, and names the gap", async () => {
    await start({ secrets: { sealedExports: "# keys: a\n" } });
    renameSync(store.folder, join(newFolder(), "gone"));
    const { gap } = await shipper.until((status) => status.gap);
    expect(gap.cause).to.equal("the store has lost files");
    const catalog = await catalogOf(store);
    expect(catalog.marks).to.deep.equal(["groundwork-owner-ours"]);
    expect(catalog.sealedExports).to.have.length(1);
    expect(resolveTarget(catalog, { kind: "latest" }).point.revision).to.equal(await etcd.revision());
  });

  it("stops writing to a store that another installation has taken, and leaves nothing there", async () => {
    await start();
    const writer = writeSteadily(etcd);
    await eventually(() => changesIn(store).length > 0);
    const theirs = newFolder();
    writeFileSync(join(theirs, "groundwork-owner-theirs"), "");
    shipper.signal("SIGSTOP");
    rmSync(store.folder, { recursive: true });
    renameSync(theirs, store.folder);
    shipper.signal("SIGCONT");

    const { caughtUpAt } = await shipper.until(({ problem }) => problem?.includes("another installation"));
    await writer.more(20);
    await writer.stop();
    expect(namesIn(store)).to.deep.equal(["groundwork-owner-theirs"]);
    expect((await shipper.status()).caughtUpAt).to.equal(caughtUpAt);
  });

  it("seals to a new recipient without a restart", async () => {
    const former = await newKey();
    const added = await newKey();
    await start({ secrets: { recipients: former.recipients } });
    const path = join(shipper.folders.secrets, "recipients");
    writeFileSync(path, `${readFileSync(path)}\n${added.recipients}\n`);
    await shipper.stored(await etcd.put("/later", ""));
    expect(await revisionsOf(store, (await catalogOf(store)).spans[0], added)).to.have.length(1);
  });
});
