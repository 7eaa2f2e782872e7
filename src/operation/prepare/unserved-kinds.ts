import { allOrErrors } from "../../kube/errors.ts";
import { valueAt } from "../../kube/json.ts";
import { isKind, knownKind } from "../../kube/kinds.ts";
import type { ObjectRef } from "../../kube/objects.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Session } from "../session/session.ts";
import type { PlannedChange, Preview } from "./preview.ts";

function defines({ ref, desired }: PlannedChange, { apiVersion, kind }: ObjectRef): boolean {
  const at = (...path: string[]): unknown => valueAt(desired?.object, ["spec", ...path]);
  if (!isKind(ref, "CustomResourceDefinition") || at("names", "kind") !== kind) return false;
  const versions: unknown[] = [at("versions")].flat();
  return versions.some(
    (version) => valueAt(version, ["served"]) && `${at("group")}/${valueAt(version, ["name"])}` === apiVersion,
  );
}

async function unservedReason(session: Session, cache: LiveCache, change: PlannedChange): Promise<string[]> {
  const { cluster, ref } = change;
  if (await cache.reader(cluster).serves(ref.apiVersion, ref.kind)) return [];
  const others = await session.cluster(cluster).servedVersions(ref);
  const otherwise = knownKind(ref) ? "Remove the object" : "Correct its kind and apiVersion, or install its CRD";
  const remedy = others.length > 0 ? `Use ${others.join(" or ")}` : otherwise;
  return [`${session.describe(change)} needs ${ref.apiVersion}, which is not served. ${remedy}.`];
}

/** A sentence for each object whose kind the server does not serve in that version, and the run does not define. */
export async function unservedKinds(session: Session, cache: LiveCache, { changes }: Preview): Promise<string[]> {
  const written = changes.filter(({ outcome }) => outcome !== "unchanged" && outcome !== "deleted");
  const doubtful = written.filter(
    ({ cluster, ref, desired }) =>
      cache.peek({ cluster, ref })?.apiVersion !== ref.apiVersion &&
      // A user's object of a built-in kind may have a version that is gone, or a kind that a virtual garden turns off.
      (desired?.partial || !knownKind(ref)) &&
      !written.some((other) => other.cluster === cluster && defines(other, ref)),
  );
  return (await allOrErrors(doubtful.map((change) => unservedReason(session, cache, change)))).flat();
}
