// What the scenarios of restores share.
import { expect } from "chai";
import { cpSync, readdirSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { runtime, temporaryFolder } from "../../bed/index.ts";
import { inTime, reconcile } from "../scenario.ts";
import { claimOf, emptyNode, landscape, podIds, putNote, storedValue } from "./landscape.ts";
import { filesIn } from "./store.ts";

/** The name of the key that this note is encrypted with. */
export const keyOf = async (exports, name) =>
  (await storedValue(exports, `/registry/secrets/default/${name}`)).split(":")[4];

export async function volumeOf(ordinal) {
  const { volumeName } = (await runtime.get("PersistentVolumeClaim", claimOf(ordinal))).spec;
  return (await runtime.get("PersistentVolume", volumeName)).spec.local.path;
}

/** The folders on a member's volume, without the token in their names. */
export async function foldersOn(ordinal) {
  return readdirSync(await volumeOf(ordinal))
    .map((name) => name.replace(/-[0-9a-f]+$/, ""))
    .sort();
}

export async function restoreJobs() {
  const jobs = await runtime.list("Job", { namespace: "garden", labelSelector: "component=etcd-restore" });
  return jobs.map(({ metadata }) => metadata.name);
}

/** Runs a restore that must fail, and must leave these pods running. Gives its log. */
export async function failWithNothingStopped(imports, pods = "component in (etcd, kube-apiserver)") {
  const before = await podIds(pods);
  const { code, stderr } = await landscape.attempt(reconcile, imports);
  expect(code, stderr).to.equal(1);
  expect(stderr, stderr).to.include("nothing was stopped");
  expect(await podIds(pods)).to.deep.equal(before);
  expect(await restoreJobs()).to.deep.equal([]);
  return stderr;
}

export const codeIn = (log) => /--confirm (loss-\w+)/.exec(log)[1];

/** Writes a note four times a second, for this long. Gives each note's name, and when it was answered. */
export async function writeSteadily(garden, seconds) {
  const notes = [];
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(250)) {
    const name = `steady-${Date.now()}`;
    await putNote(garden, name);
    notes.push({ name, at: Date.now() });
  }
  return notes;
}

/** Waits until the newest chain has the revision of this object. With etcd 3.4.16, an older chain may have it too. */
export function shipped(store, { metadata }) {
  return inTime(() => {
    const names = filesIn(store);
    const chain = Math.max(...names.map((name) => Number(/-(\d+)-[0-9a-f]{16}-/.exec(name)?.[1] ?? 0)));
    const changes = new RegExp(`^chains/${chain}-.*/\\d+-(\\d+)-[^/]*age$`);
    return names.some((name) => Number(changes.exec(name)?.[1]) >= Number(metadata.resourceVersion));
  });
}

/** Gives a function that puts the store back as it is now. */
export async function freezeStore({ files }) {
  // The shipper merges its files of changes, so one may go while it is being copied.
  const copy = await inTime(() => {
    const folder = temporaryFolder();
    cpSync(files, folder, { recursive: true });
    return folder;
  });
  return () => {
    rmSync(files, { recursive: true });
    cpSync(copy, files, { recursive: true });
  };
}

/** Gives an empty runtime cluster. The bed ends the pods in good order, so the store is put back as it was before. */
export async function loseCluster(store) {
  const putBack = await freezeStore(store);
  await emptyNode();
  await store.createSecret();
  putBack();
}
