// The backups of a new garden with a remote store. test/virtual-garden has their other cases.
import { expect } from "chai";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writesDuring } from "../../bed/index.ts";
import { inTime, reconcile } from "../scenario.ts";
import { defaultBackup, gardenOf, landscape, putNote, QUIET_SCHEDULE } from "./landscape.ts";
import { STORE_KEY } from "./object-store.ts";
import { contentsOfStore, filesIn, leftovers, runScheduledBackup, runScheduledVerification } from "./store.ts";

/** The imports of a garden that backs up to this store. `backup` and `etcd` add to those blocks. */
export function backedUpTo(store, { backup, ...etcd } = {}, more = {}) {
  const quiet = { schedule: QUIET_SCHEDULE, verifySchedule: QUIET_SCHEDULE };
  return { virtualGarden: { etcd: { backup: { ...store.withCredentials, ...quiet, ...backup }, ...etcd } }, ...more };
}

async function statusOf(imports) {
  const { code, stdout } = await landscape.attempt(["status", "--output=json"], imports);
  const lines = JSON.parse(stdout).health.map(({ detail, readiness }) => readiness.reason ?? detail);
  return { code, text: lines.join("\n") };
}

/** `shared.store` must be running. The first test installs the garden, and the second sets `shared.exports`. */
export function backupScenarios(shared) {
  const imports = (backup) => backedUpTo(shared.store, { backup });
  const pathOf = (name) => join(shared.store.files, name);
  const named = (pattern) => filesIn(shared.store).filter((name) => pattern.test(name));

  it("seals a new garden's first backup, and counts keys that are not exported as trouble", async () => {
    const { stderr } = await landscape.succeed([...reconcile, "--exports-without-keys"], imports());
    expect(stderr).to.include("not known to be exported").and.not.include(STORE_KEY);
    expect(named(/\.db/)).to.deep.equal(named(/\.db\.gz\.age$/)).and.not.be.empty;
    expect(await leftovers()).to.deep.equal([]);
    const { code, text } = await statusOf(imports());
    expect(code, text).to.equal(3);
    expect(text).to.include("not known to be exported");
  });

  it("is healthy once the keys are exported, and a further run writes nothing", async () => {
    shared.exports = (await landscape.succeed(reconcile, imports())).exports;
    expect(shared.exports.virtualGardenKeys.etcd.backupKeys).to.have.length(1);
    const { code, text } = await statusOf(imports());
    expect(code, text).to.equal(0);
    expect(text)
      .to.match(/the last good backup is \d+ min old/)
      .and.match(/the store is \d+ s behind etcd/)
      .and.include("no backup has been verified yet");
    expect(await writesDuring(() => landscape.succeed(reconcile, imports()))).to.deep.equal([]);
  });

  it("ships each write, and no file in the store shows any text", async () => {
    const { metadata } = await putNote(await gardenOf(shared.exports), "planted");
    const lastRevision = (name) => Number(/\/\d+-(\d+)-[^/]*$/.exec(name)[1]);
    await inTime(() => named(/^chains\/.*age$/).some((name) => lastRevision(name) >= Number(metadata.resourceVersion)));
    // The shipper merges its files of changes, and so deletes some.
    const texts = await inTime(() => filesIn(shared.store).map((name) => readFileSync(pathOf(name), "latin1")));
    expect(texts.join()).to.not.match(/planted|\/registry\//);
    for (const text of texts.filter(Boolean)) expect(text).to.match(/^age-encryption\.org/);
  });

  it("reports a scheduled verification that finds damage, until one succeeds", async () => {
    const path = pathOf(named(/\.db/).sort().at(-1));
    const whole = readFileSync(path);
    writeFileSync(path, whole.subarray(0, whole.length >> 1));
    expect(await runScheduledVerification()).to.equal("failed");
    const { code, stdout } = await landscape.attempt("diagnose", imports());
    expect(code, stdout).to.equal(3);
    expect(stdout).to.match(/the last verification has failed \(.*\.db\.gz\.age/);

    writeFileSync(path, whole);
    expect(await runScheduledVerification()).to.equal("succeeded");
    const metrics = await landscape.succeed(["status", "--output=prometheus"], imports());
    expect(metrics.stdout)
      .to.match(/^groundwork_last_verification_timestamp_seconds\S+ [1-9]/m)
      .and.match(/^groundwork_backup_lag_seconds\S+ \d/m);
  });

  it("needs a confirmation to end or redirect the backups", async () => {
    for (const other of [defaultBackup, { virtualGarden: { etcd: { backup: false } } }]) {
      const { code, stderr } = await landscape.attempt(reconcile, other);
      expect(code, stderr).to.equal(1);
      expect(stderr).to.include(shared.store.imports.remote).and.include("--confirm loss-");
    }
  });

  it("takes no scheduled backup into a store that has become another's, and says why", async () => {
    const [mark] = named(/^groundwork-owner-/);
    renameSync(pathOf(mark), pathOf("groundwork-owner-another"));
    const before = contentsOfStore(shared.store);
    expect(await runScheduledBackup()).to.equal("failed");
    expect(contentsOfStore(shared.store)).to.deep.equal(before);
    renameSync(pathOf("groundwork-owner-another"), pathOf(mark));
    const { code, text } = await statusOf(imports());
    expect(code, text).to.equal(3);
    expect(text).to.match(/the last backup has failed \(.*belongs to another installation/);
    expect(await runScheduledBackup()).to.equal("succeeded");
  });
}
