import { CORE_GROUP, SEED } from "../../../../gardener-api/index.ts";
import { hasStatus } from "../../../../kube/index.ts";
import type { ClusterName, LiveObjects, Task } from "../../../../operation/index.ts";

const PATIENCE_MS = 120_000;
const PAUSE_MS = 100;

/** The discovery path of each APIService that this run registered. */
function newApiPaths({ changes }: LiveObjects): string[] {
  return changes
    .filter(({ ref, outcome }) => ref.kind === "APIService" && outcome === "created")
    .map(({ ref }) => ref.name.replace(/^([^.]+)\.(.*)$/, "/apis/$2/$1"));
}

/** An available APIService proves neither that the garden trusts the certificate nor that etcd answers. */
export function probeTask(garden: ClusterName): Task<unknown> {
  return {
    title: "List Seeds",
    needs: [{ cluster: garden, verb: "list", group: CORE_GROUP, resource: "seeds" }],
    run: async (context) => {
      if (!context.wait) return;
      const cluster = context.read(garden);
      let lastError: unknown;
      const failure = await context.waitUntil({ pauseMs: PAUSE_MS, patience: { ms: PATIENCE_MS } }, async () => {
        try {
          // The aggregator starts routing the groups one by one, and the other programs exit if they miss a group.
          await Promise.all(newApiPaths(context.live).map((path) => cluster.ask({ what: `read ${path}`, path })));
          await cluster.page({ ...SEED, limit: 1, metadataOnly: true });
          return undefined;
        } catch (error) {
          // The aggregator takes a moment to route a new APIService.
          if (!hasStatus(error, 404, 503)) throw error;
          lastError = error;
          return error.status === 404 ? "the garden does not route to the API server yet" : error.detail;
        }
      });
      if (failure !== undefined) throw lastError;
    },
  };
}
