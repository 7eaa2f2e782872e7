// The command `restore`, from top to bottom. It is a reconcile of all parts, with a request that this file prepares:
//
// 1. Look at etcd: does it have data, and has this request been begun or made already?
// 2. List the store, and take the keys from its copy of the sealed exports.
// 3. Plan the control plane. That finds what the restore gives up, and the code that confirms it.
// 4. Reconcile. The engine checks the code again under the Lease, and etcd's module makes the restore.
import { situationAction, withRestore, type Situation } from "../../components/gardener/index.ts";
import { runAction } from "../../operation/commands/action.ts";
import { planRun, type PlanReport } from "../../operation/commands/inspect.ts";
import { Refusal } from "../../operation/model/refusal.ts";
import { firstInput, partsOf, withFirstInput, type Parts } from "../../operation/parts/list.ts";
import type { RestorePoint } from "../../operation/reports/backup-types.ts";
import type { RunOptions } from "../../operation/session/session.ts";
import { badInput, gardenerInput, type BackupChoice, type GardenerInput } from "./input.ts";
import { consultStore, needsStore, resolveIn } from "./restore-store.ts";
import { nothingToRestore, rivalInImports, summaryOf } from "./restore-text.ts";

/** A restore that nothing forbids, except perhaps a missing confirmation. */
export interface PreparedRestore {
  /** Reconciling these makes the restore. */
  parts: Parts;
  /** The id that the garden's last restore must have afterwards. */
  id: string;
  summary: string;
  point?: RestorePoint;
  /** Absent if an earlier run has made the restore. Then only the rest of the job is left. */
  plan?: PlanReport;
  /** Without a `plan`: the code with which the same request restores once more. */
  repeatCode?: string;
  /** The garden has no data in this cluster yet, or an earlier run has done a part of the job. */
  mayHaveMoved: boolean;
}

/** The reconcile reports the same steps and warnings again. */
function quietly(options: RunOptions): RunOptions {
  return { ...options, reporter: { ...options.reporter, step() {}, warn() {} } };
}

async function lookAtEtcd(input: GardenerInput, choice: BackupChoice, options: RunOptions): Promise<Situation> {
  return (await runAction(input, quietly(options), situationAction(choice))).value;
}

function refuseRival({ rival }: Situation): void {
  if (rival !== undefined) throw new Refusal(rivalInImports(rival));
}

/** Steps 1 to 3. They stop nothing and store nothing. */
export async function prepareRestore(
  parts: Parts,
  choice: BackupChoice,
  options: RunOptions,
): Promise<PreparedRestore> {
  const loaded = gardenerInput(parts);
  if (partsOf(parts)[0]?.input !== firstInput(parts)) {
    throw badInput([], "A restore needs the part control-plane, which is left out. For other parts, use reconcile.");
  }
  options.reporter.step("Look at etcd");
  const before = await lookAtEtcd(loaded, choice, options);
  // With an age key, the store's exports may show that the garden has had the restore in the imports.
  if (loaded.settings.identities.length === 0) refuseRival(before);
  const { input, listing } = await consultStore(loaded, before, choice.from, options);

  options.reporter.step("Check the restore");
  // The store's exports may know further restores. And etcd's revision must be newer than the listing.
  const situation = listing ? await lookAtEtcd(input, choice, options) : before;
  refuseRival(situation);
  const { request, made, present } = situation;
  const resolved = listing && needsStore(situation) ? resolveIn(listing, choice.target) : undefined;
  const restoring = { ...input, settings: withRestore(input.settings, request, resolved?.point) };
  const needless = nothingToRestore(situation, resolved?.point);
  // A plan also refuses the keys of another installation, which matters more than that there is nothing to restore.
  const plan = made?.isRecent && needless !== undefined ? undefined : await planRun(restoring, quietly(options));

  if (made?.isRecent && !plan?.confirmation?.given) {
    return {
      parts: withFirstInput(parts, input),
      id: made.id,
      summary: `This restore was made at ${made.at}. This run restores nothing, and only reconciles.`,
      repeatCode: plan?.confirmation?.code,
      mayHaveMoved: true,
    };
  }
  if (needless !== undefined) throw new Refusal(needless);
  return {
    parts: withFirstInput(parts, restoring),
    id: request.id,
    summary: summaryOf(situation, listing, resolved),
    point: resolved?.point,
    plan,
    mayHaveMoved: present.kind === "none" || situation.isBegun,
  };
}

/** Shows what the run is about to do. Throws a `Refusal` that ends with `howToConfirm`, if a code is missing. */
export function announce(
  { summary, plan }: PreparedRestore,
  { reporter }: RunOptions,
  howToConfirm: (code: string) => string,
): void {
  const lines = [summary, ...(plan?.losses ?? [])];
  if (plan?.confirmation && !plan.confirmation.given) {
    const opening = "This restore needs a confirmation. Nothing was changed.";
    throw new Refusal([opening, ...lines, howToConfirm(plan.confirmation.code)].join("\n"));
  }
  for (const line of lines) reporter.info(line);
}
