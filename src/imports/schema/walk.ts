import type { Schema } from "../../../schemas/index.js";

/** The schema itself and its alternatives, for questions such as "may this be a number?". */
function branches(schema: Schema): Schema[] {
  return [schema, ...[...(schema.allOf ?? []), ...(schema.anyOf ?? []), ...(schema.oneOf ?? [])].flatMap(branches)];
}

const asSchema = (schema: Schema | boolean | undefined): Schema => (typeof schema === "object" ? schema : {});

export function itemSchema(schema: Schema): Schema {
  return asSchema(branches(schema).find((branch) => branch.items)?.items);
}

/** The schema of a field. Undefined if the schema does not allow a field of that name. */
export function fieldSchema(schema: Schema, name: string): Schema | undefined {
  const all = branches(schema);
  for (const { properties = {}, patternProperties = {} } of all) {
    if (Object.hasOwn(properties, name)) return asSchema(properties[name]);
    const matching = Object.entries(patternProperties).find(([pattern]) => new RegExp(pattern, "u").test(name));
    if (matching) return asSchema(matching[1]);
  }
  const rest = all.find((branch) => branch.additionalProperties !== undefined)?.additionalProperties;
  return rest === false ? undefined : asSchema(rest);
}

/** The names to suggest for a misspelt field: all fields that are not deprecated. */
export function fieldNames(schema: Schema): string[] {
  return branches(schema)
    .flatMap(({ properties = {} }) => Object.entries(properties))
    .filter(([, field]) => !asSchema(field).deprecated)
    .map(([name]) => name);
}

export function allowsOnlyText(schema: Schema): boolean {
  return (
    wantsText(schema, 0) && wantsText(schema, true) && !allowsType(schema, "object") && !allowsType(schema, "array")
  );
}

/** Whether the schema leaves open what kind of value it takes, as within a chart's values. */
export function isUntyped(schema: Schema): boolean {
  return branches(schema).every((branch) => (branch.type ?? branch.enum ?? branch.const) === undefined);
}

export function allowsType(schema: Schema, type: string): boolean {
  return branches(schema).some((branch) => [branch.type].flat().includes(type));
}

/** Whether a number or boolean can only have been meant as text here. */
export function wantsText(schema: Schema, value: number | boolean): boolean {
  const types = branches(schema).flatMap((branch) => {
    const listed = branch.enum ?? (branch.const === undefined ? [] : [branch.const]);
    return branch.type ?? listed.map((choice) => typeof choice);
  });
  const fits = types.includes(typeof value) || (Number.isInteger(value) && types.includes("integer"));
  return !fits && types.includes("string");
}
