import type { ClusterAccess } from "../src/imports/kubeconfig/index.ts";
import { usageError, type Context } from "./context.ts";
import { importsPath } from "./input.ts";
import { givenClusters } from "./kubeconfigs.ts";

/**
 * For commands that also work without imports: the clusters from the kubeconfig flags, or undefined if imports are
 * given.
 */
export async function clustersWithoutImports(context: Context): Promise<Record<string, ClusterAccess> | undefined> {
  const { flags } = context;
  if (importsPath(context)) return undefined;
  if (flags.overlay?.length || flags.only?.length) throw usageError("--overlay and --only need --imports.");
  if (flags.kubeconfig === undefined)
    throw usageError("Name the runtime cluster with --kubeconfig, or give --imports.");
  return givenClusters(flags);
}
