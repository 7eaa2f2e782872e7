// Reads a store's folder in this process, to compare it with what a test has written to etcd.
import { expect } from "chai";
import { resolveTarget } from "../../../src/backup-agent/index.ts";
import { readCatalog, readRevisions } from "../../../src/backup-agent/read.ts";
import { folderStore } from "../../../src/backup-agent/store/folder.ts";
import { eventually } from "../../bed/eventually.ts";
import { RULES, secretsFolder, startAgent } from "./agent.ts";
import { base64 } from "./etcd.ts";
import { freePort, newFolder, tools } from "./processes.ts";

export const QUICK = { storeMs: 200, checkMs: 600, stallMs: 1500 };

/** An `Agent` for calls in this process. */
export function agentOn(store, secrets = {}) {
  return {
    store: folderStore(store.folder),
    folders: { tools, scratch: newFolder(), secrets: secretsFolder(secrets) },
  };
}

export const catalogOf = (store) => readCatalog({ store: folderStore(store.folder) });

/** A shipper with short timers, unless `pace` says otherwise. */
export async function startShipper(store, endpoint, { pace = QUICK, rules = RULES, ...options } = {}) {
  const port = await freePort();
  const shipper = startAgent("ship", store, { rules, etcd: endpoint, port, pace }, options);
  const status = async () => (await fetch(`http://127.0.0.1:${port}/status?timeout=10s`)).json();
  /** Waits for a status that passes the check, and gives it. */
  async function until(check) {
    let last;
    return eventually(async () => check((last = await status())) && last).catch((cause) => {
      throw new Error(`The shipper's status is ${JSON.stringify(last)}, not ${check}:\n${shipper.log}`, { cause });
    });
  }
  const stored = (revision) => until((now) => now.stored?.revision >= revision);
  return Object.assign(shipper, { status, until, stored });
}

/** Every revision of a span that the store has as a change. */
export async function revisionsOf(store, { chain, from, to }, secrets) {
  const revisions = [];
  const replay = { chain, after: from.revision, last: to.revision };
  for await (const revision of readRevisions(agentOn(store, secrets), replay)) revisions.push(revision);
  return revisions;
}

/** Writes all the time, through whichever member answers. `stop` gives the answered writes. */
export function writeSteadily(etcd, pauseMs = 40) {
  const writes = [];
  let isRunning = true;
  const running = (async () => {
    for (let count = 0; isRunning; count++) {
      const change = { type: "put", key: base64(`/steady/${count % 7}`), value: base64(`value ${count}`) };
      const member = etcd.members[count % etcd.members.length];
      const answer = await member.call("kv/put", { key: change.key, value: change.value }).catch(() => undefined);
      if (answer) writes.push({ revision: Number(answer.header.revision), change, at: Date.now() });
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
  })();
  return {
    writes,
    /** Waits for so many more answered writes. */
    async more(count) {
      const wanted = writes.length + count;
      await eventually(() => writes.length >= wanted);
    },
    async stop() {
      isRunning = false;
      await running;
      return writes;
    },
  };
}

/** The store has one span, `latest` is its end, and it holds each of the writes. */
export async function expectWhole(store, writes, secrets) {
  const catalog = await catalogOf(store);
  expect(catalog.spans).to.have.length(1);
  const [span] = catalog.spans;
  expect(resolveTarget(catalog, { kind: "latest" }).point.revision).to.be.at.least(writes.at(-1).revision);
  const changes = new Map((await revisionsOf(store, span, secrets)).map((one) => [one.revision, one.changes]));
  for (const { revision, change } of writes) expect(changes.get(revision), `${revision}`).to.deep.equal([change]);
}
