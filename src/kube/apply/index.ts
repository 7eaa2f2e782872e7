import type { Cluster } from "../cluster.ts";
import { compare, type ApplyOptions } from "./compare.ts";
import { withoutDroppedFields } from "./dropped-fields.ts";
import { withOurFieldsConverted } from "./moved-version.ts";
import { hasStatus, ignoring, isManagerVersionError } from "../errors.ts";
import { refOf, type KubeObject, type Live, type ManagedFieldsEntry } from "../objects.ts";
import { rejectionOf } from "../rejection.ts";

/**
 * A resourceVersion that no existing object has. An apply with it creates an absent object, and fails for an existing
 * one.
 */
const ONLY_IF_ABSENT = "1";

/**
 * A field that another program added may conflict with ours, such as a second handler in a probe. Gives the options
 * that remove such fields, if that may cure this error.
 */
function exclusively(
  desired: KubeObject,
  live: Live | undefined,
  options: ApplyOptions,
  error: unknown,
): ApplyOptions | undefined {
  if (options.partial || !hasStatus(error, 422)) return undefined;
  const alone = { ...options, exclusive: true };
  return compare(desired, live, alone).managedFields ? alone : undefined;
}

/**
 * Applies the desired object. Fails with 409 or 404 if the object has changed, appeared or gone since `live` was read.
 * If the server rejects the object, its fields keep the managers that they had.
 */
export async function applyObject(
  cluster: Cluster,
  desired: KubeObject,
  live: Live | undefined,
  options: ApplyOptions,
): Promise<Live> {
  let current = live;
  const resourceVersion = (): string => current?.metadata.resourceVersion ?? ONLY_IF_ABSENT;
  const setManagers = async (managedFields: ManagedFieldsEntry[] | undefined): Promise<void> => {
    current = await cluster.patch(refOf(desired), { metadata: { resourceVersion: resourceVersion(), managedFields } });
  };
  const apply = async (chosen: ApplyOptions): Promise<Live> => {
    const { object, managedFields } = compare(desired, current, chosen);
    if (managedFields) await setManagers(managedFields);
    const metadata = { ...object.metadata, resourceVersion: resourceVersion() };
    return cluster.apply({ ...object, metadata });
  };
  try {
    return await apply(options).catch(async (error: unknown) => {
      if (isManagerVersionError(error)) {
        // The object has moved to a version of its CRD that has further fields.
        await setManagers(
          current?.metadata.managedFields?.map((entry) => ({ ...entry, apiVersion: desired.apiVersion })),
        );
        return apply(options);
      }
      const alone = exclusively(desired, current, options, error);
      if (!alone) throw error;
      return apply(alone);
    });
  } catch (error) {
    // The rejection is the error to report, even if this write fails too.
    if (current !== live && rejectionOf(error)) await setManagers(live?.metadata.managedFields).catch(() => {});
    throw error;
  }
}

/**
 * Throws if the server would reject the replacement object. Call it before deleting the object that is being replaced.
 */
export async function checkReplacement(cluster: Cluster, replacement: KubeObject): Promise<void> {
  // The server reports a name conflict only after the object has passed admission and validation.
  await cluster.create(replacement, { dryRun: true, strict: true }).catch(ignoring(409));
}

/**
 * A dry run of `applyObject`. It throws what the server objects to. It gives false if the server could judge only the
 * desired object, and not the change: a dry run cannot change the managers of the fields first.
 */
export async function tryApply(
  cluster: Cluster,
  desired: KubeObject,
  live: Live | undefined,
  options: ApplyOptions,
): Promise<boolean> {
  const { object, managedFields } = compare(desired, live, options);
  let applied: Live;
  try {
    applied = await cluster.apply(object, { dryRun: true });
  } catch (error) {
    const keepsTooMuch = managedFields ? rejectionOf(error) : exclusively(desired, live, options, error);
    const needsOtherManagers = isManagerVersionError(error) || (keepsTooMuch && !/immutable/.test(String(error)));
    if (!needsOtherManagers) throw error;
    await checkReplacement(cluster, object);
    return false;
  }
  if (!live || !managedFields || !options.partial) return true;
  // The fields that we drop are still in `applied`, because another manager shares them.
  const result = withoutDroppedFields(applied, object, withOurFieldsConverted(live));
  await cluster.update(result, applied.metadata.resourceVersion, { dryRun: true });
  return true;
}
