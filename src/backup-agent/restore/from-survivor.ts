// After a lost quorum, the newest data is with a surviving member, in the store, or in both together.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { log, type Agent } from "../agent.ts";
import { Failure, messageOf } from "../failure.ts";
import { runSnapshotTool } from "../programs.ts";
import type { Catalog, Examined, Point } from "../protocol.ts";
import { fetchSnapshot, readCatalog, readRevisions } from "../read.ts";
import { compareWithSurvivor, type StoreView } from "../rules/survivor.ts";
import { describePoint, newestSnapshot } from "../rules/target.ts";
import { clearAlarms } from "./alarms.ts";
import { replayFrom, type Examination } from "./from-store.ts";
import { readObjects } from "./objects.ts";
import { withScratchEtcd, type ScratchEtcd } from "./scratch-etcd.ts";
import { copySurvivor, type SurvivorCopy } from "./survivor-copy.ts";

const SOURCE = "the surviving member's data";
const LISTING_MS = 60_000;

interface SurvivorExamination extends Examination {
  survivor: string;
  hasStore: boolean;
}

/** A snapshot of Groundwork 0.2.0 has no revision in its name. */
async function viewWithoutChains(agent: Agent, catalog: Catalog, revision: number): Promise<StoreView> {
  const snapshot = newestSnapshot(catalog);
  if (!snapshot) return {};
  const path = join(agent.folders.scratch, "snapshot.db");
  await fetchSnapshot(agent, snapshot, path);
  const status = await runSnapshotTool(agent, ["status", path, "--write-out=json"]).finally(() => rm(path));
  return (JSON.parse(status) as { revision: number }).revision > revision ? { newer: snapshot } : {};
}

async function viewStore(agent: Agent, start: ScratchEtcd["start"]): Promise<StoreView> {
  const catalog = await Promise.race([readCatalog(agent), sleep(LISTING_MS, undefined, { ref: false })]);
  if (!catalog) throw new Error("The store does not answer");
  return compareWithSurvivor(catalog, start) ?? viewWithoutChains(agent, catalog, start.revision);
}

/** The log of a leader that was cut off may end with writes that the others never took. */
async function endsAsInStore(
  agent: Agent,
  { call, start: { revision } }: ScratchEtcd,
  chain: string,
): Promise<boolean> {
  for await (const { changes } of readRevisions(agent, { chain, after: revision - 1, last: revision })) {
    for (const change of changes) {
      const { kvs: [now] = [] } = await call<{ kvs?: { value?: string; mod_revision: string }[] }>("kv/range", {
        key: change.key,
      });
      const isPut =
        change.type === "put" && now?.mod_revision === String(revision) && (now.value ?? "") === change.value;
      if (change.type === "delete" ? now !== undefined : !isPut) return false;
    }
  }
  return true;
}

/** Undefined if the store's changes do not lead from the survivor's data to `to`. */
async function catchUp(
  agent: Agent,
  etcd: ScratchEtcd,
  from: Examined["reached"],
  to: Point,
): Promise<Examined["reached"] | undefined> {
  const { chain, revision: last } = to;
  if (chain === undefined || chain !== from.chain || last === undefined) return undefined;
  try {
    if (!(await endsAsInStore(agent, etcd, chain))) return undefined;
    return await replayFrom(agent, etcd, from, { chain, after: from.revision, last });
  } catch (error) {
    log(`The store's changes do not lead on from ${SOURCE}: ${messageOf(error)}`);
    return undefined;
  }
}

async function examine(
  agent: Agent,
  etcd: ScratchEtcd,
  copy: SurvivorCopy,
  examination: SurvivorExamination,
): Promise<Examined | Point> {
  const warnings = await clearAlarms(etcd.call, SOURCE);
  if (!(await copy.hasKeptLog())) {
    warnings.push(
      "Groundwork cannot show that etcd has read all of the surviving member's log. Its last writes may be lost.",
    );
  }
  const unseen = (error: unknown): StoreView => {
    warnings.push(`The store may have newer data than the surviving member, but cannot be read: ${messageOf(error)}`);
    return {};
  };
  const { chain, newer } = examination.hasStore ? await viewStore(agent, etcd.start).catch(unseen) : {};
  const from = { chain, revision: etcd.start.revision, time: copy.time };
  const reached = newer ? await catchUp(agent, etcd, from, newer) : from;
  if (!reached) return newer ?? from;
  const read = await readObjects(agent, etcd.call, { ...examination, source: SOURCE });
  await etcd.expectRevision(reached.revision);
  const replayedRevisions = reached.revision - from.revision;
  return { replayedRevisions, reached, counts: read.counts, warnings: [...warnings, ...read.warnings] };
}

/** Leaves the data in `examination.dataFolder`. Or says why the store must be used in its place. */
export async function examineSurvivor(
  agent: Agent,
  examination: SurvivorExamination,
): Promise<Examined | { unused: string }> {
  try {
    const copy = await copySurvivor(agent, examination.survivor, examination);
    const options = { ...examination, source: SOURCE, flags: ["--force-new-cluster"] };
    const outcome = await withScratchEtcd(agent, options, (etcd) => examine(agent, etcd, copy, examination));
    if ("counts" in outcome) return outcome;
    return { unused: `The store has newer data than the surviving member, up to ${describePoint(outcome)}.` };
  } catch (error) {
    // Any other failure says nothing against the data, and the store may have less.
    if (!examination.hasStore || !(error instanceof Failure) || error.code !== "damaged") throw error;
    return { unused: `${error.message.replace(/\.?$/, ".")} Writes that the store does not have are lost.` };
  }
}
