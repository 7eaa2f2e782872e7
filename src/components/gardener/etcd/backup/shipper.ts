// The shipper, as a run deals with it. No wave waits for its Deployment, so that a dead shipper holds nothing up.
import type { V1Deployment } from "@kubernetes/client-node";
import { deploymentReadiness, refKey } from "../../../../kube/index.ts";
import { inRuntime, type Task, type TaskContext } from "../../../../operation/index.ts";
import { namespacePermissions, runtimeRef } from "../../common/names.ts";
import type { NamedWave } from "../../common/waves.ts";
import type { JobContext } from "../jobs/context.ts";
import { SHIPPER } from "../names.ts";
import { shipper } from "./jobs.ts";
import { askShipper, listAgentPods, type LiveBackups } from "./observe.ts";
import { proofOf } from "./proof.ts";

/** How long the same problem may last before a new shipper counts as failed. */
const PROBLEM_MS = 45_000;
/** The most that a run spends on a shipper whose settings have worked before. */
const RESTART_MS = 60_000;
const LAST_WRITES_MS = 15_000;
const PROBLEM = "it reports a problem";

async function readShipper(task: TaskContext<unknown>) {
  const runtime = task.read("runtime");
  return askShipper(runtime, await listAgentPods(runtime));
}

/** Waits until the pod of the present template has stored every revision once. */
async function waitUntilCaughtUp(task: TaskContext<unknown>, hasWorked: boolean): Promise<void> {
  const patience = hasWorked
    ? { ms: RESTART_MS }
    : { ms: (reason: string) => (reason === PROBLEM ? PROBLEM_MS : Infinity), sinceLastChange: true };
  let problem = "";
  const reason = await task.waitUntil({ workload: runtimeRef(SHIPPER), patience }, async () => {
    const live = await task.read("runtime").get<V1Deployment>(SHIPPER);
    if (!live || deploymentReadiness(live).state !== "ready") return "its pod has not started";
    const { status, silence } = await readShipper(task);
    if (status?.caughtUpAt) return undefined;
    problem = status?.problem ?? silence ?? "";
    // The text of a problem may differ at each attempt, so it is not part of the reason.
    return problem ? PROBLEM : "it has not stored etcd's data yet";
  });
  if (reason) throw new Error(`The shipper does not store etcd's changes: ${problem || reason}`);
}

export function shipperWaves(jobs: JobContext, live: LiveBackups, clientChecksum: string): NamedWave<"shipper">[] {
  const { backup } = jobs.etcd.given;
  if (!backup?.continuous || !backup.remote) return [];
  const { deployment, secret } = shipper(jobs, backup, clientChecksum);
  const proof = proofOf(jobs, backup, SHIPPER, live.secrets[SHIPPER.name]);
  const task: Task<unknown> = {
    title: "Test the shipper",
    effects: proof.effects,
    needs: [
      ...namespacePermissions("", "pods", "list", "watch"),
      ...namespacePermissions("", "pods/portforward", "get", "create"),
    ],
    run: async (context) => {
      const isNew = context.live.changes.some(({ ref }) => refKey(ref) === refKey(SHIPPER));
      if (!context.wait || (proof.isGiven && !isNew)) return;
      const warning = "Only the scheduled snapshots protect the garden for now.";
      await proof.attempt(context, warning, () => waitUntilCaughtUp(context, proof.isGiven));
    },
  };
  const objects = [inRuntime(secret), inRuntime(deployment, { ready: false })];
  return [{ name: "shipper", title: "Continuous backup", objects, task }];
}

/** Gives a running shipper a moment to store this revision, before the run compacts etcd. */
export async function letShipperCatchUp(task: TaskContext<unknown>, revision: number): Promise<void> {
  await task.waitUntil({ patience: { ms: LAST_WRITES_MS } }, async () => {
    const { status } = await readShipper(task);
    return status && (status.stored?.revision ?? 0) < revision
      ? "the shipper is storing etcd's last changes"
      : undefined;
  });
}
