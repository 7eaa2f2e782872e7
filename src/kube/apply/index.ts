import type { Cluster } from "../cluster.ts";
import { compare, type ApplyOptions } from "./compare.ts";
import { hasStatus, ignoring } from "../errors.ts";
import { refOf, type KubeObject, type Live } from "../objects.ts";

/** An apply creates an absent object whatever version it names, and no object that exists has this one. */
const ONLY_IF_ABSENT = "1";

/** Makes the object as desired, provided that it is still `live`, or still absent. Otherwise it fails with 409 or 404. */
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
    // What a program has added may rule out what we send, as a second handler in a probe does.
    if (options.exclusive || options.partial || !hasStatus(error, 422)) throw error;
    const alone = { ...options, exclusive: true };
    if (!compare(desired, current, alone).managedFields) throw error;
    return applyObject(cluster, desired, current, alone);
  });
}

/** Throws what the server would say against a successor, before the object in its way is deleted. */
export async function checkSuccessor(cluster: Cluster, successor: KubeObject): Promise<void> {
  // The server finds the name taken only after the object has passed admission and validation.
  await cluster.create(successor, { dryRun: true }).catch(ignoring(409));
}
