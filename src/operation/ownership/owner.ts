import type { FieldChange } from "../../kube/apply/diff.ts";
import { hasOurFields } from "../../kube/apply/managers.ts";
import { knownKind } from "../../kube/kinds.ts";
import { clusterMarkOf, INSTALLATION, installationOf, keeperOf, type Marks } from "../../kube/marks.ts";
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

/** The aggregation controller may write a role back just after its deletion, with nothing but its rules. */
function isResurrected({ metadata: { managedFields = [] } }: Live): boolean {
  return managedFields.length > 0 && managedFields.every(({ manager }) => manager === AGGREGATOR);
}

/** The cluster is known to be the right one, so another id on one object means only that it was copied here. */
function ownerOf(live: Live, cluster: ClusterName, { installation, adopted, roleOf }: Identity): Owner {
  const role = roleOf(cluster);
  const marked = installationOf(live);
  if (marked === undefined) return adopted.has(live.metadata.uid) || isResurrected(live) ? "ours" : "unmarked";
  return marked === installation && (clusterMarkOf(live)?.role ?? role) === role ? "ours" : "another installation";
}

/** The tool that keeps it, unless that is an owner which we would give it too. */
function rivalOf(live: Live, desired: KubeObject): string | undefined {
  const shared = new Set(desired.metadata.ownerReferences?.map(({ uid }) => uid));
  const ownerReferences = live.metadata.ownerReferences?.filter(({ uid }) => !shared.has(uid));
  return keeperOf({ ...live, metadata: { ...live.metadata, ownerReferences } });
}

/** The tool that has taken a Secret of ours in hand, and has written what these changes would overwrite. */
function usurperOf(live: Live, desired: KubeObject, fields: readonly FieldChange[]): string | undefined {
  if (live.kind !== "Secret" || !hasOurFields(live)) return undefined;
  const overwrites = fields.some(
    ({ path: [map, key] }) => map === "data" && writersOf(live, key?.toString()).length > 0,
  );
  return overwrites ? rivalOf(live, desired) : undefined;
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
 * Why the live object may not be changed in these fields, with the remedy. One without our marks is taken only if
 * nobody claims it and nothing in it is lost.
 */
export function overwriteObstacle(
  { cluster, object, ownership }: Desired,
  live: Live,
  fields: readonly FieldChange[],
  identity: Identity,
): string | undefined {
  const usurper = usurperOf(live, object, fields);
  if (usurper) {
    return (
      `is now kept by ${usurper}, which would undo a write. Stop that tool from keeping it, and remove the tool's ` +
      "labels, annotations and owner reference."
    );
  }
  const owner = ownerOf(live, cluster, identity);
  // What is kept outlives its installation, and so does its mark. A live one is known by its other objects.
  const isAnotherPart =
    installationOf(live) !== undefined && componentOf(installationOf(live)) !== componentOf(identity.installation);
  if (owner === "ours" || (ownership === "kept" && !isAnotherPart)) return undefined;
  if (owner === "another installation") {
    return `belongs to another installation (${installationOf(live)}). Delete that one first, or use another cluster.`;
  }
  // `kubectl replace` drops our annotations, and leaves us the fields that it does not change.
  if (hasOurFields(live) || live.metadata.deletionTimestamp) return undefined;
  const rival = rivalOf(live, object);
  const overwrites = fields.some((field) => field.path[0] !== "metadata" && "before" in field);
  // Making one of ours anew by hand is an edit like any other, unless it may hold someone's data.
  const kind = knownKind(live);
  const remade = kind && !kind.holdsData && identity.listed?.has(keyOf({ cluster, ref: refOf(live) }));
  if (!rival && (!overwrites || remade)) return undefined;
  return (
    `belongs to ${rival ?? authorOf(live)}, and what it holds would be overwritten. Delete it, or stop its owner and ` +
    `hand it over with: ${annotateCommand(live, INSTALLATION, identity.installation)}`
  );
}

/** Why the live object may not be pruned or deleted. */
export function deletionObstacle(live: Live, cluster: ClusterName, identity: Identity): string | undefined {
  const owner = ownerOf(live, cluster, identity);
  if (owner === "another installation") return `it now belongs to the installation ${installationOf(live)}`;
  return owner === "ours" ? undefined : `Groundwork did not make it: it belongs to ${keeperOf(live) ?? authorOf(live)}`;
}
