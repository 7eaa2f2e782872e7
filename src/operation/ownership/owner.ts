import type { FieldChange } from "../../kube/apply/diff.ts";
import { hasOurFields } from "../../kube/apply/managers.ts";
import { knownKind } from "../../kube/kinds.ts";
import { clusterMarkOf, INSTALLATION, installationOf, externalManagerOf, type Marks } from "../../kube/marks.ts";
import { groupOf, refOf, type KubeObject, type Live } from "../../kube/objects.ts";
import { writersOf } from "../../kube/secret-keeper.ts";
import type { Identity } from "../model/identity.ts";
import type { ClusterName, Desired } from "../model/plan.ts";
import { keyOf } from "../model/changes.ts";

type Owner = "ours" | "another installation" | "unmarked";

const AGGREGATOR = "clusterrole-aggregation-controller";

export function marksFor({ installation, id, roleOf }: Identity, cluster: ClusterName): Marks {
  return { installation, cluster: { role: roleOf(cluster), id } };
}

/** The aggregation controller may create a ClusterRole again just after its deletion, with nothing but its rules. */
function wasRecreated({ metadata: { managedFields = [] } }: Live): boolean {
  return managedFields.length > 0 && managedFields.every(({ manager }) => manager === AGGREGATOR);
}

/**
 * The cluster has already been identified. Another id on a single object therefore means only that the object was
 * copied here.
 */
function ownerOf(live: Live, cluster: ClusterName, { installation, adopted, roleOf }: Identity): Owner {
  const role = roleOf(cluster);
  const marked = installationOf(live);
  if (marked === undefined) return adopted.has(live.metadata.uid) || wasRecreated(live) ? "ours" : "unmarked";
  return marked === installation && (clusterMarkOf(live)?.role ?? role) === role ? "ours" : "another installation";
}

/** The other tool or object that manages the live object. An owner that the desired object also has does not count. */
function otherManagerOf(live: Live, desired: KubeObject): string | undefined {
  const shared = new Set(desired.metadata.ownerReferences?.map(({ uid }) => uid));
  const ownerReferences = live.metadata.ownerReferences?.filter(({ uid }) => !shared.has(uid));
  return externalManagerOf({ ...live, metadata: { ...live.metadata, ownerReferences } });
}

/** The tool that has taken over one of our Secrets, if these changes would overwrite what that tool wrote. */
function newManagerOf(live: Live, desired: KubeObject, fields: readonly FieldChange[]): string | undefined {
  if (live.kind !== "Secret" || !hasOurFields(live)) return undefined;
  const overwrites = fields.some(
    ({ path: [map, key] }) => map === "data" && writersOf(live, key?.toString()).length > 0,
  );
  return overwrites ? otherManagerOf(live, desired) : undefined;
}

function componentOf(installation = ""): string | undefined {
  return installation.split("/")[1];
}

function authorOf(live: Live): string {
  const manager = live.metadata.managedFields?.find(({ subresource }) => !subresource)?.manager;
  return manager ? `someone else (field manager ${manager})` : "someone else";
}

export function annotateCommand({ apiVersion, kind, metadata }: KubeObject, key: string, value: string): string {
  const resource = [kind.toLowerCase(), groupOf(apiVersion)].filter(Boolean).join(".");
  const namespace = metadata.namespace ? ` -n ${metadata.namespace}` : "";
  return `kubectl annotate --overwrite${namespace} ${resource} ${metadata.name} ${key}=${value}`;
}

/**
 * Why these fields of the live object may not be changed, with the remedy. An object without our marks is taken over
 * only if no other tool manages it and nothing in it is lost.
 */
export function overwriteObstacle(
  { cluster, object, ownership }: Desired,
  live: Live,
  fields: readonly FieldChange[],
  identity: Identity,
): string | undefined {
  const newManager = newManagerOf(live, object, fields);
  if (newManager) {
    return (
      `is now kept by ${newManager}, which would undo our changes. Stop that tool from managing it, and remove the tool's ` +
      "labels, annotations and owner reference."
    );
  }
  const owner = ownerOf(live, cluster, identity);
  // A `kept` object and its mark outlive their installation, so the mark alone does not block us. An installation that
  // still exists is detected by its other objects.
  const isAnotherPart =
    installationOf(live) !== undefined && componentOf(installationOf(live)) !== componentOf(identity.installation);
  if (owner === "ours" || (ownership === "kept" && !isAnotherPart)) return undefined;
  if (owner === "another installation") {
    return `belongs to another installation (${installationOf(live)}). Delete that one first, or use another cluster.`;
  }
  // `kubectl replace` drops our annotations, but we stay the manager of the fields that it does not change.
  if (hasOurFields(live) || live.metadata.deletionTimestamp) return undefined;
  const otherManager = otherManagerOf(live, object);
  const overwrites = fields.some((field) => field.path[0] !== "metadata" && "before" in field);
  // Deleting one of our objects and creating it again by hand counts as a normal edit, unless the object may hold
  // someone's data.
  const kind = knownKind(live);
  const remade = kind && !kind.holdsData && identity.listed?.has(keyOf({ cluster, ref: refOf(live) }));
  if (!otherManager && (!overwrites || remade)) return undefined;
  return (
    `belongs to ${otherManager ?? authorOf(live)}, and its content would be overwritten. Delete it, or stop its owner and ` +
    `hand it over with: ${annotateCommand(live, INSTALLATION, identity.installation)}`
  );
}

/** Why the live object may not be pruned or deleted. */
export function deletionObstacle(live: Live, cluster: ClusterName, identity: Identity): string | undefined {
  const owner = ownerOf(live, cluster, identity);
  if (owner === "another installation") return `it now belongs to the installation ${installationOf(live)}`;
  return owner === "ours"
    ? undefined
    : `Groundwork did not make it: it belongs to ${externalManagerOf(live) ?? authorOf(live)}`;
}
