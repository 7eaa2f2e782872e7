// Saves a snapshot of etcd to a local file, and checks it.
import { createHash } from "node:crypto";
import { chmod, open } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Agent } from "../agent.ts";
import { failAs, Failure, messageOf } from "../failure.ts";
import { readPosition, withGateway, type Position } from "../gateway.ts";
import { runProgram, runSnapshotTool } from "../programs.ts";
import type { EtcdEndpoint } from "../protocol.ts";
import { waitUntilAdmitted } from "../reach.ts";

const CHECKSUM_BYTES = 32;
const ATTEMPTS = 3;

export interface SavedSnapshot {
  /** Where etcd was just before the snapshot. */
  before: Position;
  revision: number;
  /** Nothing in the snapshot was written later. */
  time: string;
}

async function receive({ folders }: Agent, { url, tlsFolder }: EtcdEndpoint, path: string): Promise<void> {
  const tls = [`--cacert=${tlsFolder}/ca.crt`, `--cert=${tlsFolder}/tls.crt`, `--key=${tlsFolder}/tls.key`];
  const flags = [`--endpoints=${url}`, ...tls, "--dial-timeout=30s", "--command-timeout=30m"];
  await runProgram(join(folders.tools, "etcdctl"), [...flags, "snapshot", "save", path]);
  // A copy in a folder keeps this mode, and the pod that reads it may run as another user.
  await chmod(path, 0o644);
}

/** Gives the newest revision that has a record in the file. etcdctl saves etcd's checksum, but does not compare it. */
async function check(agent: Agent, path: string): Promise<number> {
  const file = await open(path);
  try {
    const end = (await file.stat()).size - CHECKSUM_BYTES;
    const { buffer } = await file.read(Buffer.alloc(CHECKSUM_BYTES), 0, CHECKSUM_BYTES, end);
    const hash = createHash("sha256");
    await pipeline(file.createReadStream({ start: 0, end: end - 1 }), hash);
    if (!hash.digest().equals(buffer)) throw new Error("its checksum is wrong");
  } finally {
    await file.close();
  }
  const status = await runSnapshotTool(agent, ["status", "--write-out=json", path]);
  return (JSON.parse(status) as { revision: number }).revision;
}

/** After a restore, or a compaction up to a deletion, etcd is at a revision that has no record. */
async function isCompactedUpTo(etcd: EtcdEndpoint, revision: number): Promise<boolean> {
  try {
    await withGateway(etcd, (gateway) => gateway.call("kv/range", { key: "Lw==", revision: revision - 1 }));
    return false;
  } catch (error) {
    if (!messageOf(error).includes("has been compacted")) throw error;
    return true;
  }
}

/** The snapshot holds every write that etcd had answered before this call. */
export async function saveSnapshot(agent: Agent, etcd: EtcdEndpoint, path: string): Promise<SavedSnapshot> {
  await waitUntilAdmitted(etcd);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const before = await withGateway(etcd, readPosition);
    await receive(agent, etcd, path).catch(failAs("etcd", "Cannot take a snapshot of etcd"));
    const time = new Date().toISOString();
    if ((await withGateway(etcd, readPosition)).clusterId !== before.clusterId) {
      throw new Failure("etcd", "etcd was replaced while its snapshot was taken.");
    }
    const recorded = await check(agent, path).catch(
      failAs("damaged", "etcd's snapshot fails its check, so it was not stored"),
    );
    // An etcd that was never written to is at revision 1.
    const revision = Math.max(recorded, 1);
    if (revision >= before.revision) return { before, revision, time };
    if (await isCompactedUpTo(etcd, before.revision)) return { before, revision: before.revision, time };
  }
  throw new Failure("etcd", `${ATTEMPTS} snapshots came from a member of etcd that lags behind the others.`);
}
