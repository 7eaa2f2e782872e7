import type { Cluster } from "../cluster.ts";
import { compare, type ApplyOptions } from "./compare.ts";
import { hasStatus, ignoring } from "../errors.ts";
import { refOf, type KubeObject, type Live } from "../objects.ts";

/**
 * A resourceVersion that no existing object has. An apply with it creates an absent object, and fails for an existing
 * one.
 */
const ONLY_IF_ABSENT = "1";

/**
 * Applies the desired object. Fails with 409 or 404 if the object has changed, appeared or gone since `live` was read.
 */
export async function applyObject(
  cluster: Cluster,
  desired: KubeObject,
  live: Live | undefined,
  options: ApplyOptions,
): Promise<Live> {
  const { object, managedFields } = compare(desired, live, options);
  const versionOf = (known: Live | undefined): string => known?.metadata.resourceVersion ?? ONLY_IF_ABSENT;
  const current = managedFields
    ? await cluster.patch(refOf(desired), { metadata: { resourceVersion: versionOf(live), managedFields } })
    : live;
  const metadata = { ...object.metadata, resourceVersion: versionOf(current) };
  return cluster.apply({ ...object, metadata }).catch((error: unknown) => {
    // A field that another program added may conflict with ours, such as a second handler in a probe. Try again without
    // it.
    if (options.exclusive || options.partial || !hasStatus(error, 422)) throw error;
    const alone = { ...options, exclusive: true };
    if (!compare(desired, current, alone).managedFields) throw error;
    return applyObject(cluster, desired, current, alone);
  });
}

/**
 * Throws if the server would reject the replacement object. Call it before deleting the object that is being replaced.
 */
export async function checkReplacement(cluster: Cluster, replacement: KubeObject): Promise<void> {
  // The server reports a name conflict only after the object has passed admission and validation.
  await cluster.create(replacement, { dryRun: true }).catch(ignoring(409));
}
