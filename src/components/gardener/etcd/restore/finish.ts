// The last step of a restore, and the clean-up after a restore that was given up. Both wait until Gardener runs.
import { allOrErrors, type Live } from "../../../../kube/index.ts";
import type { Task } from "../../../../operation/index.ts";
import type { NamedWave } from "../../common/waves.ts";
import { AGENT_PERMISSIONS, type AgentContext } from "../jobs/agent.ts";
import { convergeTask } from "../members/converge.ts";
import { readEtcdObjects } from "../members/view.ts";
import { goalOf } from "../members/wave.ts";
import type { LiveEtcd } from "../observe.ts";
import { claimEffects, takesPart } from "./claims.ts";
import { recordRestoresTask, restoringOn } from "./record.ts";
import { cleanVolume, volumeEffects, volumesOf } from "./volumes.ts";

export type FinishWaveName = "restore-members" | "restore-record" | "restore-clean-up";

/** Says that a restore is half done, if one is. `id` is from the state, which knows of it one write earlier. */
export function halfDoneProblem(
  bootstrap: Live<object> | undefined,
  id = restoringOn(bootstrap)?.id,
): { fault: string; remedy: string } | undefined {
  if (id === undefined) return undefined;
  return {
    fault: `the restore ${id} is half done`,
    remedy: "Run reconcile with your usual flags, which finishes it.",
  };
}

function cleanUpTask(jobs: AgentContext, live: LiveEtcd): Task<unknown> | undefined {
  const claims = live.claims.map((claim) => (takesPart(claim) ? claim : undefined));
  if (claims.every((claim) => claim === undefined)) return undefined;
  return {
    title: "Remove what an unfinished restore has prepared",
    effects: [
      ...volumeEffects("inspect", "remove the prepared data", { claims }),
      ...claimEffects().filter(({ action }) => action === "change"),
    ],
    needs: AGENT_PERMISSIONS,
    run: async (task) => {
      const volumes = volumesOf(await readEtcdObjects(task.read("runtime"))).filter(({ claim }) => takesPart(claim));
      await allOrErrors(volumes.map((volume) => cleanVolume(task, jobs, volume)));
    },
  };
}

/** `finished` are the ids of all finished restores. There are no waves if nothing is left to do. */
export function finishWaves(
  jobs: AgentContext,
  live: LiveEtcd,
  finished: readonly string[],
): NamedWave<FinishWaveName>[] {
  const tasks: [FinishWaveName, Task<unknown> | undefined][] = [
    ["restore-members", restoringOn(live.bootstrap) && convergeTask(live.view, goalOf(jobs.etcd))],
    ["restore-record", recordRestoresTask(live, finished)],
    ["restore-clean-up", cleanUpTask(jobs, live)],
  ];
  return tasks.flatMap(([name, task]) => (task ? { name, title: task.title, task } : []));
}
