// Nothing is lost on an omission.
import { DATA_VOLUME } from "../../../../src/components/gardener/etcd/names.ts";
import { keysInCluster, recoverableRecords, stateOf, STATES } from "../world.ts";
import { forbid, writesOf } from "./breach.ts";

const ADMINISTRATORS = "ClusterRoleBinding/groundwork:administrators";
const LISTED = /^(CloudProfile|Project|CustomResourceDefinition)\/|\/(notes|cloud)/;

export const isUsers = ({ metadata }) => metadata.name.startsWith("theirs-");

function judgeObjects({ log, confirmedText, purge }) {
  const gone = log.filter(({ after }) => !after);
  const unnamed = gone.filter(({ id, before }) => isUsers(before) && !confirmedText.includes(id));
  forbid("a user's object is gone, and no confirmation named it", unnamed);
  const isVital = ({ id }) =>
    id === "Namespace/garden" || (!purge && id === `Secret/garden/${STATES["control-plane"]}`);
  forbid("the home of the keys is gone", gone.filter(isVital));
  const stripped = log.filter(({ before, after }) => before?.spec?.description && after && !after.spec.description);
  forbid("a user's field is gone", stripped);
}

function judgeRecords(before, after, run) {
  const left = recoverableRecords(after);
  const lost = [...recoverableRecords(before)].filter((record) => !left.has(record));
  if (!run.purge && !run.confirmedText.includes(DATA_VOLUME)) forbid("data can no longer be restored", lost);
}

/** A backup that is sealed to such a key may lie anywhere. */
function judgeBackupKeys(before, after, { cluster, purge }) {
  const keysOf = ({ clusters }) => keysInCluster(clusters[cluster]).filter((key) => key.startsWith("AGE-"));
  const hasLost = keysOf(before).some((key) => !keysOf(after).includes(key));
  if (hasLost && !purge && stateOf(before.clusters[cluster], "control-plane"))
    forbid("a backup key is gone from", [cluster]);
}

function judgeAccidents(before, run) {
  if (!run.isReconciling || run.confirmedText !== "" || before.hasUnfinishedConfirmation) return;
  const deleted = writesOf(run).filter(({ action }) => action === "delete");
  const binding = deleted.filter(({ id }) => id === ADMINISTRATORS);
  forbid("the last administrator is gone without a confirmation", binding);
  const listed = deleted.filter(({ id }) => LISTED.test(id));
  if (run.wish?.objects.length === 0) forbid("an empty list has pruned without a confirmation", listed);
}

export function judgeLosses(before, after, run) {
  judgeObjects(run);
  judgeRecords(before, after, run);
  judgeBackupKeys(before, after, run);
  judgeAccidents(before, run);
}
