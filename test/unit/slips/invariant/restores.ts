// A restore gives up only what it was asked to, brings back the point that was named, and is finished by any next run.
import { SHIPPER, STATEFUL_SET } from "../../../../src/components/gardener/etcd/names.ts";
import { filesIn } from "../stand-ins/agent/store.ts";
import { API_SERVER, isServing } from "../stand-ins/shipper.ts";
import { raftOf } from "../stand-ins/etcd.ts";
import { gardenData, recordsIn, siteOf } from "../world.ts";
import { forbid, writesOf } from "./breach.ts";
import { isStoreSound, isUsual } from "./progress.ts";

const GOES_BACK = "The garden would go back to";
const NEWEST_SNAPSHOT = { text: "latest.db" };

const idsOf = (records) => records.map(({ id }) => id).join() || "none";
const isDown = (site) => raftOf(site).leader === undefined;

/** By the order in which the files were written, and not by their names. Undefined where two gardens have written. */
export function recordsAt(world, { landscape, cluster }, target) {
  if (target.records || world.hasTwins) return target.records;
  const isCandidate = ({ name, content }) =>
    content.records && !name.includes("before-restore") && (target !== NEWEST_SNAPSHOT || !content.revisions);
  const files = filesIn(world.disk, `store:${landscape}`).filter(isCandidate);
  const site = siteOf(world, cluster ?? "spare");
  const survivor = cluster && target !== NEWEST_SNAPSHOT && isDown(site) ? gardenData(site) : undefined;
  const stored = files.sort((one, other) => one.time - other.time).at(-1)?.content;
  return (survivor && !(stored?.revision > survivor.revision) ? survivor : stored)?.records;
}

/** The restore that this run may make: the one that it asks for, or else the one that an earlier run has begun. */
export function begunBy(before, run) {
  const { operation, cluster, wish, fileLog, confirmedText, confirmed } = run;
  const earlier = before.begun[cluster];
  const prepared = fileLog.findLast(({ writer }) => ["prepare", "verify"].includes(writer.task));
  if (!prepared) return earlier;
  const isLatestSnapshot = prepared.writer.target.name === NEWEST_SNAPSHOT.text;
  const isImported = wish?.restore !== undefined && isLatestSnapshot;
  const asked = operation === "restore" ? run.target : isImported ? NEWEST_SNAPSHOT : undefined;
  const target = asked ?? earlier?.target ?? NEWEST_SNAPSHOT;
  const isSame = earlier?.target.text === target.text;
  return {
    target,
    id: isImported ? wish.restore : isSame ? earlier.id : undefined,
    records: recordsAt(before, run, target),
    isConfirmed: confirmedText.includes(GOES_BACK) || (earlier?.isConfirmed ?? false),
    codes: [...(earlier?.codes ?? []), ...confirmed.map(({ code }) => code)],
    wasKilled:
      run.wasKilled && isUsual(before) && isStoreSound(before) && (before.applied === wish || operation === "restore"),
    faults: before.faults,
    given: before.given,
    wish,
  };
}

function judgeGivenUp(before, after, run, begun) {
  if (!gardenData(siteOf(after, run.cluster))) return;
  const undone = recordsIn(before, run.cluster).filter((record) => !recordsIn(after, run.cluster).includes(record));
  // The import needs no code. It gives up what was stored before it first ran, and only that.
  const later = undone.filter(({ afterRestores }) => afterRestores.includes(begun?.id));
  if (begun?.id) forbid("a restore has run again, and has undone", later);
  else if (!begun?.isConfirmed) forbid("the garden has lost these without a confirmation", undone);
}

function judgeStopping(before, after, run) {
  const swaps = run.fileLog.flatMap(({ writer }) => writer.workloadsThen ?? []).map(({ metadata }) => metadata.name);
  const usesEtcd = (name) => [API_SERVER, SHIPPER, STATEFUL_SET].some((ref) => name.startsWith(ref.name));
  forbid("a member's data was moved while these ran", swaps.filter(usesEtcd));

  if (run.operation === "restore" && run.hasRestored && !isServing(siteOf(after, run.cluster))) {
    forbid(
      "a restore has left the garden down, and asks",
      run.confirmations.map(({ text }) => text),
    );
  }

  if (!run.error || run.wasKilled || !run.isReconciling || run.hasRestored || before.begun[run.cluster]) return;
  const stops = ({ action, id }) => action === "delete" && /^(Deployment|CronJob|StatefulSet)\//.test(id);
  if (run.fileLog.some(({ writer }) => writer.task === "swap")) return;
  forbid("a restore has failed its checks, and has stopped", writesOf(run).filter(stops));
  if (isServing(siteOf(before, run.cluster)) && !isServing(siteOf(after, run.cluster))) {
    forbid("a run has failed, and has left the garden down", [run.error.message]);
  }
}

function judgeOutcome(before, after, run, begun) {
  const { cluster, report, target, hasRestored } = run;
  if (!run.isReconciling || !run.hasSucceeded || run.only?.includes("contents")) return;
  const site = siteOf(after, cluster);
  if (!isServing(site)) forbid("the run has succeeded, although", ["the garden is down"]);
  const leftovers = site.storage
    .list("ConfigMap")
    .filter(({ metadata }) => "groundwork/etcd-restoring" in (metadata.annotations ?? {}));
  forbid(
    "the run has succeeded, and a restore is still half done",
    leftovers.map(({ metadata }) => metadata.name),
  );

  const records = idsOf(recordsIn(after, cluster));
  if (hasRestored && begun.records && records !== idsOf(begun.records)) {
    forbid(`the restore to ${begun.target.text} should give ${idsOf(begun.records)}, and gave`, [records]);
  }
  const made = hasRestored ? begun.target.text : before.lastRestores[cluster];
  if (report && made !== target.text)
    forbid(`the restore to ${target.text} has succeeded, but the last one was to`, [String(made)]);
}

export function judgeRestores(before, after, run) {
  const begun = begunBy(before, run);
  judgeGivenUp(before, after, run, begun);
  judgeStopping(before, after, run);
  judgeOutcome(before, after, run, begun);
}

export function judgeRepeatedRestore({ error, report, fileLog }) {
  forbid("the same restore has failed the second time", error ? [error.message] : []);
  forbid(
    "the same restore has run twice",
    fileLog.filter(({ id }) => id.startsWith("volume:")),
  );
  if (report.result !== "already restored") forbid("the same restore says the second time", [report.result]);
}
