import { expect } from "chai";
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runtime, writesDuring } from "../bed/index.ts";
import { inTime, reconcile } from "../node/scenario.ts";
import {
  claimOf,
  describeGarden,
  etcdOf,
  gardenOf,
  landscape,
  member,
  notesIn,
  podIds,
  putNote,
  storedValue,
} from "../node/virtual-garden/landscape.ts";
import { reconcileAsPlanned, reportAsAccount } from "./effects.ts";

const BACKUP = "garden/virtual-garden-etcd-backup";

const withEtcd = (replicas, memory) => ({
  virtualGarden: {
    etcd: { replicas, resources: { requests: { memory } }, backup: { persistentVolumeClaim: "garden-backups" } },
  },
});
const claimAt = (ordinal) => runtime.get("PersistentVolumeClaim", claimOf(ordinal));
const deleteClaim = (ordinal) => runtime.delete("PersistentVolumeClaim", claimOf(ordinal));

/** Changes four bytes wherever the text stands in the member's file, as a failing disk would. */
async function damage(ordinal, text) {
  const { path } = (await runtime.get("PersistentVolume", (await claimAt(ordinal)).spec.volumeName)).spec.local;
  const file = join(path, "new.etcd/member/snap/db");
  await inTime(() => readFileSync(file).includes(text));
  const descriptor = openSync(file, "r+");
  const contents = readFileSync(file);
  for (let at = contents.indexOf(text); at >= 0; at = contents.indexOf(text, at + 1)) writeSync(descriptor, "XXXX", at);
  closeSync(descriptor);
}

let written = 0;

/** A member that leaves etcd stops at once, so a write may fail then. None that was answered may be lost. */
async function whileWriting(garden, action) {
  const answered = [];
  let isRunning = true;
  const writing = (async () => {
    for (; isRunning; await sleep(250)) {
      const name = `load-${written++}`;
      await putNote(garden, name).then(
        () => answered.push(name),
        () => {},
      );
    }
  })();
  await action().finally(() => (isRunning = false));
  await writing;
  expect(answered).to.have.length.above(10);
  expect(await notesIn(garden)).to.include.members(answered);
}

describeGarden("etcd's data in danger", () => {
  let exports, garden;
  let imports = withEtcd(1, "100M");

  /** Both commands report it. Gives the status. */
  async function expectTrouble(pattern) {
    const status = await landscape.attempt("status", imports);
    expect(status.stdout).to.match(pattern);
    expect(status.code).to.equal(3);
    const { code, cause } = await reportAsAccount("diagnose");
    expect(`${cause?.detail}. ${cause?.remedy}`).to.match(pattern);
    expect(code).to.equal(3);
    return status;
  }

  async function expectSafe() {
    expect(await notesIn(garden)).to.include("kept");
    await landscape.succeed("status", imports);
    expect(await writesDuring(() => landscape.succeed(reconcile, imports))).to.deep.equal([]);
  }

  before(async () => {
    ({ exports } = await landscape.succeed(reconcile, imports));
    garden = await gardenOf(exports);
    await putNote(garden, "kept");
  });

  it("judges the backup by its age, while no Job has failed", async () => {
    for (const { metadata } of await runtime.list("Job", { namespace: "garden" }))
      await runtime.delete("Job", `garden/${metadata.name}`, { propagationPolicy: "Background" });
    const { status } = await runtime.get("CronJob", BACKUP);
    const lastSuccessfulTime = new Date(Date.now() - 720 * 3_600_000).toISOString();
    await runtime.status("CronJob", BACKUP, { lastSuccessfulTime, lastScheduleTime: null });
    const overdue = /the last good backup is 720 h old .*should be at most .*describe cronjob/;
    await expectTrouble(overdue);
    expect((await landscape.succeed(reconcile, imports)).stderr).to.match(overdue);
    await runtime.status("CronJob", BACKUP, status);
  });

  it("reports a backup that is suspended or deleted, and repairs it", async () => {
    await runtime.patch("CronJob", BACKUP, { spec: { suspend: true } });
    await expectTrouble(/it is suspended/);
    await runtime.delete("CronJob", BACKUP, { propagationPolicy: "Background" });
    await expectTrouble(/it does not exist, so no backup is taken/);
    await landscape.succeed(reconcile, imports);
    await landscape.succeed("status", imports);
  });

  it("reports that the only claim is being deleted, and nothing stops its pod", async () => {
    const pods = await podIds("component=etcd");
    await deleteClaim(0);
    const trouble = /is being deleted, so its data goes when the pod \S+ stops.*replicas to 3/;
    await expectTrouble(trouble);
    expect((await landscape.succeed(reconcile, imports)).stderr).to.match(trouble);

    const rotation = withEtcd(1, "100M");
    rotation.virtualGarden.rotation = { etcdCA: { id: "1" } };
    const refused = [
      ["plan", withEtcd(1, "110M"), trouble],
      [reconcile, withEtcd(1, "110M"), trouble],
      [reconcile, rotation, trouble],
      ["delete", imports, /are being deleted[^]*--confirm/],
    ];
    for (const [command, changed, pattern] of refused) {
      const writes = await writesDuring(async () => {
        const { code, stderr } = await landscape.attempt(command, changed);
        expect(stderr).to.match(pattern);
        expect(code).to.equal(1);
      });
      expect(writes).to.deep.equal([]);
    }
    expect(await podIds("component=etcd")).to.deep.equal(pods);
  });

  it("saves that data by the way that the message names", async () => {
    imports = withEtcd(3, "110M");
    await whileWriting(garden, () => reconcileAsPlanned(imports));
    await expectSafe();
  });

  it("moves three members off their deleted claims during a roll-out, and loses no write", async () => {
    await Promise.all([0, 1, 2].map(deleteClaim));
    await expectTrouble(/is being deleted.*Do not delete the pod\. Run reconcile/);
    imports = withEtcd(3, "120M");
    await whileWriting(garden, () => reconcileAsPlanned(imports));
    await expectSafe();
  });

  it("replaces a member whose claim has lost its volume", async () => {
    const { volumeName } = (await claimAt(1)).spec;
    await runtime.delete("PersistentVolume", volumeName);
    await runtime.patch("PersistentVolume", volumeName, { metadata: { finalizers: null } });
    await inTime(async () => (await claimAt(1)).status.phase === "Lost");
    await expectTrouble(/has lost its volume.*Run reconcile/);
    expect((await reconcileAsPlanned(imports)).join()).to.include("delete PersistentVolumeClaim");
    await expectSafe();
  });

  it("names a leader with four changed bytes, and recovers by the remedy", async () => {
    const etcd = await etcdOf(exports);
    const text = "a value that must stay as it is";
    // Its length gives it pages of its own, which etcd does not move while they are being damaged.
    await etcd.request("POST", "/v3/kv/put", { key: btoa("/probe"), value: btoa(text.padEnd(20_000)) });
    await putNote(garden, "later");
    const { stdout } = await landscape.succeed("status", imports);
    const ordinal = Number(/etcd-main-(\d) +leader/.exec(stdout)[1]);
    await damage(ordinal, text);

    // The kube-apiserver would compact within five minutes. etcd 3.4 checks that often by itself.
    const { header } = await etcd.request("POST", "/v3/kv/put", { key: btoa("/after"), value: btoa("it") });
    await etcd.request("POST", "/v3/kv/compaction", { revision: header.revision });
    await inTime(
      async () =>
        (
          await garden.raw(
            "PATCH",
            "/api/v1/namespaces/default",
            { metadata: { labels: { at: `${Date.now()}` } } },
            { "content-type": "application/merge-patch+json" },
          )
        ).status >= 500,
    );
    const remedy = new RegExp(
      `CORRUPT.*the data of ${member(ordinal)} differs.*delete --wait=false pvc/\\S+-${ordinal},`,
    );
    await expectTrouble(remedy);
    const { code, stderr } = await landscape.attempt(reconcile, imports);
    expect(stderr).to.match(remedy);
    expect(code).to.equal(1);

    await deleteClaim(ordinal);
    await reconcileAsPlanned(imports);
    await inTime(async () => (await landscape.attempt("status", imports)).code === 0);
    expect((await storedValue(exports, "/probe")).trim()).to.equal(text);
    await expectSafe();
  });
});
