// A restore gives up only what it was asked to, stops nothing before its checks, and brings back the point that was named.
import { SHIPPER, STATEFUL_SET } from "../../../../src/components/gardener/etcd/names.ts";
import { API_SERVER, isServing } from "../stand-ins/shipper.ts";
import { gardenData, hasHalfDoneRestore, recordsIn, siteOf } from "../world.ts";
import { begunBy } from "./begun.ts";
import { forbid, writesOf } from "./breach.ts";

const idsOf = (records) => records.map(({ id }) => id).join() || "none";
const usesEtcd = (name) => [API_SERVER, SHIPPER, STATEFUL_SET].some((ref) => name.startsWith(ref.name));
const stopsWorkload = ({ action, id }) => action === "delete" && /^(Deployment|CronJob|StatefulSet)\//.test(id);

function judgeGivenUp(before, after, run, begun) {
  if (!gardenData(siteOf(after, run.cluster))) return;
  const undone = recordsIn(before, run.cluster).filter((record) => !recordsIn(after, run.cluster).includes(record));
  // The import needs no code. It gives up what was stored before it first ran, and only that.
  const later = undone.filter(({ afterRestores }) => afterRestores.includes(begun?.id));
  if (begun?.id) forbid("a restore has run again, and has undone", later);
  else if (!begun?.isConfirmed) forbid("the garden has lost these without a confirmation", undone);
}

function judgeStopping(before, after, run) {
  const { operation, cluster, error, hasRestored } = run;
  const running = run.fileLog.flatMap(({ writer }) => writer.workloadsThen ?? []).map(({ metadata }) => metadata.name);
  forbid("a member's data was moved while these ran", running.filter(usesEtcd));

  if (!error || run.wasKilled || !run.isReconciling) return;
  const isDown = !isServing(siteOf(after, cluster));
  const questions = run.confirmations.map(({ text }) => text);
  if (operation === "restore" && hasRestored && isDown)
    forbid("a restore has left the garden down, and asks", questions);
  if (hasRestored || hasHalfDoneRestore(before.clusters[cluster])) return;
  forbid("a run has failed its checks, and has stopped", writesOf(run).filter(stopsWorkload));
  if (isDown && isServing(siteOf(before, cluster)))
    forbid("a run has failed, and has left the garden down", [error.message]);
}

function judgeOutcome(before, after, run, begun) {
  const { cluster, report, target, hasRestored } = run;
  if (!run.isReconciling || !run.hasSucceeded || run.only?.includes("contents")) return;
  const site = siteOf(after, cluster);
  if (!isServing(site)) forbid("the run has succeeded, although", ["the garden is down"]);
  if (hasHalfDoneRestore(site.storage)) forbid("the run has succeeded, although", ["a restore is half done"]);

  const records = idsOf(recordsIn(after, cluster));
  if (hasRestored && begun.records && records !== idsOf(begun.records)) {
    forbid(`the restore to ${begun.target.text} should give ${idsOf(begun.records)}, and gave`, [records]);
  }
  const made = hasRestored ? begun.target.text : before.lastRestores[cluster];
  if (report && made !== target.text) {
    forbid(`the restore to ${target.text} has succeeded, but the last one was to`, [String(made)]);
  }
}

export function judgeRestores(before, after, run) {
  const begun = begunBy(before, run);
  judgeGivenUp(before, after, run, begun);
  judgeStopping(before, after, run);
  judgeOutcome(before, after, run, begun);
}

export function judgeRepeatedRestore({ error, report, fileLog }) {
  forbid("the same restore has failed the second time", error ? [error.message] : []);
  const onVolumes = fileLog.filter(({ id }) => id.startsWith("volume:"));
  forbid("the same restore has run twice", onVolumes);
  if (report.result !== "already restored") forbid("the same restore says the second time", [report.result]);
}
