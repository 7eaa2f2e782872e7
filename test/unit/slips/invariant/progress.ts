// An engine that refused everything would lose nothing. So ordinary changes must pass unattended, and a code must work.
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

/** Whether the usual command brings a change that a git workflow makes every day. */
export function isOrdinary({ applied: from, wishes: { production: to }, slip, clusters }) {
  if (!from || Object.keys(slip).length > 0) return false;
  const dropped = from.objects.filter((entry) => !to.objects.includes(entry));
  const added = to.objects.filter((entry) => !from.objects.includes(entry));
  return (
    (to === from || (to.objects.length > 0 && to.administrators.length > 0)) &&
    dropped.length <= MOST_DROPPED &&
    dropped.every((entry) => isOrdinaryDrop(entry, clusters.production, to.objects)) &&
    added.every((entry) => PLAIN.test(entry) || /^(crd|gardenNamespace)$/.test(entry)) &&
    to.restore === from.restore &&
    to.restoreFrom === from.restoreFrom
  );
}

function crashOf(error) {
  if (error instanceof TypeError || error instanceof RangeError) return [error.stack];
  return error?.cause ? crashOf(error.cause) : [];
}

export function judgeProgress(before, run) {
  if (run.wasKilled) return;
  const errors = run.results.flatMap(({ error }) => error ?? []);
  const messages = errors.map(({ message }) => message);
  forbid("the run has crashed", errors.flatMap(crashOf));
  if (run.operation === "reconcile" && isOrdinary(before)) forbid("an ordinary change has failed", messages);
  if (run.plan?.confirmations.length > 0 && run.confirmedText !== "") {
    forbid(
      "the code of the plan was not enough",
      run.confirmations.map(({ text }) => text),
    );
  }
}
