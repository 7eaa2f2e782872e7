import { scopeOf } from "../abort.ts";
import type { Cluster } from "../cluster.ts";
import { follow } from "./follow.ts";
import type { Live } from "../objects.ts";
import type { ListQuery } from "../reader.ts";

const DONE = new Error("done");
const LATE = new Error("late");

/** Watches until `done` returns true. Returns false if `withinMs` passes first. */
export async function watchUntil<Model = Record<string, unknown>>(
  cluster: Cluster,
  query: ListQuery,
  done: (objects: Live<Model>[]) => boolean,
  withinMs?: number,
): Promise<boolean> {
  const scope = scopeOf(cluster.settings.signal);
  if (withinMs !== undefined) scope.abortAfter(withinMs, () => LATE);
  try {
    return await follow<Model>(cluster.with({ signal: scope.signal }), query, (objects) => {
      if (!scope.signal.aborted && done(objects)) scope.abort(DONE);
    });
  } catch (error) {
    if (error !== DONE && error !== LATE) throw error;
    return error === DONE;
  } finally {
    scope.end();
  }
}
