import { ignoring } from "./errors.ts";
import type { Live } from "./objects.ts";
import type { ClusterReader, ListQuery } from "./reader.ts";

/**
 * For objects that a run can do without. Undefined if the right to list them is missing. `groundwork watch` follows the
 * list only if the query says so.
 */
export function listIfAllowed<Model = Record<string, unknown>>(
  cluster: ClusterReader,
  query: ListQuery,
): Promise<Live<Model>[] | undefined> {
  const listing = cluster.list<Model>({ watch: false, ...query, optional: true });
  return listing.then((found) => found ?? []).catch(ignoring(403));
}
