import type { GardenObject, Imports } from "../../../schemas/garden-contents/types.ts";
import { GARDEN_NAMESPACE, GARDEN_ROLE_LABEL, gardenerKindOf, OPERATOR_GROUP } from "../../gardener-api/index.ts";
import { formatPath, objectsInLists, valueAt, type FieldPath, type Findings, type Input } from "../../imports/index.ts";
import { asStored, describeRef, groupOf, isFields, refKey, refOf, type KubeObject } from "../../kube/index.ts";
import { accountSubject, binding, groupSubject, userSubject } from "../../manifests/index.ts";
import { bindingName, ROLES } from "./names.ts";
import { convertExtension } from "./objects/extension.ts";
import { withoutServerFields } from "./objects/printed.ts";
import { withKnownScopes } from "./scope.ts";

export interface Content {
  object: KubeObject;
  /** The path of its entry in the imports. */
  path: FieldPath;
}

/** What the contents of a landscape need to know of the control plane. */
export interface Landscape {
  /** Whether the control plane's imports give a workload-identity issuer. */
  hasIssuer: boolean | undefined;
}

export interface Settings {
  landscape?: Landscape;
  identity: string | undefined;
  contents: Content[];
  /**
   * Each source in the imports that gives no object. The descriptions are stored, so they must stay the same between
   * runs.
   */
  emptySources: string[];
}

const BLOCK = "gardenContents";
const SECRET_FIELDS = ["apiVersion", "kind", "metadata", "type", "immutable", "data", "stringData"];
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const REFUSED_KINDS: Record<string, string> = {
  Seed: "its gardenlet writes a Seed; add an entry to seeds",
  Shoot: "a Shoot belongs to its users, and dropping it here would delete their cluster",
  ShootState: "a gardenlet writes it",
  BackupEntry: "a gardenlet writes it",
  ControllerInstallation: "Gardener writes it",
  ManagedSeed: "dropping it here would delete its Seed",
  ManagedSeedSet: "dropping it here would delete its Seeds",
  Gardenlet: "the gardenlet would then manage itself, in place of Groundwork",
};

function objectsIn(given: unknown, path: FieldPath, findings: Findings): Content[] {
  const refuse = (below: FieldPath, message: string): [] => {
    findings.error([...path, ...below], message);
    return [];
  };
  if (!isFields(given) || typeof given.apiVersion !== "string" || typeof given.kind !== "string") {
    return refuse([], "must be an object with apiVersion and kind");
  }
  const object = given as GardenObject;
  const { apiVersion, kind, metadata } = object;
  const group = groupOf(apiVersion);
  if (metadata?.name === undefined) return refuse(["metadata", "name"], "is required");
  if (group === OPERATOR_GROUP) {
    if (kind !== "Extension")
      return refuse(["kind"], "needs gardener-operator; of its kinds, only an Extension is converted");
    return convertExtension(object as KubeObject, path, findings).map((converted) => ({ object: converted, path }));
  }
  if (gardenerKindOf(object) && Object.hasOwn(REFUSED_KINDS, kind))
    return refuse(["kind"], `cannot be ${kind}: ${REFUSED_KINDS[kind]}`);
  if (kind === "Secret" && metadata.namespace === GARDEN_NAMESPACE && metadata.name.startsWith("groundwork-")) {
    return refuse(["metadata", "name"], "is reserved for Groundwork's own state");
  }
  // Secret values under a misspelt field would not be masked in the output.
  const isSecret = (kind === "Secret" && group === "") || gardenerKindOf(object) === "InternalSecret";
  const stray = isSecret ? Object.keys(object).filter((field) => !SECRET_FIELDS.includes(field)) : [];
  if (stray.length > 0)
    return stray.flatMap((field) =>
      refuse([field], `is not a field of ${kind}; its values go under data or stringData`),
    );
  const plain = isSecret
    ? Object.entries(object.data ?? {}).filter(([, value]) => !BASE64.test(String(value).replace(/[\r\n]/g, "")))
    : [];
  if (plain.length > 0)
    return plain.flatMap(([key]) => refuse(["data", key], "is not base64; give plain text under stringData"));
  return [{ object: asStored(withoutServerFields(object)) as KubeObject, path }];
}

function bindingsOf({ imports, findings }: Input<Imports>): Content[] {
  return (Object.keys(ROLES) as (keyof typeof ROLES)[]).flatMap((field) => {
    const path = [BLOCK, field];
    const subjects = imports[BLOCK][field].map(({ kind, name, namespace }, index) => {
      if ((kind === "ServiceAccount") === (namespace === undefined)) {
        findings.error([...path, index, "namespace"], "is required for a ServiceAccount, and for nothing else");
      }
      if (kind === "ServiceAccount") return accountSubject(namespace ?? "", name);
      return kind === "User" ? userSubject(name) : groupSubject(name);
    });
    const name = ROLES[field];
    const object = binding({ name: bindingName(name) }, { kind: "ClusterRole", name }, subjects);
    return subjects.length > 0 ? [{ object, path }] : [];
  });
}

function emptySourcesOf({ imports, emptySources }: Input<Imports>): string[] {
  const list = formatPath([BLOCK, "objects"]);
  const { objects } = imports[BLOCK];
  const sources = emptySources.filter(({ path }) => formatPath(path) === list).map(({ name }) => `"${name}"`);
  const hasEmptyList = objects.some(
    ({ kind, items }) => kind.endsWith("List") && Array.isArray(items) && !items.length,
  );
  return [...new Set(sources), ...(hasEmptyList ? [`a List in ${list}`] : []), ...(objects.length === 0 ? [list] : [])];
}

export function checkDuplicates(contents: readonly Content[], findings: Findings): void {
  const first = new Map<string, FieldPath>();
  for (const { object, path } of contents) {
    const ref = refOf(object);
    const earlier = first.get(refKey(ref));
    if (earlier) findings.error(path, `${describeRef(ref)} is also given by ${formatPath(earlier)}; keep one`);
    else first.set(refKey(ref), path);
  }
}

/** A dry run cannot find this conflict, because it stores neither of the two Secrets. */
function checkInternalDomains(contents: readonly Content[], findings: Findings): void {
  const [first, ...others] = contents.filter(
    ({ object: { kind, metadata } }) =>
      kind === "Secret" &&
      metadata.namespace === GARDEN_NAMESPACE &&
      metadata.labels?.[GARDEN_ROLE_LABEL] === "internal-domain",
  );
  for (const { path } of others)
    findings.error(path, `is an internal domain, and so is ${formatPath(first?.path ?? [])}. Gardener allows only one`);
}

function warnAboutAdmission(given: readonly { object: unknown; path: FieldPath }[], findings: Findings): void {
  const field = ["spec", "deployment", "admission"];
  for (const { object, path } of given) {
    if (valueAt(object, ["kind"]) !== "Extension" || !valueAt(object, field)) continue;
    findings.warn(
      [...path, ...field],
      "is not deployed or updated, because these imports have no control plane. Without it, the garden does not check the provider's settings",
    );
  }
}

export function configure(input: Input<Imports>): Settings {
  const { imports, findings } = input;
  const landscape = input.provided as Landscape | undefined;
  const given = objectsInLists(imports[BLOCK].objects, [BLOCK, "objects"]);
  if (!landscape && imports[BLOCK].admission.enabled !== false) warnAboutAdmission(given, findings);
  const listed = given.flatMap(({ object, path }) => objectsIn(object, path, findings));
  const contents = withKnownScopes([...bindingsOf(input), ...listed], findings);
  checkDuplicates(contents, findings);
  checkInternalDomains(contents, findings);
  return { identity: imports.identity, landscape, contents, emptySources: emptySourcesOf(input) };
}
