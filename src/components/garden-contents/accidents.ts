// Changes of the contents that look like a mistake. Each needs a confirmation; an ordinary removal does not.
import { GARDEN_NAMESPACE } from "../../gardener-api/index.ts";
import { valueAt } from "../../imports/index.ts";
import { installationOf, refKey, refOf, type KubeObject } from "../../kube/index.ts";
import type { Loss } from "../../operation/index.ts";
import { bindingName, ROLES } from "./names.ts";
import type { Observed } from "./observe/index.ts";
import { isNamespace } from "./project-namespace.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";

type PreviousRun = Pick<Observed, "state" | "applied" | "dropped" | "namespaces" | "releases">;

const OWN_BINDINGS = new Set(Object.values(ROLES).map(bindingName));
const ADMINISTRATOR_ROLES = new Set<unknown>([ROLES.administrators, "cluster-admin"]);

/** Whether the object comes from the import `objects`, and not from a list of people such as `administrators`. */
function isFromObjects({ kind, metadata }: KubeObject): boolean {
  return kind !== "ClusterRoleBinding" || !OWN_BINDINGS.has(metadata.name);
}

function bindsAdministrators(object: KubeObject): boolean {
  return object.kind === "ClusterRoleBinding" && ADMINISTRATOR_ROLES.has(valueAt(object, ["roleRef", "name"]));
}

/**
 * The administrators, such as `Group/admins`. They come from the import `administrators` or from a binding among the
 * objects.
 */
function administratorsIn(objects: readonly KubeObject[]): string[] {
  const subjects = objects.filter(bindsAdministrators).flatMap((binding) => valueAt(binding, ["subjects"]) ?? []);
  const names = subjects.map((subject) =>
    ["kind", "namespace", "name"].flatMap((field) => valueAt(subject, [field]) ?? []).join("/"),
  );
  return [...new Set(names)].sort();
}

/**
 * The state that the next run compares its imports with. It is stored after the confirmation, before the first
 * deletion.
 */
export function stateOf({
  contents,
  emptySources,
}: Settings): Required<Pick<State, "administrators" | "emptySources">> {
  return { administrators: administratorsIn(contents.map(({ object }) => object)), emptySources };
}

function emptiedSourceLoss(settings: Settings, { state, dropped }: PreviousRun): Loss | undefined {
  const source = settings.emptySources.find((name) => !state?.emptySources?.includes(name));
  const objects = dropped.filter(isFromObjects);
  if (source === undefined || objects.length === 0) return undefined;
  return { text: `There is no object left in ${source}. These objects would be deleted:`, objects };
}

/**
 * Whether earlier imports had this Namespace. Namespaces are not in the inventory, so its mark or its Project must show
 * that.
 */
function sharesNamespace({ metadata: { name } }: KubeObject, { namespaces, releases }: PreviousRun): boolean {
  const live = namespaces.get(name);
  const wasListed = live !== undefined && name !== GARDEN_NAMESPACE && installationOf(live) !== undefined;
  return wasListed || releases.some(({ namespace }) => namespace.metadata.name === name);
}

function unrelatedImportsLoss({ contents }: Settings, previous: PreviousRun): Loss | undefined {
  // Two different files for one garden may name the same people. So the bindings are compared only if there are no
  // other objects.
  const objects = previous.applied.filter(isFromObjects);
  const compared = new Set((objects.length > 0 ? objects : previous.applied).map((live) => refKey(refOf(live))));
  const isShared = ({ object }: { object: KubeObject }): boolean =>
    isNamespace(object) ? sharesNamespace(object, previous) : compared.has(refKey(refOf(object)));
  const hasObjects = contents.some(({ object }) => isFromObjects(object));
  if (!hasObjects || previous.dropped.length === 0 || contents.some(isShared)) return undefined;
  const text =
    "These imports share no object with those of the last run. A garden has only one set of contents, so join " +
    "the files if both are for this garden. These objects would be deleted:";
  return { text, objects: previous.dropped };
}

function lastAdministratorLoss(settings: Settings, { state, applied }: PreviousRun): Loss | undefined {
  // The live bindings may have been edited by hand, and repairing that is no accident.
  const former = state?.administrators ?? administratorsIn(applied);
  const { administrators } = stateOf(settings);
  if (former.length === 0 || former.some((name) => administrators.includes(name))) return undefined;
  const successors = administrators.length > 0 ? `Only ${administrators.join(", ")} would` : "Nobody would";
  return {
    text: `Every administrator would lose their rights: ${former.join(", ")}. ${successors} be an administrator then.`,
    subject: JSON.stringify([former, administrators]),
  };
}

/** Signs that these imports do not belong to the installed contents. `delete` checks them too. */
export function wrongImports(settings: Settings, previous: PreviousRun): Loss[] {
  const loss = emptiedSourceLoss(settings, previous) ?? unrelatedImportsLoss(settings, previous);
  return loss ? [loss] : [];
}

export function accidents(settings: Settings, previous: PreviousRun): Loss[] {
  return [...wrongImports(settings, previous), lastAdministratorLoss(settings, previous)].filter(
    (loss) => loss !== undefined,
  );
}
