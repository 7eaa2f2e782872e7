import { scopeOf } from "../../kube/abort.ts";
import { Cluster } from "../../kube/cluster.ts";
import { keyOf, clusterRefOf } from "../model/changes.ts";
import { labelOf } from "../model/clusters.ts";
import { isApplied } from "../model/desired.ts";
import { newObjectWatcher, type ObjectWatcher } from "./object-watcher.ts";
import type { ClusterName, Desired } from "../model/plan.ts";
import { connect, connectionTo } from "../session/connections.ts";
import { DEFAULT_TUNING, type RunInput, type RunOptions } from "../session/session.ts";
import type { LiveCache } from "../session/live-cache.ts";

/** The watches of one set of imports, on connections that outlive each reconcile. */
export interface ClusterWatch {
  watcher: ObjectWatcher;
  /** From now on, compare with all that this run has read and written. */
  expect(cache: LiveCache, desired: readonly Desired[]): void;
  close(): void;
}

export function openClusterWatch(input: RunInput, { reporter, tuning, signal }: RunOptions): ClusterWatch {
  const connections = connect(input);
  const scope = scopeOf(signal);
  const timeoutMs = { ...DEFAULT_TUNING, ...tuning }.requestTimeoutSeconds * 1000;
  const cluster = (id: ClusterName): Cluster =>
    new Cluster(connectionTo(input, connections, id), { label: labelOf(input, id), signal: scope.signal, timeoutMs });
  const watcher = newObjectWatcher({ cluster, warn: reporter.warn });

  return {
    watcher,
    expect: (cache, desired) => {
      const applied = new Map(desired.filter(isApplied).map((one) => [keyOf(clusterRefOf(one)), one]));
      const readiness = desired.some(({ ownership }) => ownership === "status");
      watcher.replace(() => {
        for (const [key, { live, ...target }] of cache.objects)
          watcher.watch(target, live, { leave: applied.get(key)?.leave, applied: applied.has(key), readiness });
        for (const { cluster, query, items } of cache.lists) {
          // A list with a limit is only a sample. Watching it would mean keeping every object in memory.
          const isSample = query.limit !== undefined;
          if (query.watch !== false && !isSample) watcher.watchList(cluster, query, items);
        }
      });
    },
    close: () => {
      watcher.close();
      scope.end();
      for (const connection of connections.values()) connection.close();
    },
  };
}
