import { diff, type FieldChange } from "./diff.ts";
import { immutableChange } from "./immutable.ts";
import { digestOf, valueAt, withValueAt } from "./json.ts";
import { planTakeover, weOwn } from "./managed-fields.ts";
import type { KubeObject, Live, ManagedFieldsEntry } from "./objects.ts";

export const MANAGED_BY = "app.kubernetes.io/managed-by";
/** Names the installation that an object belongs to. */
const INSTALLATION = "groundwork/installation";
/** Of the object as last applied. It reveals a field that we have dropped from a value that is owned whole. */
const DIGEST = "groundwork/digest";

export interface ApplyOptions {
  installation: string;
  /** Dotted paths that are sent on creation and then belong to others. */
  leave?: readonly string[];
}

export interface Verdict {
  /** What to send. */
  object: KubeObject;
  outcome: "created" | "changed" | "unchanged";
  fields: FieldChange[];
  /** We last applied this very object, so someone else has changed it. */
  drifted: boolean;
  /** To be written first, so that the apply removes what others have added. */
  managedFields?: ManagedFieldsEntry[];
  immutableField?: string;
}

export function installationOf(live: Live<object>): string | undefined {
  return live.metadata.annotations?.[INSTALLATION];
}

function marked(object: KubeObject, installation: string, digest: string): KubeObject {
  const { labels, annotations } = object.metadata;
  const metadata = {
    ...object.metadata,
    labels: { [MANAGED_BY]: "groundwork", ...labels },
    annotations: { ...annotations, [INSTALLATION]: installation, [DIGEST]: digest },
  };
  return { ...object, metadata };
}

/** Decides, from the live object alone, whether an apply is needed. No dry run, so it works with read-only access. */
export function compare(desired: KubeObject, live: Live | undefined, options: ApplyOptions): Verdict {
  const leave = (options.leave ?? []).map((path) => path.split("."));
  const ours = leave.reduce((object, path) => withValueAt(object, path, undefined), desired);
  const digest = digestOf(ours);
  if (!live) {
    return { object: marked(desired, options.installation, digest), outcome: "created", fields: [], drifted: false };
  }

  // Dropping a field that we still own would reset it to its default, so it is sent back as it is.
  const object = leave.reduce(
    (sent, path) => (weOwn(live, path) ? withValueAt(sent, path, valueAt(live, path)) : sent),
    marked(ours, options.installation, digest),
  );
  const { fields: owned, entries } = planTakeover(object, live, { adopting: !installationOf(live), leave });
  const changes = diff(object, live, { owned });
  if (changes.length === 0 && !entries) return { object, outcome: "unchanged", fields: [], drifted: false };

  const visible = (all: FieldChange[]): FieldChange[] => all.filter(({ path }) => path.at(-1) !== DIGEST);
  const fields = visible(changes);
  return {
    object,
    outcome: "changed",
    fields: fields.length > 0 ? fields : visible(diff(object, live, { owned, exact: true })),
    drifted: live.metadata.annotations?.[DIGEST] === digest,
    managedFields: entries,
    immutableField: immutableChange(object, live),
  };
}
