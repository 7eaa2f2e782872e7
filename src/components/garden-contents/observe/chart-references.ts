// The garden accepts a ControllerDeployment whose Secrets and ConfigMaps are missing. Only a gardenlet finds that out,
// when a Seed needs the extension.
import { GARDEN_NAMESPACE, GARDEN_ROLE_LABEL } from "../../../gardener-api/index.ts";
import { valueAt } from "../../../imports/index.ts";
import { describeRef, refKey, refOf, type KubeObject, type ObjectRef } from "../../../kube/index.ts";
import type { ObserveContext } from "../../../operation/index.ts";
import { templatesIn } from "../value-templates.ts";
import type { Settings } from "../settings.ts";

const ROLE = "resource-reference";

interface ChartReference {
  ref: ObjectRef;
  /** The keys that the gardenlet reads. */
  keys: string[];
  /** Whether the object must have the role label. */
  needsRole: boolean;
}

function referencesOf(deployment: KubeObject): ChartReference[] {
  const reference = (kind: unknown, name: unknown, rest: Omit<ChartReference, "ref">): ChartReference[] =>
    (kind === "Secret" || kind === "ConfigMap") && typeof name === "string"
      ? [{ ref: { apiVersion: "v1", kind, namespace: GARDEN_NAMESPACE, name }, ...rest }]
      : [];
  const ofRegistry = (field: string, key: string): ChartReference[] =>
    reference("Secret", valueAt(deployment, ["helm", "ociRepository", field, "name"]), {
      keys: [key],
      needsRole: false,
    });
  const templates = templatesIn(valueAt(deployment, ["helm", "values"]));
  const ofValues = [valueAt(deployment, ["resources"]) ?? []].flat().flatMap((entry: unknown) => {
    const keys = templates.filter(({ name }) => name === valueAt(entry, ["name"])).map(({ key }) => key);
    const target = valueAt(entry, ["resourceRef"]);
    return reference(valueAt(target, ["kind"]), valueAt(target, ["name"]), { keys, needsRole: true });
  });
  return [
    ...ofRegistry("pullSecretRef", ".dockerconfigjson"),
    ...ofRegistry("caBundleSecretRef", "bundle.crt"),
    ...ofValues,
  ];
}

/** `versions` are the listed and the live object, as far as they exist. A run keeps what others have added. */
function faultOf({ keys, needsRole }: ChartReference, versions: readonly object[]): string | undefined {
  const at = (...path: string[]): unknown =>
    versions.map((one) => valueAt(one, path)).find((value) => value !== undefined);
  if (versions.length === 0) return "is not in the garden; add it to the objects";
  if (needsRole && at("metadata", "labels", GARDEN_ROLE_LABEL) !== ROLE)
    return `lacks the label ${GARDEN_ROLE_LABEL}: ${ROLE}`;
  const missing = keys.find((key) => at("data", key) === undefined);
  return missing && `lacks the key ${missing}`;
}

/** Reports each Secret and ConfigMap that a gardenlet could not use for an extension's chart. */
export async function checkChartReferences(
  { contents }: Settings,
  { cluster, forecast, findings }: ObserveContext<unknown>,
): Promise<void> {
  const listed = new Map(contents.map(({ object }) => [refKey(refOf(object)), object]));
  const deployments = contents.filter(({ object }) => object.kind === "ControllerDeployment");
  const checks = deployments.flatMap(({ object, path }) =>
    referencesOf(object).map(async (reference) => {
      const live = await cluster("garden").get(reference.ref);
      const versions = [listed.get(refKey(reference.ref)), live].filter((one) => one !== undefined);
      const fault = faultOf(reference, versions);
      // An earlier part may be about to restore the garden, with objects that are not in the imports.
      const level = forecast && versions.length === 0 ? "warn" : "error";
      if (fault)
        findings[level](
          path,
          `the chart of ${object.metadata.name} needs ${describeRef(reference.ref)}, which ${fault}`,
        );
    }),
  );
  await Promise.all(checks);
}
