// What the test expects of a restore: which one a run may make, and which records that must give.
import { filesIn } from "../stand-ins/agent/store.ts";
import { raftOf } from "../stand-ins/etcd.ts";
import { gardenData, siteOf } from "../world.ts";
import { isStoreSound, isUsual } from "./progress.ts";

const GOES_BACK = "The garden would go back to";
/** What the imports ask for. */
const NEWEST_SNAPSHOT = { text: "latest.db" };

/** By the order in which the files were written, and not by their names. */
function newestInStore({ disk }, landscape, target) {
  const isCandidate = ({ name, content }) =>
    content.records && !name.includes("before-restore") && (target !== NEWEST_SNAPSHOT || !content.revisions);
  const files = filesIn(disk, `store:${landscape}`).filter(isCandidate);
  return files.sort((one, other) => one.time - other.time).at(-1)?.content;
}

/** `survivor` is the data of an etcd without a quorum. Undefined for the newest data of a store that two gardens share. */
export function recordsAt(world, landscape, target, survivor) {
  if (target.records || world.hasTwins) return target.records;
  const stored = newestInStore(world, landscape, target);
  const isSurvivorNewer = survivor && target !== NEWEST_SNAPSHOT && survivor.revision >= (stored?.revision ?? 0);
  return (isSurvivorNewer ? survivor : stored)?.records;
}

/** The restore whose data this run has checked, or else the one that an earlier run has begun. */
export function begunBy(before, run) {
  const { operation, cluster, landscape, wish, confirmedText, confirmed } = run;
  const earlier = before.begun[cluster];
  const check = run.doneTasks.findLast(({ task }) => task === "prepare" || task === "verify");
  if (!check || !run.isReconciling) return earlier;

  const isImported = wish?.restore !== undefined && check.target.name === NEWEST_SNAPSHOT.text;
  const resumed = operation === "restore" || isImported ? undefined : earlier;
  const target = operation === "restore" ? run.target : (resumed?.target ?? NEWEST_SNAPSHOT);
  const site = siteOf(before, cluster);
  const survivor = raftOf(site).leader === undefined ? gardenData(site) : undefined;
  const hasNoOtherFault =
    isUsual(before) && isStoreSound(before) && (before.applied === wish || operation === "restore");
  return {
    target,
    id: isImported ? wish.restore : resumed?.id,
    records: recordsAt(before, landscape, target, survivor),
    isConfirmed: confirmedText.includes(GOES_BACK) || (earlier?.target.text === target.text && earlier.isConfirmed),
    codes: [...(earlier?.codes ?? []), ...confirmed.map(({ code }) => code)],
    wasOnlyKilled: run.wasKilled && hasNoOtherFault,
    faults: before.faults,
    given: before.given,
    wish,
  };
}
