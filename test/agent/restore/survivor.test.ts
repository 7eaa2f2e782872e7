import { expect } from "chai";
import { cpSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  base64,
  eventually,
  fail,
  folderStore,
  newFolder,
  startEtcd,
  startShipper,
  stopAll,
  succeed,
} from "../bed/index.ts";
import { contentsOf, object, prepareRequest, restore, saveSnapshot } from "./garden.ts";

const NO_STORE = { path: "", env: {} };
const PREFIX = "/registry/configmaps/default/";
const put = (member, name) => member.call("kv/put", { key: base64(PREFIX + name), value: base64(object(name)) });
const logOf = (folder) =>
  join(
    folder,
    "member/wal",
    readdirSync(join(folder, "member/wal")).find((name) => name.endsWith(".wal")),
  );

function copyOf(folder) {
  const copy = join(newFolder(), "data");
  cpSync(folder, copy, { recursive: true });
  return copy;
}

async function restoredFrom(store, survivor) {
  const { result, etcd } = await restore(store, { survivor });
  const names = (await contentsOf(etcd)).map(({ key }) => atob(key).slice(PREFIX.length));
  await put(etcd, "a write, which needs a quorum");
  await etcd.stop();
  return { ...result, names };
}

describe("prepare, after a lost quorum", () => {
  const store = folderStore();
  const storeOf020 = folderStore();
  let etcd;
  let leader;
  let follower;
  let lagging;
  let laggingData;

  async function shipUntilNow() {
    const shipper = await startShipper(store, { ...etcd.endpoint, url: follower.url });
    const stored = async () =>
      shipper.stored(Number((await follower.call("kv/range", { key: "AA==" })).header.revision));
    await stored();
    return { stored, kill: shipper.kill };
  }

  before(async () => {
    // The leader must take one more write before it notices that it is alone.
    etcd = await startEtcd({ size: 3, flags: ["--election-timeout=4000"] });
    const statuses = await Promise.all(etcd.members.map((member) => member.call("maintenance/status")));
    leader = etcd.members[statuses.findIndex((status) => status.leader === status.header.member_id)];
    [follower, lagging] = etcd.members.filter((member) => member !== leader);
    const shipper = await shipUntilNow();
    await put(leader, "1-stored");
    await shipper.stored();
    await shipper.kill();
    await put(lagging, "2-on-all");
    await lagging.kill();
    laggingData = copyOf(lagging.dataDir);
    await put(leader, "3-answered");
    await saveSnapshot({ endpoint: { ...etcd.endpoint, url: leader.url } }, join(storeOf020.folder, "latest.db"));
    await put(leader, "4-answered-last");
    await follower.kill();
    put(leader, "5-unanswered").catch(() => {});
    await eventually(() => readFileSync(logOf(leader.dataDir)).includes("5-unanswered"));
  });
  after(stopAll);

  const ANSWERED = ["1-stored", "2-on-all", "3-answered", "4-answered-last"];

  it("takes all of the log of a survivor that still runs, since the store has less", async () => {
    const { names, snapshot, reached, warnings } = await restoredFrom(store, leader.dataDir);
    expect(names).to.deep.equal([...ANSWERED, "5-unanswered"]);
    expect({ snapshot, warnings }).to.deep.equal({ snapshot: undefined, warnings: [] });
    expect(reached.revision).to.equal(6);
  });

  it("has the last answered write from a follower whose last record was cut short, with no store", async () => {
    const survivor = copyOf(follower.dataDir);
    const log = readFileSync(logOf(survivor)).subarray(0, 2 ** 16);
    const end = Math.ceil((log.findLastIndex(Boolean) + 1) / 8) * 8;
    log.set([200, 0, 0, 0, 0, 0, 0, 0, 8, 2, 16], end);
    writeFileSync(logOf(survivor), log);
    expect(await restoredFrom(NO_STORE, survivor)).to.deep.include({ names: ANSWERED, warnings: [] });
  });

  it("warns and goes on if the store cannot be read", async () => {
    const request = await prepareRequest({ survivor: follower.dataDir });
    const { reached, warnings } = await succeed("prepare", { path: "unknown:garden", env: {} }, request);
    expect(warnings.join()).to.match(/^The store may have newer data .* Cannot list the store/);
    expect(reached.revision).to.equal(5);
  });

  it("compares a snapshot of Groundwork 0.2.0 with the survivor by their revisions", async () => {
    const from = async (survivor) => succeed("prepare", storeOf020, await prepareRequest({ survivor }));
    expect(await from(laggingData)).to.nested.include({ "snapshot.name": "latest.db", "reached.revision": 4 });
    expect(await from(follower.dataDir)).to.nested.include({ "reached.revision": 5 });
  });

  describe("once the others have gone on without the survivor", () => {
    const ALL = [...ANSWERED, "6-later", "7-later"];

    before(async () => {
      await leader.kill();
      await Promise.all([follower.start(), lagging.start()]);
      const shipper = await shipUntilNow();
      for (const name of ["6-later", "7-later"]) await put(follower, name);
      await shipper.stored();
      await stopAll();
    });

    it("replays the store's changes on the survivor's data", async () => {
      const { names, snapshot, replayedRevisions } = await restoredFrom(store, laggingData);
      expect(names).to.deep.equal(ALL);
      expect({ snapshot, replayedRevisions }).to.deep.equal({ snapshot: undefined, replayedRevisions: 4 });
    });

    it("takes the store alone if the survivor ends with a write that the others never took", async () => {
      const { names, warnings } = await restoredFrom(store, leader.dataDir);
      expect(names).to.deep.equal(ALL);
      expect(warnings.join()).to.include("The store has newer data than the surviving member");
    });

    const damages = {
      "an empty folder": () => newFolder(),
      "a cut database"() {
        const survivor = copyOf(laggingData);
        truncateSync(join(survivor, "member/snap/db"), 5000);
        return survivor;
      },
      "a changed log"() {
        const survivor = copyOf(laggingData);
        const log = readFileSync(logOf(survivor));
        log[log.indexOf("1-stored")] ^= 1;
        writeFileSync(logOf(survivor), log);
        return survivor;
      },
    };
    for (const [title, damaged] of Object.entries(damages)) {
      it(`falls back to the store from ${title}, and warns`, async () => {
        const { reached, warnings } = await succeed("prepare", store, await prepareRequest({ survivor: damaged() }));
        expect(warnings.join()).to.match(/^The store is used in place of the surviving member\..*are lost\.$/);
        expect(reached.revision).to.equal(7);
      });
    }

    it("fails with neither", async () => {
      const { code, message } = await fail("prepare", NO_STORE, await prepareRequest({ survivor: newFolder() }));
      expect(message).to.include("The surviving member's data cannot be read");
      expect(code).to.equal("damaged");
    });
  });
});
