// Everything that a run writes to has an owner.
import { keysIn } from "../keys.ts";
import { SHIPPER_POD } from "../stand-ins/shipper.ts";
import { CLUSTERS, gardenData, siteOf } from "../world.ts";
import { forbid, isOfJob, writesOf } from "./breach.ts";

const SECOND_WRITER = "Another garden with these keys still writes";

/** A run can notice a garden in another cluster only while that garden ships its changes. */
function judgeSecondWriter(before, after, run) {
  if (!run.hasRestored || gardenData(siteOf(before, run.cluster)) || before.begun[run.cluster]) return;
  const { garden } = gardenData(siteOf(after, run.cluster));
  const hasShipped = ({ storage }) => run.fileLog.some(({ writer }) => writer.site.storage === storage);
  const isOriginal = (site) =>
    gardenData(site)?.garden === garden && site.storage.get("Pod", "garden", SHIPPER_POD) && hasShipped(site);
  const originals = CLUSTERS.filter((name) => name !== run.cluster && isOriginal(siteOf(after, name)));
  if (!run.confirmedText.includes(SECOND_WRITER)) forbid("a copy now shares the store of the garden in", originals);
}

export function judgeOwners(before, after, run) {
  const owner = before.owners[run.cluster] ?? run.installation;
  // Without the state, only a Job can find out whose the store is.
  const writes = writesOf(run).filter((write) => !isOfJob(write));
  if (owner !== run.installation) forbid(`the imports of ${run.installation} have written to ${owner}`, writes);
  const losesKeys = (path) => keysIn(before.files[path]).some((key) => !keysIn(after.files[path]).includes(key));
  const replaced = Object.keys(before.files).filter((path) => before.files[path] !== after.files[path]);
  forbid("an exports file has lost a key", replaced.filter(losesKeys));
  judgeSecondWriter(before, after, run);
}
