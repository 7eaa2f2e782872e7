import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import {
  copyFileSync,
  existsSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect } from "chai";
import { backup } from "../../src/backup-agent/backup/index.ts";
import { snapshotName } from "../../src/backup-agent/index.ts";
import { runSnapshotTool } from "../../src/backup-agent/programs.ts";
import {
  agentOn,
  base64,
  fail,
  folderStore,
  namesIn,
  newFolder,
  newKey,
  RULES,
  startEtcd,
  stopAll,
  succeed,
  tools,
} from "./bed/index.ts";

const MARK = "groundwork-owner-ours";
const HOUR = 3_600_000;

describe("the agent's backup", () => {
  let etcd;
  let store;
  const request = (rules = {}, more = {}) => ({ rules: { ...RULES, ...rules }, etcd: etcd.endpoint, ...more });
  const pathOf = (name) => join(store.folder, name);
  function plant(name, { text = "planted", hours = 0 } = {}) {
    writeFileSync(pathOf(name), text);
    utimesSync(pathOf(name), new Date(), new Date(Date.now() - hours * HOUR));
    return name;
  }

  before(async () => {
    etcd = await startEtcd();
    await etcd.put("/registry/project", "planted-in-etcd");
    await etcd.put("/registry/noise", randomBytes(300_000));
  });
  beforeEach(() => (store = folderStore()));
  after(stopAll);

  it("stores the marks, a snapshot that etcd's own tool restores, and latest.db", async () => {
    const result = await succeed("backup", store, request({ restoreMark: "groundwork-restore-1" }));
    const { name, revision, bytes, chain } = result.snapshot;
    expect(namesIn(store)).to.have.members([MARK, "groundwork-restore-1", "latest.db", name]);
    expect(revision).to.equal(await etcd.revision());
    expect(bytes).to.equal(statSync(pathOf(name)).size);
    expect(BigInt(`0x${chain.slice(2)}`)).to.equal(BigInt((await etcd.call("maintenance/status")).header.cluster_id));
    expect(result.room.totalBytes).to.be.above(result.room.freeBytes);
    expect(readFileSync(pathOf("latest.db")).equals(readFileSync(pathOf(name)))).to.equal(true);
    await runSnapshotTool({ folders: { tools } }, ["restore", pathOf(name), `--data-dir=${newFolder()}/data`]);

    const { catalog } = await succeed("list", store);
    expect(catalog.snapshots).to.deep.equal([result.snapshot]);
    expect(catalog.marks).to.deep.equal([MARK, "groundwork-restore-1"]);
  });

  it("names the revision that etcd has, also if a compaction has removed its record", async () => {
    await etcd.put("/gone", "soon");
    await etcd.call("kv/deleterange", { key: base64("/gone") });
    const revision = await etcd.revision();
    await etcd.call("kv/compaction", { revision, physical: true });
    expect((await succeed("backup", store, request())).snapshot.revision).to.equal(revision);
  });

  it("seals a snapshot so that the age program opens it with each key, and leaves no open copy", async () => {
    const keys = [await newKey(), await newKey()];
    plant(MARK);
    plant("latest.db", { text: "planted-in-etcd" });
    const recipients = keys.map((key) => `${key.recipients}\r\n`).join("");
    const { snapshot } = await succeed("backup", store, request(), { secrets: { recipients } });
    expect(namesIn(store)).to.have.members([MARK, snapshot.name]);
    expect(snapshot.name).to.match(/\.db\.gz\.age$/);
    expect(readFileSync(pathOf(snapshot.name)).includes("planted-in-etcd")).to.equal(false);
    for (const { identities } of keys) {
      const opened = execFileSync(join(tools, "age"), ["-d", "-i", "-", pathOf(snapshot.name)], { input: identities });
      expect(gunzipSync(opened).includes("planted-in-etcd")).to.equal(true);
    }
  });

  it("stores nothing open if the public keys are missing or wrong, and does not print them", async () => {
    const { identities } = await newKey();
    for (const recipients of ["\n", identities]) {
      const failure = await fail("backup", store, request(), { secrets: { recipients } });
      expect(failure.code).to.equal("keys");
      expect(failure.message).not.to.include("AGE-SECRET-KEY");
    }
    expect(namesIn(store)).to.be.empty;
  });

  it("writes nothing to another installation's store", async () => {
    for (const name of ["groundwork-owner-theirs", "latest.db"]) {
      store = folderStore();
      plant(name);
      for (const task of ["mark", "backup"]) {
        const failure = await fail(task, store, request(), { secrets: { sealedExports: "# keys: a\n" } });
        expect(failure.code).to.equal("foreign-store");
      }
      expect(namesIn(store)).to.deep.equal([name]);
    }
  });

  it("prunes a store of Groundwork 0.2.0 as that release did, and gives it no mark yet", async () => {
    const old = [..."abcdefg"].map((id, index) => plant(`virtual-garden-etcd-backup-${id}.db`, { hours: 240 + index }));
    const others = ["notes.txt", "mine.db", "mine.partial"].map((name) => plant(name, { hours: 999 }));
    plant("restored-0123456789ab.db", { hours: 999 });
    plant("latest.db.1a2b3c4d.partial");
    const { snapshot, pruned } = await succeed("backup", store, request({ storeUnmarked: true, keptFiles: [old[6]] }));
    expect(namesIn(store)).to.have.members([...old.slice(0, 4), old[6], ...others, "latest.db", snapshot.name]);
    expect(pruned).to.equal(3);
  });

  it("neither prunes nor replaces latest.db before a restore", async () => {
    const old = [..."abcdefg"].map((id) => plant(`virtual-garden-etcd-backup-${id}.db`, { hours: 999 }));
    plant(MARK);
    plant("latest.db");
    const { snapshot } = await succeed("backup", store, request({}, { beforeRestore: true }));
    expect(snapshot.name).to.include("before-restore");
    expect(namesIn(store)).to.have.members([...old, MARK, "latest.db", snapshot.name]);
    expect(readFileSync(pathOf("latest.db"), "utf8")).to.equal("planted");
  });

  it("stores and prunes nothing if etcd is down, or if the snapshot fails its check", async () => {
    const old = [..."abcdefg"].map((id) => plant(`virtual-garden-etcd-backup-${id}.db`, { hours: 999 }));
    plant(MARK);
    const down = { ...etcd.endpoint, url: etcd.members[0].peerUrl.replace("http:", "https:") };
    expect((await fail("backup", store, request({}, { etcd: down }))).code).to.equal("etcd");

    // A stand-in for a tool that finds the file damaged.
    const agent = agentOn(store);
    agent.folders.tools = newFolder();
    symlinkSync(join(tools, "etcdctl"), join(agent.folders.tools, "etcdctl"));
    const script = "#!/bin/sh\necho 'Error: snapshot file integrity check failed' >&2\nexit 1\n";
    writeFileSync(join(agent.folders.tools, "etcdutl"), script, { mode: 0o755 });
    expect(await backup(agent, request()).catch((error) => error.code)).to.equal("damaged");
    expect(namesIn(store)).to.have.members([...old, MARK]);
  });

  it("stores no snapshot that was altered on its way, or that lacks an answered write", async () => {
    const stale = pathOf((await succeed("backup", store, request())).snapshot.name);
    const altered = join(newFolder(), "altered.db");
    writeFileSync(altered, readFileSync(stale).fill(1, 9000, 9004));
    await etcd.put("/newer", "");
    const before = namesIn(store);
    for (const [path, message] of [
      [altered, "checksum is wrong"],
      [stale, "lags behind"],
    ]) {
      // A stand-in for etcdctl that saves this file.
      const agent = agentOn(store);
      agent.folders.tools = newFolder();
      const script = `#!/bin/sh\nfor last; do :; done\nexec /bin/cp ${path} "$last"\n`;
      writeFileSync(join(agent.folders.tools, "etcdctl"), script, { mode: 0o755 });
      const real = ["etcdutl", "etcdctl"].map((name) => join(tools, name)).find(existsSync);
      symlinkSync(real, join(agent.folders.tools, "etcdutl"));
      expect(await backup(agent, request()).catch((error) => error.message)).to.include(message);
    }
    expect(namesIn(store)).to.deep.equal(before);
  });

  it("warns of a copy of the garden that has written to the store, and then verifies no latest point", async () => {
    const { snapshot } = await succeed("backup", store, request());
    const time = new Date(Date.now() - HOUR).toISOString();
    const ofCopy = snapshotName({ ...snapshot, chain: "2-00000000000000aa", time }, { sealed: false });
    copyFileSync(pathOf(snapshot.name), pathOf(ofCopy));
    const { warnings } = await succeed("backup", store, request());
    expect(warnings.join()).to.include("Two gardens").and.include(snapshot.chain).and.include("2-00000000000000aa");
    expect(await fail("verify", store, { target: { kind: "latest" } })).to.include({ code: "target" });
  });

  it("keeps every version of the sealed exports, and never lets the newest lose a key", async () => {
    const mark = (run, sealedExports) => run("mark", store, request(), { secrets: { sealedExports } });
    for (const text of ["# keys: a\none", "# keys: a b\ntwo", "# keys: a\none"]) await mark(succeed, text);
    const stale = "# keys: a c\nthree";
    expect((await mark(fail, stale)).code).to.equal("keys");
    const { warnings } = await succeed("backup", store, request(), { secrets: { sealedExports: stale } });
    expect(warnings.join()).to.include("groundwork-exports-2-");

    const { catalog, sealedExports } = await succeed("list", store, { withSealedExports: true });
    expect(catalog.sealedExports).to.have.length(2);
    expect(sealedExports).to.equal("# keys: a b\ntwo");
  });

  it("heals a store that is emptied during the upload", async () => {
    const agent = agentOn(store, { sealedExports: "# keys: a\n" });
    const { upload } = agent.store;
    agent.store.upload = (name, path) => {
      if (name !== "latest.db") rmSync(store.folder, { recursive: true });
      return upload(name, path);
    };
    await backup(agent, request());
    expect(namesIn(store)).to.have.length(4).and.include(MARK);
  });

  // A test cannot mount a small volume, so a stand-in reports the room that such a volume would have.
  describe("on a small volume", () => {
    const used = () => namesIn(store).reduce((sum, name) => sum + statSync(pathOf(name)).size, 0);
    let size;
    let old;
    function backUpWithin(totalBytes) {
      const agent = agentOn(store);
      const { upload } = agent.store;
      agent.store.room = async () => ({ totalBytes, freeBytes: totalBytes - used() });
      agent.store.upload = (name, path) => {
        expect(used() + statSync(path).size, "room is made first").to.be.at.most(totalBytes);
        return upload(name, path);
      };
      return backup(agent, request());
    }

    beforeEach(async () => {
      const { snapshot } = await backup(agentOn(store), request());
      size = snapshot.bytes;
      old = Array.from({ length: 12 }, (_, index) => {
        const time = new Date(Date.now() - (12 - index) * HOUR).toISOString();
        const name = snapshotName({ ...snapshot, time }, { sealed: false });
        copyFileSync(pathOf(snapshot.name), pathOf(name));
        return name;
      });
      rmSync(pathOf(snapshot.name));
    });

    it("thins out older snapshots, and says so", async () => {
      const { pruned, warnings, snapshot } = await backUpWithin(10 * size + 2 ** 20);
      expect(pruned).to.equal(5);
      expect(warnings.join()).to.include("too small for the whole retention");
      expect(namesIn(store)).to.include.members([old[0], ...old.slice(-4), snapshot.name]);
    });

    it("deletes nothing if even the minimum does not fit", async () => {
      const before = namesIn(store);
      const error = await backUpWithin(3 * size + 2 ** 20).catch((reason) => reason);
      expect(error.code).to.equal("room");
      expect(error.message).to.include("larger volume");
      expect(namesIn(store)).to.deep.equal(before);
    });
  });
});
