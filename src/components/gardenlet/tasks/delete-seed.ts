import type { V1Deployment, V1Pod } from "@kubernetes/client-node";
import { ignoring, sleep, type Live } from "../../../kube/index.ts";
import type { Task, TaskContext } from "../../../operation/index.ts";
import { CORE, DEPLOYMENT, NAME, NAMESPACE, seedRef } from "../names.ts";
import { PODS } from "../observe/index.ts";
import type { Seed } from "../observe/installation.ts";
import type { GardenletState } from "../state.ts";

const PAUSE_MS = 250;

type Context = TaskContext<GardenletState>;

async function scale({ read, write }: Context, replicas: 0 | 1): Promise<void> {
  const live = await read("seed").get<V1Deployment>(DEPLOYMENT.ref);
  if (live && Math.min(live.spec?.replicas ?? 1, 1) !== replicas)
    await write("seed").patch(live, { spec: { replicas } });
}

function describe({ metadata, status }: Live<Seed>): string {
  return `Seed/${metadata.name} is held by ${metadata.finalizers?.join(", ")}: ${status?.lastOperation?.description ?? "its gardenlet has not begun"}`;
}

/** Only a running gardenlet lets its Seed go, and one that starts afterwards writes it anew. */
async function deleteSeed(name: string, context: Context): Promise<void> {
  const seedCluster = context.read("seed");
  const read = (): Promise<Live<Seed> | undefined> => context.read("garden").get<Seed>(seedRef(name));
  do {
    if (await read()) await scale(context, 1);
    await context.waitUntil({ workload: DEPLOYMENT }, async () => {
      const seed = await read();
      if (seed && !seed.metadata.deletionTimestamp) await context.write("garden").delete(seed).catch(ignoring(409));
      return seed && describe(seed);
    });
    await scale(context, 0);
    context.progress("stopping the gardenlet");
    const isRunning = ({ status }: Live<V1Pod>): boolean => !["Succeeded", "Failed"].includes(status?.phase ?? "");
    while ((await seedCluster.list<V1Pod>(PODS))?.some(isRunning)) await sleep(PAUSE_MS, context.signal);
  } while (await read());
}

/** It waits even under `--no-wait`: nothing else may go before the Seed. */
export function deleteSeedTask(name: string): Task<GardenletState> {
  return {
    title: `Delete Seed/${name}`,
    effects: [
      { cluster: "garden", ref: seedRef(name), action: "delete" },
      { ...DEPLOYMENT, action: "change", detail: "run the gardenlet until its Seed is gone, and then stop it" },
    ],
    needs: [
      { cluster: "garden", verb: "delete", group: CORE.split("/")[0] ?? "", resource: "seeds", name },
      { cluster: "seed", verb: "patch", group: "apps", resource: "deployments", namespace: NAMESPACE, name: NAME },
    ],
    run: (context) => deleteSeed(name, context),
  };
}
