// Changes of the contents that look like a slip. Each needs a confirmation; an ordinary removal needs none.
import { valueAt } from "../../imports/index.ts";
import { installationOf, refKey, refOf, type KubeObject } from "../../kube/index.ts";
import type { Loss } from "../../operation/index.ts";
import { bindingName, GARDEN_NAMESPACE, ROLES } from "./names.ts";
import type { Observed } from "./observe/index.ts";
import { isNamespace } from "./project-namespace.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";

type Before = Pick<Observed, "state" | "applied" | "dropped" | "namespaces" | "releases">;

const OWN_BINDINGS = new Set(Object.values(ROLES).map(bindingName));
const ADMINISTRATOR_ROLES = new Set<unknown>([ROLES.administrators, "cluster-admin"]);

/** Whether it comes from `objects`, and not from a list of people. */
function isFromObjects({ kind, metadata }: KubeObject): boolean {
  return kind !== "ClusterRoleBinding" || !OWN_BINDINGS.has(metadata.name);
}

function bindsAdministrators(object: KubeObject): boolean {
  return object.kind === "ClusterRoleBinding" && ADMINISTRATOR_ROLES.has(valueAt(object, ["roleRef", "name"]));
}

/** Such as `Group/admins`, whether `administrators` or a binding among the objects names them. */
function administratorsIn(objects: readonly KubeObject[]): string[] {
  const subjects = objects.filter(bindsAdministrators).flatMap((binding) => valueAt(binding, ["subjects"]) ?? []);
  const names = subjects.map((subject) =>
    ["kind", "namespace", "name"].flatMap((field) => valueAt(subject, [field]) ?? []).join("/"),
  );
  return [...new Set(names)].sort();
}

/** What the next run compares its imports with. It is stored before the first deletion, once that is confirmed. */
export function stateOf({
  contents,
  emptySources,
}: Settings): Required<Pick<State, "administrators" | "emptySources">> {
  return { administrators: administratorsIn(contents.map(({ object }) => object)), emptySources };
}

function emptied(settings: Settings, { state, dropped }: Before): Loss | undefined {
  const source = settings.emptySources.find((name) => !state?.emptySources?.includes(name));
  const objects = dropped.filter(isFromObjects);
  if (source === undefined || objects.length === 0) return undefined;
  return { text: `There is no object left in ${source}. These objects would be deleted:`, objects };
}

/** Namespaces are in no inventory. Their mark, or their Project, shows that earlier imports had them. */
function sharesNamespace({ metadata: { name } }: KubeObject, { namespaces, releases }: Before): boolean {
  const live = namespaces.get(name);
  const wasListed = live !== undefined && name !== GARDEN_NAMESPACE && installationOf(live) !== undefined;
  return wasListed || releases.some(({ namespace }) => namespace.metadata.name === name);
}

function unrelated({ contents }: Settings, before: Before): Loss | undefined {
  // Two files for one garden may well name the same people, so bindings count only where there is nothing else.
  const objects = before.applied.filter(isFromObjects);
  const compared = new Set((objects.length > 0 ? objects : before.applied).map((live) => refKey(refOf(live))));
  const isShared = ({ object }: { object: KubeObject }): boolean =>
    isNamespace(object) ? sharesNamespace(object, before) : compared.has(refKey(refOf(object)));
  const hasObjects = contents.some(({ object }) => isFromObjects(object));
  if (!hasObjects || before.dropped.length === 0 || contents.some(isShared)) return undefined;
  const text =
    "These imports share no object with those of the last run. A garden has only one set of contents, so join " +
    "the files if both are for this garden. These objects would be deleted:";
  return { text, objects: before.dropped };
}

function lastAdministrator(settings: Settings, { state, applied }: Before): Loss | undefined {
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

/** Signs that these are not the imports of what is installed. They count for `delete` too. */
export function wrongImports(settings: Settings, before: Before): Loss[] {
  const loss = emptied(settings, before) ?? unrelated(settings, before);
  return loss ? [loss] : [];
}

export function accidents(settings: Settings, before: Before): Loss[] {
  return [...wrongImports(settings, before), lastAdministrator(settings, before)].filter((loss) => loss !== undefined);
}
