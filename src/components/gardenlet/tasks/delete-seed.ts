import type { V1Deployment, V1Pod } from "@kubernetes/client-node";
import { CORE_GROUP, seedRef, type Seed } from "../../../gardener-api/index.ts";
import { ignoring, isRunning, type Live } from "../../../kube/index.ts";
import type { Task, TaskContext } from "../../../operation/index.ts";
import { DEPLOYMENT, NAME, NAMESPACE } from "../names.ts";
import { PODS } from "../observe/index.ts";
import type { GardenletState } from "../state.ts";

type Context = TaskContext<GardenletState>;

async function scale({ read, write }: Context, replicas: 0 | 1): Promise<void> {
  const live = await read("seed").get<V1Deployment>(DEPLOYMENT.ref);
  if (live && Math.min(live.spec?.replicas ?? 1, 1) !== replicas)
    await write("seed").patch(live, { spec: { replicas } });
}

function describeDeletion({ metadata, status }: Live<Seed>): string {
  return `Seed/${metadata.name} is held by ${metadata.finalizers?.join(", ") ?? "no finalizer"}: ${status?.lastOperation?.description ?? "its gardenlet has not started the deletion"}`;
}

/**
 * Only a running gardenlet removes the Seed's finalizer. But a gardenlet that restarts afterwards creates the Seed
 * again. So this stops the gardenlet, and repeats the deletion if the Seed is back.
 */
async function deleteSeed(name: string, context: Context): Promise<void> {
  const seedCluster = context.read("seed");
  const read = (): Promise<Live<Seed> | undefined> => context.read("garden").get<Seed>(seedRef(name));
  do {
    await context.waitUntil({ workload: DEPLOYMENT }, async () => {
      const seed = await read();
      // A Seed without a finalizer needs no gardenlet. Starting the gardenlet would only create the Seed again.
      if (seed?.metadata.finalizers?.length) await scale(context, 1);
      if (seed && !seed.metadata.deletionTimestamp) await context.write("garden").delete(seed).catch(ignoring(409));
      return seed && describeDeletion(seed);
    });
    await scale(context, 0);
    await context.waitUntil({ pauseMs: 250 }, async () => {
      const pods = await seedCluster.list<V1Pod>(PODS);
      return pods?.some(isRunning) ? "stopping the gardenlet" : undefined;
    });
  } while (await read());
}

/** The task waits even with `--no-wait`, because nothing else may be deleted before the Seed. */
export function deleteSeedTask(name: string): Task<GardenletState> {
  return {
    title: `Delete Seed/${name}`,
    effects: [
      { cluster: "garden", ref: seedRef(name), action: "delete" },
      { ...DEPLOYMENT, action: "change", detail: "run the gardenlet until its Seed is gone, and then stop it" },
    ],
    needs: [
      { cluster: "garden", verb: "delete", group: CORE_GROUP, resource: "seeds", name },
      { cluster: "seed", verb: "patch", group: "apps", resource: "deployments", namespace: NAMESPACE, name: NAME },
    ],
    run: (context) => deleteSeed(name, context),
  };
}
