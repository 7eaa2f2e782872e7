import { CONFLICT_ATTEMPTS, hasStatus } from "../../../kube/index.ts";
import type { ClusterRef, Task, TaskContext } from "../../../operation/index.ts";

async function remove(context: TaskContext<unknown>, place: ClusterRef, attempt = 1): Promise<void> {
  const live = await context.refresh(place);
  try {
    if (!live) return;
    await context.write(place.cluster).delete(live);
    // Otherwise the run would take it for an object that goes with the Namespace.
    await context.refresh(place);
  } catch (error) {
    if (!hasStatus(error, 409) || attempt === CONFLICT_ATTEMPTS) throw error;
    await remove(context, place, attempt + 1);
  }
}

/** Deletes these objects one after the other. It runs while the pods still answer, so no webhook is left without a server. */
export function unregisterTask(places: readonly ClusterRef[]): Task<unknown> | undefined {
  if (places.length === 0) return undefined;
  return {
    title: "Remove the webhooks that are no longer wanted",
    effects: places.map(({ cluster, ref }) => ({ cluster, ref, action: "delete" })),
    run: async (context) => {
      for (const place of places) await remove(context, place);
    },
  };
}
