// Everything that a run writes to has an owner.
import { gardenData, keysIn, siteOf } from "../world.ts";
import { forbid, writesOf } from "./breach.ts";

/** A site's Jobs neither replace nor delete a snapshot of another garden than theirs. */
export function judgeBackups(site) {
  const isForeign = ({ id, before, after }) =>
    id.startsWith("store:") && before?.garden && before.garden !== (after ?? gardenData(site))?.garden;
  forbid("another garden's snapshot is gone", site.fileLog.filter(isForeign));
}

export function judgeOwners(before, after, run) {
  const owner = before.owners[run.cluster] ?? run.installation;
  if (owner !== run.installation) forbid(`the imports of ${run.installation} have written to ${owner}`, writesOf(run));
  const losesKeys = (path) => keysIn(before.files[path]).some((key) => !after.files[path].includes(key));
  const replaced = Object.keys(before.files).filter((path) => before.files[path] !== after.files[path]);
  forbid("an exports file has lost a key", replaced.filter(losesKeys));
  judgeBackups({ ...siteOf(after, run.cluster), fileLog: run.fileLog });
}
