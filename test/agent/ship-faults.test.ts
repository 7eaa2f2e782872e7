// The shipper, etcd or the store fails at any moment. The chain stays whole, and no two histories are mixed.
import { once } from "node:events";
import { cpSync, statSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { expect } from "chai";
import { parseChangesName } from "../../src/backup-agent/format/names.ts";
import { resolveTarget } from "../../src/backup-agent/index.ts";
import { createCa } from "../bed/certificates.ts";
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
  RULES,
  startEtcd,
  startS3,
  startShipper,
  stopAll,
  succeed,
  writeCertificates,
  writeSteadily,
} from "./bed/index.ts";

const latest = async (store) => resolveTarget(await catalogOf(store), { kind: "latest" });

describe("the shipper under faults", () => {
  const cleanups = [];
  afterEach(async () => {
    await stopAll();
    await Promise.all(cleanups.splice(0).map((cleanup) => cleanup()));
  });

  function write(etcd) {
    const writer = writeSteadily(etcd);
    cleanups.push(writer.stop);
    return writer;
  }

  /** A stand-in for etcd's Service. New connections go to `member`. `freeze` silences those that are open. */
  async function startService({ endpoint, members }) {
    const sockets = new Set();
    const server = createServer((client) => {
      const upstream = connect(new URL(service.member.url).port, "127.0.0.1");
      for (const socket of [client, upstream]) {
        sockets.add(socket.on("error", () => [client, upstream].forEach((end) => end.destroy())));
      }
      client.pipe(upstream).pipe(client);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    cleanups.push(() => server.close());
    const service = {
      member: members[0],
      endpoint: { ...endpoint, url: `https://127.0.0.1:${server.address().port}` },
      freeze: () => sockets.forEach((socket) => socket.unpipe()),
      cut: () => sockets.forEach((socket) => socket.destroy()),
    };
    return service;
  }

  it("stores each write within 10 s, at its default pace", async () => {
    const [etcd, store, key] = await Promise.all([startEtcd(), startS3(), newKey()]);
    const shipper = await startShipper(store, etcd.endpoint, { pace: {}, secrets: { recipients: key.recipients } });
    await shipper.stored(1);
    const writer = write(etcd);
    await writer.more(10);
    const due = [...writer.writes];
    await shipper.stored(due.at(-1).revision);
    await Promise.all([shipper.kill(), etcd.stop()]);
    await expectWhole(store, due, key);
    const changes = namesIn(store).filter(parseChangesName);
    for (const { revision, at } of due) {
      const file = changes.find(
        (name) => revision >= parseChangesName(name).first && revision <= parseChangesName(name).last,
      );
      // The S3 server sets a file's mtime to that of the upload's source. Its ctime is when it arrived.
      expect(statSync(join(store.folder, file)).ctimeMs - at).to.be.below(10_000);
    }
  });

  it("keeps the chain whole if shippers are killed, and while two run at once", async () => {
    const [etcd, store] = await Promise.all([startEtcd(), startS3()]);
    const start = () => startShipper(store, etcd.endpoint, { pace: { ...QUICK, mergeMs: 500 } });
    let shipper = await start();
    await shipper.stored(1);
    const writer = write(etcd);
    await shipper.stored(3);
    for (const writes of [3, 11, 17]) {
      await shipper.kill();
      shipper = await start();
      await writer.more(writes);
    }
    const second = await start();
    await second.stored(writer.writes.at(-1).revision + 40);
    await shipper.kill();
    await writer.more(5);
    const writes = await writer.stop();
    const status = await second.stored(writes.at(-1).revision);
    expect(status.gap).to.equal(undefined);
    await expectWhole(store, writes);
  });

  it("waits for a store that is down, beyond a compaction and beyond its memory", async () => {
    const [etcd, store] = await Promise.all([startEtcd(), startS3()]);
    const pace = { ...QUICK, backlogBytes: 20_000 };
    const shipper = await startShipper(store, etcd.endpoint, { pace, env: { RCLONE_LOW_LEVEL_RETRIES: "1" } });
    await shipper.stored(1);
    const writer = write(etcd);
    await shipper.stored(5);

    await store.kill();
    await writer.more(5);
    const revision = await etcd.revision();
    const { caughtUpAt } = await shipper.until(({ problem }) => problem?.includes("Cannot"));
    await writer.more(20);
    await etcd.call("kv/compaction", { revision });
    await etcd.put("/large", crypto.getRandomValues(new Uint8Array(30_000)));
    await writer.more(20);
    expect(Date.parse((await shipper.status()).caughtUpAt)).to.be.at.most(Date.parse(caughtUpAt) + 1000);

    await store.start();
    const writes = await writer.stop();
    await shipper.stored(writes.at(-1).revision);
    expect((await shipper.until(({ problem }) => !problem)).gap).to.equal(undefined);
    await expectWhole(store, writes);
  });

  it("goes on after the leader of three is killed, and after its connections fall silent", async () => {
    const etcd = await startEtcd({ size: 3 });
    const store = folderStore();
    const service = await startService(etcd);
    const statuses = await Promise.all(etcd.members.map((member) => member.call("maintenance/status")));
    const leader = etcd.members[statuses.findIndex(({ header, leader }) => header.member_id === leader)];
    service.member = leader;
    const shipper = await startShipper(store, service.endpoint);
    await shipper.stored(1);
    const writer = write(etcd);
    await shipper.stored(5);

    await leader.kill();
    service.member = etcd.members.find((member) => member !== leader);
    await writer.more(5);
    await shipper.stored(writer.writes.at(-1).revision);
    service.freeze();
    await writer.more(5);
    const writes = await writer.stop();
    expect((await shipper.stored(writes.at(-1).revision)).gap).to.equal(undefined);
    await expectWhole(store, writes);
  });

  it("takes up renewed certificates", async () => {
    const etcd = await startEtcd();
    const store = folderStore();
    const shipper = await startShipper(store, etcd.endpoint);
    await shipper.stored(1);
    await etcd.stop();
    const ca = await createCa("next");
    await writeCertificates(ca, etcd.serverFolder);
    await writeCertificates(ca, etcd.endpoint.tlsFolder);
    await etcd.members[0].start();
    await shipper.stored(await etcd.put("/renewed", ""));
    expect((await catalogOf(store)).spans).to.have.length(1);
  });

  it("starts a chain for each new cluster, and the newest stays the latest while an old one ships on", async () => {
    const [old, second, third] = await Promise.all([startEtcd(), startEtcd(), startEtcd()]);
    const store = folderStore();
    const tlsFolder = newFolder();
    const service = await startService({ ...old, endpoint: { tlsFolder } });
    async function switchTo(etcd, writes) {
      for (let count = 0; count < writes; count++) await etcd.put("/from", etcd.endpoint.url);
      cpSync(etcd.endpoint.tlsFolder, tlsFolder, { recursive: true });
      service.member = etcd.members[0];
      service.cut();
    }
    await switchTo(old, 9);
    const shipper = await startShipper(store, service.endpoint);
    await shipper.stored(10);
    for (const [number, etcd, writes] of [
      [2, second, 20],
      [3, third, 2],
    ]) {
      await switchTo(etcd, writes);
      await shipper.until(({ stored }) => stored?.chain.startsWith(`${number}-`));
      expect((await shipper.stored(await etcd.put("/shipped", `${number}`))).gap).to.equal(undefined);
    }

    const straggler = await startShipper(store, old.endpoint);
    await straggler.stored(await old.revision());
    await straggler.stored(await old.put("/shipped", "1"));
    await succeed("backup", store, { rules: RULES, etcd: old.endpoint });
    const { spans } = await catalogOf(store);
    const values = await Promise.all(
      spans.map(async (span) => (await revisionsOf(store, span)).at(-1).changes[0].value),
    );
    expect(values).to.deep.equal(["1", "2", "3"].map(base64));
    expect((await latest(store)).point).to.include({ chain: spans[2].chain, revision: 4 });
  });

  for (const [title, writes, chains] of [
    ["fewer revisions", 1, 2],
    ["more revisions", 9, 1],
  ]) {
    it(`mixes no histories if etcd is installed anew under the same id, and has ${title}`, async () => {
      const store = folderStore();
      const former = await startEtcd({ token: "same" });
      const first = await startShipper(store, former.endpoint);
      await first.stored(1);
      for (let count = 0; count < 4; count++) await first.stored(await former.put("/history", "former"));
      await stopAll();

      const etcd = await startEtcd({ token: "same", peerUrl: former.members[0].peerUrl });
      for (let count = 0; count < writes; count++) await etcd.put("/history", "new");
      const shipper = await startShipper(store, etcd.endpoint);
      await eventually(async () => (await catalogOf(store)).snapshots.length === 2);
      const revision = await etcd.put("/history", "newer");
      await shipper.until(({ stored }) => stored?.revision === revision);
      const { snapshot, replay } = await latest(store);
      expect(snapshot.revision).to.equal(1 + writes);
      expect(replay.last).to.equal(revision);
      const { spans } = await catalogOf(store);
      expect(spans.map(({ to }) => to.revision)).to.deep.equal([5, revision]);
      expect(new Set(spans.map(({ chain }) => chain)).size).to.equal(chains);
    });
  }
});
