// Two parts never apply the same object. If both need one Namespace, the part whose mark it carries applies it. The
// other part only merges its labels and annotations into it.
import { formatFieldPath, type FieldChange } from "../../kube/apply/diff.ts";
import { weOwn } from "../../kube/apply/managers.ts";
import { installationOf } from "../../kube/marks.ts";
import type { Live } from "../../kube/objects.ts";
import type { Desired } from "../model/plan.ts";
import type { Identity } from "../model/identity.ts";

/** The desired object as this part may write it. */
export function asShared(desired: Desired, live: Live | undefined, { installation }: Identity): Desired {
  const { apiVersion, kind, metadata } = desired.object;
  const applier = live && installationOf(live);
  if (desired.ownership !== "kept" || kind !== "Namespace" || (applier ?? installation) === installation)
    return desired;
  const { name, labels, annotations } = metadata;
  const object = {
    apiVersion,
    kind,
    metadata: { name, ...(labels && { labels }), ...(annotations && { annotations }) },
  };
  return { cluster: desired.cluster, object, ownership: "borrowed" };
}

/** Why these changes may not be merged into a shared Namespace: the part that applies it would undo them. */
export function sharingObstacle(live: Live, fields: readonly FieldChange[]): string | undefined {
  const contested = fields.find(({ path, before }) => before !== undefined && weOwn(live, path.map(String)));
  return (
    contested &&
    `is applied by ${installationOf(live)}, which gives ${formatFieldPath(contested.path)} another value. ` +
      "Give both the same value, or leave it out of the imports."
  );
}
