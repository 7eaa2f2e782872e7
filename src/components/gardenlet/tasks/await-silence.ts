import { HEARTBEAT_TIMEOUT_MS } from "../../../gardener-api/index.ts";
import { WrongCluster, type Task } from "../../../operation/index.ts";
import { isSilent, observeHeartbeat, type Heartbeat } from "../observe/heartbeat.ts";
import type { GardenletState } from "../state.ts";

/** Before a Seed moves: refuses if its gardenlet has sent another heartbeat since `seen`. */
export function awaitSilenceTask(seed: string, seen: Heartbeat): Task<GardenletState> {
  return {
    title: `Check that the former gardenlet of ${seed} is silent`,
    run: async ({ read, waitUntil }) => {
      const garden = read("garden");
      // The lost cluster's clock may have been ahead, so a Lease that does not change for long enough counts too.
      await waitUntil({ pauseMs: 1_000, patience: { ms: HEARTBEAT_TIMEOUT_MS } }, async () => {
        const heartbeat = await observeHeartbeat(garden, seed);
        if (heartbeat.at?.getTime() !== seen.at?.getTime()) {
          throw new WrongCluster(
            `The gardenlet of the Seed ${seed} is still at work in another cluster, so the Seed cannot move. ` +
              "Give the Seed's entry that cluster as seedCluster, or stop that gardenlet.",
          );
        }
        return isSilent(heartbeat, garden.clock.now()) ? undefined : "its last heartbeat is still young";
      });
    },
  };
}
