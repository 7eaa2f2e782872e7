// An etcd for this process alone. It listens only on Unix sockets, in a folder that only this user can enter.
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Agent } from "../agent.ts";
import { Failure, messageOf } from "../failure.ts";
import { clusterIdIn, type Header } from "../gateway.ts";
import { lastWordsIn, podFailure } from "../programs.ts";
import { callsTo, type Call } from "./calls.ts";
import { keepLeases, type LeaseKeeper } from "./leases.ts";

export interface ScratchEtcd {
  socket: string;
  call: Call;
  leases: LeaseKeeper;
  /** What it had when it started. */
  start: { clusterId: string; revision: number };
  /** Throws if a lease has ended after all. */
  expectRevision(revision: number): Promise<void>;
}

/** etcd takes a socket's address for a file's name, and wants it to have a port. */
const SOCKET = "client:0";
const START_MS = 10 * 60_000;

const FLAGS = [
  `--listen-client-urls=unix://${SOCKET}`,
  `--advertise-client-urls=unix://${SOCKET}`,
  "--listen-peer-urls=unix://peer:0",
  "--heartbeat-interval=10",
  "--election-timeout=100",
  // One revision can delete any number of keys.
  `--max-txn-ops=${2 ** 30}`,
  `--max-request-bytes=${2 ** 30}`,
  "--quota-backend-bytes=-1",
  // Keeps the log short, in memory and on the disk.
  "--snapshot-count=2000",
  "--max-wals=1",
  "--logger=zap",
  "--log-level=error",
];

const VARIABLES = {
  // Not a flag, because the first releases of 3.4 would refuse it.
  ETCD_UNSAFE_NO_FSYNC: "true",
  // Writes come one after the other, and handing each from thread to thread only costs time.
  GOMAXPROCS: "1",
};

/** Resolves once etcd has ended, with the failure that this is unless etcd was asked to stop. */
async function endOf(child: ChildProcess & { stderr: NodeJS.ReadableStream }, source: string): Promise<Failure> {
  let cause: string | undefined;
  createInterface(child.stderr).on("line", (line) => (cause ??= lastWordsIn(line)));
  const [code, signal] = (await once(child, "close")) as [number | null, string | null];
  if (cause === undefined) return new Failure("etcd", `The scratch etcd has ended with ${signal ?? `code ${code}`}.`);
  const damaged = new Failure("damaged", `etcd cannot read ${source}, which is damaged: ${cause}.`);
  return podFailure("The scratch etcd", cause) ?? damaged;
}

/** The answer comes once etcd has applied all of its log. */
async function positionOf(call: Call): Promise<ScratchEtcd["start"]> {
  const { header } = await call<{ header: Header }>("kv/range", { key: "Lw==", count_only: true });
  return { clusterId: clusterIdIn(header), revision: Number(header.revision) };
}

async function expectRevision(call: Call, expected: number): Promise<void> {
  const { revision } = await positionOf(call);
  if (revision !== expected) throw new Failure("etcd", `The scratch etcd has revision ${revision}, not ${expected}.`);
}

async function startOf(call: Call, isRunning: () => boolean): Promise<ScratchEtcd["start"]> {
  for (;;) {
    try {
      return await positionOf(call);
    } catch (error) {
      if (!isRunning()) throw error;
      await sleep(50);
    }
  }
}

/**
 * Runs `work` on an etcd with the data in `dataFolder`. No lease ends meanwhile. Afterwards, the database file in that
 * folder has every write. `source` names the data in messages.
 */
export async function withScratchEtcd<T>(
  { folders }: Agent,
  { dataFolder, source, flags = [] }: { dataFolder: string; source: string; flags?: string[] },
  work: (etcd: ScratchEtcd) => Promise<T>,
): Promise<T> {
  const cwd = await mkdtemp(join(folders.scratch, "etcd"));
  const socket = join(cwd, SOCKET);
  const args = [`--data-dir=${dataFolder}`, ...FLAGS, ...flags];
  const child = spawn(join(folders.tools, "etcd"), args, { cwd, env: VARIABLES, stdio: ["ignore", "ignore", "pipe"] });
  await once(child, "spawn");
  const ended = endOf(child, source);
  const isRunning = (): boolean => child.exitCode === null && child.signalCode === null;
  const call = callsTo(socket);
  const patience = setTimeout(() => child.kill("SIGKILL"), START_MS);
  let leases: LeaseKeeper | undefined;
  try {
    const start = await startOf(call, isRunning);
    clearTimeout(patience);
    leases = await keepLeases(call);
    const result = await work({
      socket,
      call,
      leases,
      start,
      expectRevision: (revision) => expectRevision(call, revision),
    });
    await leases.stop();
    child.kill("SIGTERM");
    const failure = await ended;
    // Only a stop in good order writes the last changes to the file.
    if (child.signalCode !== "SIGTERM" && child.exitCode !== 0) throw failure;
    return result;
  } catch (error) {
    if (error instanceof Failure) throw error;
    // If etcd has crashed, its own words say more than a broken connection.
    throw (await Promise.race([ended, sleep(2000)])) ?? new Failure("etcd", messageOf(error), { cause: error });
  } finally {
    clearTimeout(patience);
    child.kill("SIGKILL");
    await Promise.all([ended, leases?.stop()]);
  }
}
