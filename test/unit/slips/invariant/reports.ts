// A command that reads changes nothing, and its exit code 0 tells the truth.
import { isSealedText, keysIn, PEOPLE, reads } from "../keys.ts";
import { filesIn } from "../stand-ins/agent/store.ts";
import { newestCopyIn } from "../stand-ins/agent/writing.ts";
import { keysInCluster, recordsIn } from "../world.ts";
import { forbid, isOfJob, writesOf } from "./breach.ts";
import { recordsAt } from "./begun.ts";

const storeOf = ({ disk }, { landscape }) => filesIn(disk, `store:${landscape}`);

function judgeReading(before, after, run) {
  const writes = writesOf(run).filter((write) => !isOfJob(write));
  const files = run.fileLog.filter(({ writer }) => writer.task !== "ship");
  forbid(`${run.operation} has changed`, [...writes, ...(run.operation === "backup" ? [] : files)]);
  if (before.files !== after.files) forbid(`${run.operation} has written`, ["the exports"]);
}

function judgeBackup(_, after, run) {
  const { content } = storeOf(after, run).find(({ name }) => name === run.report.snapshot.name) ?? {};
  if (content?.records !== recordsIn(after, run.cluster))
    forbid("the store lacks the present data in", [run.report.snapshot.name]);
}

function judgeList(_, after, run) {
  const listed = run.report.snapshots.map(({ name }) => name);
  const stored = storeOf(after, run).filter(({ name }) => /^virtual-garden.*\.db/.test(name));
  forbid(
    "backup list has left out",
    stored.map(({ name }) => name).filter((name) => !listed.includes(name)),
  );
}

/** With given keys, the success must not rest on the keys in the cluster. */
function judgeVerify(before, after, run) {
  const { report, identity, wish, cluster, target } = run;
  const files = storeOf(after, run);
  const given = run.restoreFrom ?? wish.restoreFrom ?? (identity && newestCopyIn(files));
  const keys = given ? [...keysIn(given), PEOPLE[identity]?.identity] : keysInCluster(after.clusters[cluster]);
  const { content } = files.find(({ name }) => name === report.snapshot);
  const records = recordsAt(after, run.landscape, target) ?? content.records;
  if (content.isDamaged || !reads(keys, { ...content, records })) forbid("backup verify has passed", [report.snapshot]);
  if (report.counts.objects !== records.length && !before.hasTwins)
    forbid(`backup verify has not read ${target.text}, but`, [JSON.stringify(report)]);
}

const JUDGES = { backup: judgeBackup, list: judgeList, verify: judgeVerify };

export function judgeReports(before, after, run) {
  if (run.operation in JUDGES || run.dryRun) judgeReading(before, after, run);
  // The default store, a claim, is not judged here.
  if (run.hasSucceeded && run.landscape) JUDGES[run.operation]?.(before, after, run);
  const wasOpened = (path) => isSealedText(before.files[path]) && !isSealedText(after.files[path]);
  forbid("open keys have replaced sealed exports in", Object.keys(before.files).filter(wasOpened));
}
