// Restores a point of the store into a scratch etcd.
import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { log, type Agent } from "../agent.ts";
import { failAs, Failure } from "../failure.ts";
import type { Revision } from "../format/changes.ts";
import { isBeforeRestore, LATEST } from "../format/names.ts";
import { runSnapshotTool } from "../programs.ts";
import type { Catalog, Examined, ExamineRequest, SnapshotFile } from "../protocol.ts";
import { fetchSnapshot, readCatalog, readRevisions } from "../read.ts";
import { describePoint, resolveTarget, type Replay } from "../rules/target.ts";
import { clearAlarms } from "./alarms.ts";
import { readObjects } from "./objects.ts";
import { replayRevisions } from "./replay.ts";
import { checkScratchRoom } from "./room.ts";
import { withScratchEtcd, type ScratchEtcd } from "./scratch-etcd.ts";

export interface Examination extends ExamineRequest {
  /** Where the scratch etcd keeps its data. It does not exist yet. */
  dataFolder: string;
  /** Is told the size of the database as soon as that is known, and may throw. */
  onSize?: (bytes: number) => Promise<void>;
}

/** Adds a sentence to a failure that a file of the store has caused. */
function advise(error: unknown, advice: string): never {
  if (!(error instanceof Failure) || !["damaged", "keys"].includes(error.code)) throw error;
  throw new Failure(error.code, `${error.message.replace(/\.?$/, ".")} ${advice}`, { cause: error });
}

function adviceWithout({ spans, snapshots }: Catalog, snapshot: SnapshotFile, isDamaged: boolean): string {
  const { chain, revision = 0 } = snapshot;
  const earlier = snapshots.slice(0, snapshots.indexOf(snapshot));
  const former = earlier.findLast(({ name }) => name !== LATEST && !isBeforeRestore(name));
  if (!former) return "The store has no earlier snapshot.";
  const span = spans.findLast(({ from }) => from.chain === former.chain && from.revision <= (former.revision ?? 0));
  if (!span || former.revision === revision) return `The last snapshot before it is ${former.name}.`;
  if (span.chain !== chain || span.to.revision < revision) {
    return `The last point before it is ${describePoint(span.to)}. To restore that point, name its time.`;
  }
  const point = `The last point that does not need this file is revision ${revision - 1}. To restore it, name that revision.`;
  const removal =
    "Or move the file out of the store: an earlier snapshot and the changes then lead to the later points.";
  return isDamaged ? `${point} ${removal}` : point;
}

/** Gives the SHA-256 of the snapshot's file. */
async function loadSnapshot(
  agent: Agent,
  snapshot: SnapshotFile,
  { dataFolder, onSize }: Examination,
): Promise<string> {
  const path = join(agent.folders.scratch, "snapshot.db");
  await checkScratchRoom(agent.folders.scratch, snapshot.bytes);
  log(`Fetching ${snapshot.name}`);
  const sha256 = await fetchSnapshot(agent, snapshot, path);
  const { size } = await stat(path);
  await onSize?.(size);
  await checkScratchRoom(agent.folders.scratch, size);
  // This compares the file with the checksum at its end.
  await runSnapshotTool(agent, ["restore", path, `--data-dir=${dataFolder}`]).catch(
    failAs("damaged", `${snapshot.name} is damaged, or is no snapshot of etcd`),
  );
  await rm(path);
  return sha256;
}

/** Replays what the scratch etcd lacks of `replay`. `from` is the point that it has. Gives the point reached. */
export async function replayFrom(
  agent: Agent,
  etcd: ScratchEtcd,
  from: Examined["reached"],
  replay: Replay,
): Promise<Examined["reached"]> {
  let reached = from;
  async function* revisions(): AsyncGenerator<Revision> {
    try {
      for await (const next of readRevisions(agent, { ...replay, after: from.revision })) {
        yield next;
        reached = { chain: replay.chain, revision: next.revision, time: next.time };
      }
    } catch (error) {
      advise(error, `The last good point is ${describePoint(reached)}. To restore that point, name its revision.`);
    }
  }
  log(`Replaying the changes after revision ${from.revision}`);
  await replayRevisions(etcd, revisions());
  return reached;
}

/** Leaves the data in `examination.dataFolder`. */
export async function examineStore(agent: Agent, examination: Examination): Promise<Examined> {
  const catalog = await readCatalog(agent);
  const { snapshot, replay } = resolveTarget(catalog, examination.target);
  const { name, chain, time } = snapshot;
  let isLoaded = false;

  async function examine(etcd: ScratchEtcd, sha256: string): Promise<Examined> {
    const { revision } = etcd.start;
    if (revision !== (snapshot.revision ?? revision)) {
      throw new Failure("damaged", `${name} holds revision ${revision}, so it was renamed or replaced.`);
    }
    isLoaded = true;
    const alarms = await clearAlarms(etcd.call, name);
    const from = { chain, revision, time };
    const reached = replay ? await replayFrom(agent, etcd, from, replay) : from;
    const source = replay ? `${name} with the changes up to revision ${reached.revision}` : name;
    const { counts, warnings } = await readObjects(agent, etcd.call, { ...examination, source });
    await etcd.expectRevision(reached.revision);
    const replayedRevisions = reached.revision - revision;
    return { snapshot: { name, sha256 }, replayedRevisions, reached, counts, warnings: [...alarms, ...warnings] };
  }

  try {
    const sha256 = await loadSnapshot(agent, snapshot, examination);
    return await withScratchEtcd(agent, { ...examination, source: name }, (etcd) => examine(etcd, sha256));
  } catch (error) {
    if (isLoaded) throw error;
    advise(error, adviceWithout(catalog, snapshot, error instanceof Failure && error.code === "damaged"));
  }
}
