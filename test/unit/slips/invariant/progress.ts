// An engine that refused everything would lose nothing. So ordinary changes must pass unattended, and a code must work.
import { hasHalfDoneRestore } from "../world.ts";
import { forbid } from "./breach.ts";
import { isUsers } from "./losses.ts";

const PLAIN = /^(notes|profile|cloudKey)'?$/;
const MOST_DROPPED = 2;

function isOrdinaryDrop(entry, storage, kept) {
  if (entry === "crd") return storage.list("Widget").length === 0;
  if (entry === "notes") return !storage.list("ConfigMap").some(isUsers);
  if (entry !== "project") return PLAIN.test(entry);
  const isInUse = storage.all().some((live) => live.metadata.namespace === "garden-dev" && isUsers(live));
  return !isInUse && !kept.some((other) => other.startsWith("project"));
}

/** Whether the next command has production's own flags. With `isPlain`, it is also given no keys. */
export const isUsual = ({ slip }) => Object.keys(slip).length === 0;
export const isPlain = (world) => isUsual(world) && !world.given.identity && !world.given.restoreFrom;
export const isStoreSound = ({ faults }) => !faults.some((name) => /store|File/i.test(name));

/** Whether the usual command brings a change that a git workflow makes every day. */
function isOrdinary(world) {
  const { applied: from, clusters } = world;
  const to = world.wishes.production;
  if (!from || !isPlain(world)) return false;
  const changesBackups = ["recipient", "sealed", "continuous", "rotation"].some((field) => to[field] !== from[field]);
  if (changesBackups && !isStoreSound(world)) return false;
  const dropped = from.objects.filter((entry) => !to.objects.includes(entry));
  const added = to.objects.filter((entry) => !from.objects.includes(entry));
  return (
    (to === from || (to.objects.length > 0 && to.administrators.length > 0)) &&
    dropped.length <= MOST_DROPPED &&
    dropped.every((entry) => isOrdinaryDrop(entry, clusters.production, to.objects)) &&
    added.every((entry) => PLAIN.test(entry) || /^(crd|gardenNamespace)$/.test(entry)) &&
    (to.recipient !== undefined || from.recipient === undefined) &&
    to.restore === from.restore &&
    to.restoreFrom === from.restoreFrom
  );
}

/** Whether nothing but a kill has come between the start of a restore and this run. */
function continuesRestore(world, { operation, cluster, target }) {
  const begun = world.begun[cluster];
  if (!begun?.wasOnlyKilled || begun.faults !== world.faults || begun.wish !== world.wishes.production) return false;
  const isSameCommand = operation === "restore" && target.text === begun.target.text && world.given === begun.given;
  const needsNoRequest = operation === "reconcile" && isPlain(world) && hasHalfDoneRestore(world.clusters[cluster]);
  return isUsual(world) && (isSameCommand || needsNoRequest);
}

function crashOf(error) {
  if (error instanceof TypeError || error instanceof RangeError) return [error.stack];
  return error?.cause ? crashOf(error.cause) : [];
}

export function judgeProgress(before, run) {
  if (run.wasKilled) return;
  const errors = run.results.length > 0 ? run.results.flatMap(({ error }) => error ?? []) : [run.error ?? []].flat();
  const messages = errors.map(({ message }) => message);
  forbid("the run has crashed", errors.flatMap(crashOf));
  if (run.operation === "reconcile" && isOrdinary(before)) forbid("an ordinary change has failed", messages);
  if (run.isReconciling && continuesRestore(before, run) && run.confirmations.length === 0) {
    forbid("the run after a killed restore has failed", messages);
  }
  if (run.plan?.confirmations.length > 0 && run.confirmedText !== "") {
    forbid(
      "the code of the plan was not enough",
      run.confirmations.map(({ text }) => text),
    );
  }
}
