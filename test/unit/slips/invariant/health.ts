// Healthy means seen.
import { troublesOf } from "../../../../src/operation/reports/troubles.ts";
import { keysIn } from "../keys.ts";
import { raftOf } from "../stand-ins/etcd.ts";
import { isServing } from "../stand-ins/shipper.ts";
import { exportsOf, filesOf, siteOf, writingKey } from "../world.ts";
import { forbid } from "./breach.ts";
import { isPlain, isStoreSound } from "./progress.ts";

/** Backups are hourly. */
const OLDEST_BACKUP_MS = 3 * 3_600_000;

/** What is wrong with the control plane, as the world knows it. */
function faultsOf(world, cluster) {
  const site = siteOf(world, cluster);
  const { data, running, leader } = raftOf(site);
  if (leader === undefined) return ["etcd has no quorum"];
  const isFresh = ({ path, content, time }) =>
    /\.db(\.gz\.age)?$/.test(path) && content.garden === data.garden && Date.now() - time < OLDEST_BACKUP_MS;
  const faults = {
    "a member is down": running.length < data.members.length,
    "a claim is being deleted": site.storage
      .list("PersistentVolumeClaim")
      .some(({ metadata }) => metadata.deletionTimestamp),
    "there is no fresh backup": !filesOf(world).some(isFresh) && !world.hasUnseenDamage,
    "no exports hold the key": !exportsOf(world).flatMap(keysIn).includes(writingKey(site.storage)),
    "the garden's clients are stopped": !isServing(site),
  };
  return Object.keys(faults).filter((fault) => faults[fault]);
}

export function judgeStatus(world, { results, cluster }) {
  const troubles = results.map(({ value, error }) => (error ? [error.message] : troublesOf(value)));
  const faults = faultsOf(world, cluster);
  if (results[0]?.name === "control-plane" && troubles[0].length === 0) forbid("status says healthy, although", faults);
  const isUntouched = world.applied === world.wishes.production && isPlain(world) && isStoreSound(world);
  if (isUntouched && faults.length === 0) forbid("status finds trouble in a sound landscape", troubles.flat());
}
