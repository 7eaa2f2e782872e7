// The reconcile that makes a restore, and the reports of the command.
import {
  describePoint,
  gardener,
  lastRestoreIn,
  type GardenerState,
  type LastRestore,
} from "../../components/gardener/index.ts";
import type { ReconcileOptions } from "../../operation/commands/reconcile.ts";
import { PartsFailure, type PartResult } from "../../operation/model/failure.ts";
import { firstInput, type Parts } from "../../operation/parts/list.ts";
import { reconcileParts, type PartReconciled } from "../../operation/parts/writing.ts";
import type { RestorePlanResult, RestoreReport } from "../../operation/reports/backup-types.ts";
import { partsJson, planJson, runJson, valuesOf } from "../../operation/reports/json.ts";
import type { PreparedRestore } from "./restore.ts";

type Results = readonly PartResult<PartReconciled>[];

function controlPlaneIn(results: Results): PartReconciled | undefined {
  return valuesOf(results).find(({ component }) => component === gardener)?.value;
}

/** Undefined unless the garden's own record says that it has had this restore. */
function recordOf({ id }: PreparedRestore, results: Results): LastRestore | undefined {
  const record = lastRestoreIn(controlPlaneIn(results)?.plan?.stages[0].state as GardenerState | undefined);
  return record?.id === id ? record : undefined;
}

export function restorePlan({ summary, point, plan }: PreparedRestore): RestorePlanResult {
  return { result: plan ? "planned" : "already restored", summary, point, plan: plan && planJson(gardener, plan) };
}

/** Reconciles all parts. It always waits, because a later part needs the restored garden. */
export function runRestore(
  prepared: PreparedRestore,
  options: ReconcileOptions,
): Promise<PartResult<PartReconciled>[]> {
  return reconcileParts(prepared.parts, { ...options, wait: true }).catch((error: unknown) => {
    const record = error instanceof PartsFailure && recordOf(prepared, (error as PartsFailure<PartReconciled>).results);
    if (record) {
      options.reporter.warn(
        `The garden has the data of ${describePoint(record.reached)}, but a later part has failed. ` +
          "Fix the cause, and run the same command again. It will not restore a second time.",
      );
    }
    throw error;
  });
}

/** Without a load balancer, the endpoint is the name of a Service, which no DNS record can point at. */
function addressStep(endpoint: string): string {
  const step = endpoint.endsWith(".svc")
    ? "If clients reach the garden from outside, check that their address leads to this cluster."
    : `Check that the garden's DNS name points at ${endpoint}.`;
  return `${step} The CAs are the same, so gardenlets and kubeconfigs then work as before.`;
}

/** The parts that `--only` keeps from the run. A dormant part that has nothing to do is not left out. */
export function partsLeftOut(parts: Parts): string[] {
  const chosen = parts.groups.flat().map(({ name }) => name);
  return firstInput(parts).laterParts?.listed.filter((name) => !chosen.includes(name)) ?? [];
}

function nextSteps({ parts, mayHaveMoved }: PreparedRestore, results: Results, record: LastRestore): string[] {
  const endpoint = controlPlaneIn(results)?.exports?.virtualGardenEndpoint;
  const leftOut = partsLeftOut(parts);
  const hasSeeds = record.counts.seeds > 0;
  const { chain, time } = record.reached;
  const moment = chain === undefined ? "the restored data was saved" : time;
  const steps = [
    leftOut.length > 0 && `Reconcile the parts that this run has left out: ${leftOut.join(", ")}.`,
    mayHaveMoved && typeof endpoint === "string" && addressStep(endpoint),
    hasSeeds &&
      !record.revisionRaised &&
      "Restart every gardenlet: with this version of etcd, they do not notice the restore.",
    hasSeeds &&
      `Compare the Shoots with the Seeds. A Shoot that was created after ${moment} keeps running, but ` +
        "the garden does not know it. A Shoot that was deleted since is back, and its gardenlet builds it again.",
    ...valuesOf(results).flatMap(({ value }) => value.pending),
  ];
  return steps.filter((step) => typeof step === "string");
}

/** Throws unless the garden has had this restore. */
export function restoreReport(prepared: PreparedRestore, results: Results): RestoreReport {
  const record = recordOf(prepared, results);
  if (!record) {
    throw new Error("The run has ended, but the garden's last restore is not this one. See groundwork history.");
  }
  const { at, reached, counts, snapshot, survivor, safetySnapshot } = record;
  return {
    result: prepared.plan ? "restored" : "already restored",
    restoredAt: at,
    reached,
    counts,
    snapshot,
    survivor,
    safetySnapshot,
    repeatCode: prepared.repeatCode,
    next: nextSteps(prepared, results, record),
    run: partsJson(prepared.parts, results, (component, done) => runJson("reconciled", component, done)),
  };
}
