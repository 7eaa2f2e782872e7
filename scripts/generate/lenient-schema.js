const holdsSecret = (schema) =>
  /"(writeOnly|x-target|x-keep-unknown-fields)":true|"x-part"/.test(JSON.stringify(schema));

/**
 * The part of a schema that Landscaper may check. It accepts everything that Groundwork accepts, such as null, a number
 * for a string, or an old field name. It checks nothing that may hold a secret, because Landscaper quotes a rejected
 * value in a status.
 */
export function lenientSchema(schema) {
  if (typeof schema !== "object" || schema.deprecated || schema["x-part"]) return {};
  if (schema.writeOnly || schema["x-target"] || schema["x-keep-unknown-fields"]) return {};

  const lenient = {};
  if (schema.type && !holdsSecret(schema)) {
    const types = [schema.type].flat();
    lenient.type = [...new Set([...types, ...(types.includes("string") ? ["number", "boolean"] : []), "null"])];
  }
  // A choice such as "1.10" may also be written as a number.
  if (schema.enum?.every((choice) => /^([A-Za-z].*)?$/.test(choice) && !/^(true|false)$/.test(choice))) {
    return { enum: [...schema.enum, null] };
  }
  for (const bound of ["minimum", "maximum"].filter((name) => name in schema)) lenient[bound] = schema[bound];

  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => [name, lenientSchema(field)]);
  const checked = fields.filter(([, field]) => Object.keys(field).length > 0);
  if (checked.length > 0) lenient.properties = Object.fromEntries(checked);
  const items = lenientSchema(schema.items);
  if (Object.keys(items).length > 0) lenient.items = items;
  return lenient;
}
