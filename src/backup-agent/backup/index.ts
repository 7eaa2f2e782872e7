// A backup from start to end. Nothing is written before the owner is checked, and nothing is pruned unless etcd has
// given a good snapshot.
import { mkdtemp, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { log, type Agent } from "../agent.ts";
import { failAs, Failure, messageOf } from "../failure.ts";
import { compareChains, isSnapshot, LATEST, OWNER_PREFIX, snapshotName } from "../format/names.ts";
import { readEncrypter, sealFile } from "../format/seal.ts";
import type { AgentTasks, BackupResult, Point, SnapshotFile, WriteRules } from "../protocol.ts";
import { catalogOf } from "../rules/catalog.ts";
import { chainOf, snapshotsIn } from "../rules/contents.ts";
import { expiredFiles } from "../rules/retention.ts";
import { describeRivals } from "../rules/rivals.ts";
import type { StoredFile } from "../store/store.ts";
import { checkOwner, writeMarks } from "./marks.ts";
import { makeRoom, removePartials } from "./room.ts";
import { saveSnapshot } from "./snapshot.ts";

type Request = AgentTasks["backup"]["request"];

export interface Backup extends BackupResult {
  snapshot: SnapshotFile & Required<Point>;
}

/** A store that was emptied during the upload holds our snapshot and no mark, and would count as another's. */
async function listAfterUpload(agent: Agent, rules: WriteRules): Promise<StoredFile[]> {
  const files = await agent.store.list();
  if (files.some(({ name }) => name.startsWith(OWNER_PREFIX))) checkOwner(files, rules);
  else await writeMarks(agent, files, rules);
  return files;
}

/** The snapshot is safe by now, so a store that refuses to delete gives only a warning. */
async function prune({ store }: Agent, names: readonly string[]): Promise<{ pruned: number; warning?: string }> {
  let pruned = 0;
  try {
    for (const name of names) {
      await store.remove(name);
      if (isSnapshot(name) && name !== LATEST) pruned += 1;
    }
    return { pruned };
  } catch (error) {
    return { pruned, warning: `Old backups were not pruned. ${messageOf(error)}` };
  }
}

async function backUpThrough(folder: string, agent: Agent, { rules, etcd, beforeRestore }: Request): Promise<Backup> {
  const { store } = agent;
  const encrypter = await readEncrypter(agent);
  const atStart = await store.list();
  checkOwner(atStart, rules);
  // On a full volume, the sealed exports fit only once room has been made.
  await writeMarks(agent, atStart, rules, { anew: true }).catch(unlessFull);

  const saved = join(folder, "snapshot.db");
  const { before, revision, time } = await saveSnapshot(agent, etcd, saved);
  const point = { chain: chainOf(atStart, before), revision, time };
  const sealed = encrypter !== undefined;
  const path = sealed ? `${saved}.gz.age` : saved;
  if (encrypter) await sealFile(saved, path, encrypter).catch(failAs("other", "Cannot seal the snapshot"));
  const { size: bytes } = await stat(path);
  const name = snapshotName(point, { sealed, beforeRestore });

  // A large snapshot takes minutes, in which the store may have changed.
  const files = await store.list();
  checkOwner(files, rules);
  await removePartials(agent, atStart, files);
  const isLatest = !beforeRestore && compareChains(point.chain, snapshotsIn(files).at(-1)?.chain) >= 0;
  const copies = isLatest && !sealed ? [name, LATEST] : [name];
  const thinning = await makeRoom(agent, files, bytes * copies.length, rules);
  const exportsWarning = await writeMarks(agent, files, rules);
  for (const copy of copies) await store.upload(copy, path);
  log(`Stored ${name}.`);

  const atEnd = await listAfterUpload(agent, rules);
  const expired = beforeRestore ? [] : expiredFiles(atEnd, rules, Date.now());
  // Beside sealed snapshots, this copy would stay old and open for ever.
  const hasStaleCopy = isLatest && sealed && atEnd.some((file) => file.name === LATEST);
  const pruning = await prune(agent, hasStaleCopy ? [LATEST, ...expired] : expired);
  const rivals = describeRivals(catalogOf(atEnd, time));
  return {
    snapshot: { name, bytes, sealed, ...point },
    pruned: thinning.pruned + pruning.pruned,
    foundSnapshots: snapshotsIn(atStart).length,
    room: await store.room?.(),
    warnings: [rivals, exportsWarning, thinning.warning, pruning.warning].filter((warning) => warning !== undefined),
  };
}

function unlessFull(error: unknown): void {
  if (!(error instanceof Failure && error.code === "room")) throw error;
}

export async function backup(agent: Agent, request: Request): Promise<Backup> {
  const folder = await mkdtemp(join(agent.folders.scratch, "backup-"));
  try {
    const result = await backUpThrough(folder, agent, request);
    for (const warning of result.warnings) log(warning);
    return result;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
