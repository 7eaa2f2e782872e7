import { hasStatus, sleep } from "../../../kube/index.ts";
import type { ClusterName, LiveObjects, Task } from "../../../operation/index.ts";
import { CORE_VERSION } from "../observe/landscape.ts";
import type { GardenerState } from "../state/index.ts";

const PATIENCE_MS = 120_000;
const PAUSE_MS = 100;

/** The discovery path of each APIService that this run registered. */
function newApiPaths({ changes }: LiveObjects): string[] {
  return changes
    .filter(({ ref, outcome }) => ref.kind === "APIService" && outcome === "created")
    .map(({ ref }) => ref.name.replace(/^([^.]+)\.(.*)$/, "/apis/$2/$1"));
}

/** An available APIService proves neither that the garden trusts the certificate nor that etcd answers. */
export function probeTask(garden: ClusterName): Task<GardenerState> {
  return {
    title: "List Seeds",
    needs: [{ cluster: garden, verb: "list", group: "core.gardener.cloud", resource: "seeds" }],
    run: async ({ read, live, wait, signal, progress }) => {
      const until = performance.now() + PATIENCE_MS;
      while (wait) {
        try {
          // The aggregator routes its groups one by one, and the other programs exit if they miss any.
          const discover = (path: string) => read(garden).ask({ what: `read ${path}`, path });
          await Promise.all(newApiPaths(live).map(discover));
          return void (await read(garden).page({
            apiVersion: CORE_VERSION,
            kind: "Seed",
            limit: 1,
            metadataOnly: true,
          }));
        } catch (error) {
          // The aggregator takes a moment to route a new APIService.
          if (!hasStatus(error, 404, 503) || performance.now() > until) throw error;
          progress(error.status === 404 ? "the garden does not route to the API server yet" : error.detail);
        }
        await sleep(PAUSE_MS, signal);
      }
    },
  };
}
