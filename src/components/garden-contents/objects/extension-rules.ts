// The rules that gardener-operator and the garden have for an `Extension`, where they involve several fields. The schema
// checks the single fields.
import { INCOMPLETE_REFERENCE, referenceOf, templatesIn } from "../../../gardener-api/index.ts";
import type { ExtensionResource, ExtensionSpec, Helm } from "../../../gardener-api/index.ts";
import { checkSelector, type FieldPath, type Findings } from "../../../imports/index.ts";

/** The fields of a resource that only one kind may have. */
const KIND_OF_FIELD = {
  autoEnable: "Extension",
  clusterCompatibility: "Extension",
  reconcileTimeout: "Extension",
  lifecycle: "Extension",
  continuousEndpointUpdate: "SelfHostedShootExposure",
};

function checkResource(resource: ExtensionResource, path: FieldPath, findings: Findings): void {
  for (const [field, kind] of Object.entries(KIND_OF_FIELD)) {
    const value = resource[field as keyof typeof KIND_OF_FIELD];
    const isSet = Array.isArray(value) ? value.length > 0 : value !== undefined;
    if (isSet && resource.kind !== kind) findings.error([...path, field], `is allowed only for the kind ${kind}`);
  }
  if (resource.kind !== "Extension") return;
  const compatible = resource.clusterCompatibility?.length ? resource.clusterCompatibility : ["shoot"];
  for (const [index, type] of (resource.autoEnable ?? []).entries()) {
    if (!compatible.includes(type))
      findings.error([...path, "autoEnable", index], "must also be in clusterCompatibility");
  }
}

function checkUnique(names: readonly string[], path: FieldPath, findings: Findings): void {
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) < index) findings.error([...path, index], `repeats ${name}; keep one`);
  }
}

function checkChart(helm: Helm | undefined, path: FieldPath, findings: Findings): void {
  if (!helm) {
    findings.error(path, "is required, unless the Extension has only an admission component");
    return;
  }
  const { ociRepository, rawChart } = helm;
  if (!ociRepository === !rawChart) findings.error(path, "needs exactly one of ociRepository, rawChart");
  if (ociRepository && !referenceOf(ociRepository)) findings.error([...path, "ociRepository"], INCOMPLETE_REFERENCE);
}

/** `path` is that of the `spec`. */
export function checkExtension(
  { resources = [], deployment = {} }: ExtensionSpec,
  path: FieldPath,
  findings: Findings,
): void {
  const { helm, values, seedSelector } = deployment.extension ?? {};
  const at = (...below: FieldPath): FieldPath => [...path, "deployment", "extension", ...below];
  for (const [index, resource] of resources.entries()) checkResource(resource, [...path, "resources", index], findings);
  checkUnique(
    resources.map(({ kind, type }) => `${kind}/${type}`),
    [...path, "resources"],
    findings,
  );
  if (deployment.extension ?? !deployment.admission) checkChart(helm, at("helm"), findings);

  checkSelector(seedSelector, at("seedSelector"), findings);
  if (seedSelector && resources.some(({ primary }) => primary !== false)) {
    findings.error(at("seedSelector"), "is allowed only if every entry of spec.resources has primary: false");
  }

  const declared = (deployment.resources ?? []).map(({ name }) => name);
  checkUnique(declared, [...path, "deployment", "resources"], findings);
  const templates = [
    ...templatesIn(values, at("values")),
    ...templatesIn(deployment.admission?.values, [...path, "deployment", "admission", "values"]),
  ];
  for (const template of templates.filter(({ name }) => !declared.includes(name))) {
    findings.error(template.path, `refers to ${template.name}, which is not in spec.deployment.resources`);
  }
}
