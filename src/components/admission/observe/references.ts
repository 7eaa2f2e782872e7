// The Secrets and ConfigMaps that a chart needs. The contents are applied after this part, so the imports come first.
import type { V1Secret } from "@kubernetes/client-node";
import { referenceFault, valueReferences, withTemplatesFilled } from "../../../gardener-api/index.ts";
import type { ChartReference } from "../../../gardener-api/index.ts";
import { valueAt, type FieldPath } from "../../../imports/index.ts";
import { asStored, describeRef, installationOf, refKey, secretText } from "../../../kube/index.ts";
import type { ObserveContext } from "../../../operation/index.ts";
import { CONTENTS } from "../names.ts";
import type { Admission, Settings } from "../settings.ts";

export interface Reading {
  settings: Settings;
  context: ObserveContext<unknown>;
}

/** The texts of the reference's keys. Throws an `InputError` if one of them is missing. */
export async function readReference(
  { settings, context }: Reading,
  reference: ChartReference,
  path: FieldPath,
): Promise<Map<string, string>> {
  const { ref, keys } = reference;
  const listed = settings.contents.get(refKey(ref));
  const live = await context.cluster("garden").get(ref);
  const isPrunedNext = !listed && live && installationOf(live) === CONTENTS;
  const versions = [listed && asStored(listed), live].flatMap((one) => one ?? []);
  const fault = isPrunedNext ? "the imports no longer list" : referenceFault(reference, versions);
  if (fault) context.findings.error(path, `needs ${describeRef(ref)}, which ${fault}`);
  context.findings.throwIfErrors();
  const textOf = (key: string): string => {
    const holder = versions.find((one) => valueAt(one, ["data", key]) !== undefined);
    return (ref.kind === "Secret" ? secretText(holder as V1Secret, key) : String(valueAt(holder, ["data", key]))) ?? "";
  };
  if (ref.kind === "Secret") context.addSecrets(keys.map(textOf));
  return new Map(keys.map((key) => [key, textOf(key)]));
}

/** The user's values, with their templates filled in. */
export async function readValues(reading: Reading, { values, resources, path }: Admission): Promise<object> {
  const texts = new Map<string, Map<string, string>>();
  for (const resource of resources) {
    const [reference] = valueReferences(values, [resource]);
    if (reference?.keys.length) texts.set(resource.name, await readReference(reading, reference, [...path, "values"]));
  }
  return withTemplatesFilled(values, (name, key) => texts.get(name)?.get(key) ?? "") as object;
}
