import type { Cluster } from "../cluster.ts";
import { compare, type ApplyOptions } from "./compare.ts";
import { ignoring } from "../errors.ts";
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
  let resourceVersion = live?.metadata.resourceVersion ?? ONLY_IF_ABSENT;
  if (managedFields) {
    const taken = await cluster.patch(refOf(desired), { metadata: { resourceVersion, managedFields } });
    resourceVersion = taken.metadata.resourceVersion;
  }
  const metadata = { ...object.metadata, resourceVersion };
  return cluster.apply({ ...object, metadata });
}

/** Throws what the server would say against a successor, before the object in its way is deleted. */
export async function checkSuccessor(cluster: Cluster, successor: KubeObject): Promise<void> {
  // The server finds the name taken only after the object has passed admission and validation.
  await cluster.create(successor, { dryRun: true }).catch(ignoring(409));
}
