// Saves a snapshot of etcd to a local file, and checks it.
import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { Agent } from "../agent.ts";
import { failAs, Failure } from "../failure.ts";
import { openGateway, readPosition, type Gateway, type Position } from "../gateway.ts";
import { runSnapshotTool } from "../programs.ts";
import type { EtcdEndpoint } from "../protocol.ts";

const SILENCE_MS = 120_000;

export interface SavedSnapshot {
  /** Where etcd was just before the snapshot. */
  before: Position;
  revision: number;
  /** Nothing in the snapshot was written later. */
  time: string;
}

/** etcd's last answer is the SHA-256 of all others, and belongs to the file. Returns when the first one came. */
async function receive(gateway: Gateway, path: string): Promise<string> {
  const hash = createHash("sha256");
  let time: string | undefined;
  let last = Buffer.alloc(0);
  await pipeline(async function* () {
    for await (const { blob = "" } of gateway.stream<{ blob?: string }>("maintenance/snapshot", {}, SILENCE_MS)) {
      time ??= new Date().toISOString();
      hash.update(last);
      last = Buffer.from(blob, "base64");
      yield last;
    }
  }, createWriteStream(path)).catch(failAs("other", "Cannot write the snapshot to the pod's scratch folder"));
  if (time === undefined || !hash.digest().equals(last)) {
    throw new Failure("etcd", "etcd's snapshot is incomplete: its checksum is wrong or missing.");
  }
  return time;
}

export async function saveSnapshot(agent: Agent, etcd: EtcdEndpoint, path: string): Promise<SavedSnapshot> {
  const gateway = await openGateway(etcd);
  try {
    // On one connection, the member that gives the snapshot has just shown that it has every write.
    const before = await readPosition(gateway);
    const time = await receive(gateway, path);
    const status = await runSnapshotTool(agent, ["status", "--write-out=json", path]).catch(
      failAs("damaged", "etcd's snapshot fails its check, so it was not stored"),
    );
    // The tool prints the newest revision that has a record. After a compaction or a restore, etcd's may be higher.
    const revision = Math.max(before.revision, (JSON.parse(status) as { revision: number }).revision);
    return { before, revision, time };
  } finally {
    gateway.close();
  }
}
