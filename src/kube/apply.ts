import type { Cluster } from "./cluster.ts";
import { compare, type ApplyOptions } from "./compare.ts";
import { hasStatus, ignoring } from "./errors.ts";
import { refOf, type KubeObject, type Live } from "./objects.ts";

const TAKEOVER_ATTEMPTS = 8;

/** Makes the object as desired, with no request if it is so already. `known` is the live object as last read. */
export async function applyObject(
  cluster: Cluster,
  desired: KubeObject,
  known: Live | undefined,
  options: ApplyOptions,
): Promise<Live> {
  let live = known;
  for (let attempt = 1; ; attempt++) {
    const { object, outcome, managedFields } = compare(desired, live, options);
    if (live && outcome === "unchanged") return live;
    if (!live || !managedFields) return cluster.apply(object);
    try {
      const metadata = { resourceVersion: live.metadata.resourceVersion, managedFields };
      await cluster.patch(refOf(desired), { metadata });
      return await cluster.apply(object);
    } catch (error) {
      if (!hasStatus(error, 404, 409) || attempt === TAKEOVER_ATTEMPTS) throw error;
      live = await cluster.get(refOf(desired));
    }
  }
}

/** Throws what the server would say against a successor, before the object in its way is deleted. */
export async function checkSuccessor(cluster: Cluster, successor: KubeObject): Promise<void> {
  // The server finds the name taken only after the object has passed admission and validation.
  await cluster.create(successor, { dryRun: true }).catch(ignoring(409));
}
