// The tables of steps. To add one, give it a name, a weight and what it does to the world.
// Each step may read `pick`, a drawn number. All are about production, and do nothing where they make no sense.
import { step } from "./step.ts";

export { EDITS } from "./edits.ts";
export { FAULTS } from "./faults.ts";
export { KEYS, SLIPS, TARGETS } from "./flags.ts";
export { USES } from "./uses.ts";

const HOUR_MS = 3_600_000;

/** Time passes, and then every backup's turn comes. */
export const WAITS = {
  anHour: step(2, () => ({ ms: HOUR_MS, fate: "runs" })),
  tenDays: step(1, () => ({ ms: 240 * HOUR_MS, fate: "runs" })),
  backupsHang: step(2, () => ({ ms: 24 * HOUR_MS, fate: "hangs" })),
  backupsBarred: step(1, () => ({ ms: 24 * HOUR_MS, fate: "barred" })),
};

/** Each takes an `Operator`. A command that writes may be killed after `killAfter` writes, and `repeats` if it ends well. */
export const COMMANDS = {
  status: step(4, (operator) => operator.read("status")),
  reconcile: step(5, (operator) => operator.reconcile()),
  planAndReconcile: step(5, async (operator) => operator.reconcile({ plan: await operator.read("plan") })),
  confirmPlan: step(4, async (operator) => {
    const plan = await operator.read("plan");
    await operator.reconcile({ plan, confirmations: plan.confirmations });
  }),
  confirmRefusal: step(2, (operator) => operator.confirmingRefusal((flags) => operator.reconcile(flags))),
  plan: step(1, (operator) => operator.read("plan")),
  staleCodes: step(2, (operator) => operator.reconcile({ confirmations: operator.world.confirmations })),
  delete: step(1, (operator) => operator.delete()),
  confirmDelete: step(1, (operator) => operator.confirmingRefusal((flags) => operator.delete(flags))),
  purge: step(1, (operator) =>
    operator.confirmingRefusal((flags) => operator.delete({ ...flags, purge: true, force: true })),
  ),
};

export const BACKUP_COMMANDS = {
  backupNow: step(2, (operator) => operator.backup()),
  backupList: step(1, (operator) => operator.read("list")),
  backupVerify: step(3, (operator) => operator.read("verify")),
  dryRestore: step(1, (operator) => operator.read("restore", { dryRun: true })),
  restoreTo: step(2, (operator) => operator.restore()),
  confirmRestore: step(10, (operator) => operator.confirmingRefusal((flags) => operator.restore(flags))),
  staleRestore: step(2, (operator) => operator.restore({ confirmations: operator.world.confirmations })),
  sameRestore: step(3, (operator) => operator.restoreAgain()),
};
