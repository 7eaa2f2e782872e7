// What the scenarios of restores share.
import { expect } from "chai";
import { readdirSync, renameSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runtime, temporaryFolder } from "../../bed/index.ts";
import { reconcile } from "../scenario.ts";
import { claimOf, emptyNode, landscape, podIds, putNote, storedValue } from "./landscape.ts";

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

function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}

/**
 * Replaces the runtime cluster by an empty one. The store keeps only the files `kept`, by default those of now, because
 * the bed takes a while to end the pods. Gives a function that puts the later files back.
 */
export async function loseCluster(store, kept = filesIn(store.files)) {
  await emptyNode();
  await store.createSecret();
  const aside = temporaryFolder();
  const later = filesIn(store.files).filter((file) => !kept.includes(file));
  for (const [index, file] of later.entries()) renameSync(file, join(aside, String(index)));
  return () => {
    for (const [index, file] of later.entries()) {
      mkdirSync(dirname(file), { recursive: true });
      renameSync(join(aside, String(index)), file);
    }
  };
}

export const filesNow = (store) => filesIn(store.files);
