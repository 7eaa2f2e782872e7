import type { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { sleep } from "../abort.ts";
import type { Cluster } from "../cluster.ts";
import { hasStatus, ignoring } from "../errors.ts";
import type { Live, ObjectRef } from "../objects.ts";
import { pluralOf } from "../kinds.ts";
import type { ListQuery } from "../reader.ts";

interface WatchEvent<Model> {
  type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK" | "ERROR";
  object: Live<Model>;
}

/** A watch is restarted after this many request timeouts, so that a dead watch is soon replaced. */
const WINDOW_IN_TIMEOUTS = 6;
const RELIST_PAUSE_MS = 250;

export function byName({ apiVersion, kind, namespace, name }: ObjectRef): ListQuery {
  return { apiVersion, kind, namespace, fieldSelector: `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}` };
}

async function* eventsOf<Model>(body: Readable): AsyncGenerator<WatchEvent<Model>> {
  const decoder = new StringDecoder();
  let rest = "";
  for await (const chunk of body) {
    const lines = (rest + decoder.write(chunk as Buffer)).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.trim()) yield JSON.parse(line) as WatchEvent<Model>;
  }
}

function keyOf({ metadata }: Live<object>): string {
  return `${metadata.namespace}/${metadata.name}`;
}

/**
 * Runs one watch request and keeps `objects` up to date. Returns the resourceVersion to resume from, or undefined if it
 * has expired.
 */
async function watchWindow<Model>(
  cluster: Cluster,
  query: ListQuery,
  resourceVersion: string,
  objects: Map<string, Live<Model>>,
  changed: () => void,
): Promise<string | undefined> {
  const { labelSelector, fieldSelector } = query;
  const { timeoutMs, signal } = cluster.settings;
  const timeoutSeconds = Math.ceil((timeoutMs * WINDOW_IN_TIMEOUTS) / 1000);
  const call = {
    what: `watch ${pluralOf(query)}`,
    method: "GET" as const,
    path: await cluster.collectionPath(query),
    query: { watch: true, allowWatchBookmarks: true, labelSelector, fieldSelector, resourceVersion, timeoutSeconds },
  };
  return cluster
    .call(call, async (body, extend) => {
      extend(timeoutSeconds * 1000 + timeoutMs);
      let reached = resourceVersion;
      try {
        for await (const { type, object } of eventsOf<Model>(body)) {
          if (type === "ERROR") return undefined;
          reached = object.metadata.resourceVersion;
          if (type === "BOOKMARK") continue;
          if (type === "DELETED") objects.delete(keyOf(object));
          else objects.set(keyOf(object), object);
          changed();
        }
      } catch {
        // A broken stream is resumed like one that ended.
        signal.throwIfAborted();
      }
      return reached;
    })
    .catch(ignoring(410, 404));
}

/**
 * Calls `onChange` with all matching objects, at the start and after each change, until the cluster's signal fires.
 * It resumes broken and expired watches. A kind that is not served has no objects, and is looked for again later.
 */
export async function follow<Model = Record<string, unknown>>(
  cluster: Cluster,
  query: ListQuery,
  onChange: (objects: Live<Model>[]) => void,
): Promise<never> {
  const { signal, timeoutMs } = cluster.settings;
  for (;;) {
    const objects = new Map<string, Live<Model>>();
    const changed = (): void => onChange([...objects.values()]);
    let resourceVersion: string | undefined;
    try {
      let from: string | undefined;
      do {
        const page = await cluster.page<Model>({ ...query, limit: undefined, metadataOnly: false }, from);
        for (const item of page.items) objects.set(keyOf(item), item);
        ({ continue: from, resourceVersion } = page.metadata);
      } while (from);
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
    changed();
    if (resourceVersion === undefined) await sleep(timeoutMs * WINDOW_IN_TIMEOUTS, signal);

    while (resourceVersion !== undefined) {
      const started = performance.now();
      resourceVersion = await watchWindow(cluster, query, resourceVersion, objects, changed);
      await sleep(Math.max(0, RELIST_PAUSE_MS - (performance.now() - started)), signal);
    }
  }
}
