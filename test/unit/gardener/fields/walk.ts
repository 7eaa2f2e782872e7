// Finds every field in a schema, and makes imports in which one field differs.

/** Each field without fields of its own, as `{ path, schema, ancestors }`. A list's entry has the step 0. */
export function fieldsOf(schema, path = [], ancestors = []) {
  const below = (step, child) => fieldsOf(child, [...path, step], [...ancestors, schema]);
  if (schema.items?.properties) return below(0, schema.items);
  const properties = schema.deprecated ? [] : Object.entries(schema.properties ?? {});
  return properties.length > 0
    ? properties.flatMap(([name, child]) => below(name, child))
    : [{ path, schema, ancestors }];
}

/** Shapes that each of the four deployments hands to its pod whole. */
const PASSED_WHOLE = ["affinity", "envVar", "spreadConstraint", "tolerations", "volume", "volumeMount"];

/** Keeps every field of such a shape where it first occurs, and one field of it wherever it recurs. */
export function withoutRepeats(fields) {
  const firstPlace = new Map();
  const sampled = new Set();
  return fields.filter(({ path, ancestors }) => {
    const depth = ancestors.findIndex((schema) => PASSED_WHOLE.includes(schema["x-definition"]));
    if (depth < 0) return true;
    const shape = ancestors[depth]["x-definition"];
    const place = path.slice(0, depth).join(".");
    if (!firstPlace.has(shape)) firstPlace.set(shape, place);
    return firstPlace.get(shape) === place || (!sampled.has(place) && sampled.add(place));
  });
}

/** Two values that the schema accepts, neither of them the default. One only where it allows no other. */
export function samplesOf(schema) {
  const named = { duration: ["25h", "26h"], quantity: ["1", "2"] }[schema["x-definition"]];
  const [type] = [schema.type].flat();
  const values = () => {
    if (named ?? schema.enum) return named ?? schema.enum.filter(Boolean);
    if (type === "boolean") return [true, false];
    if (type === "integer") return [2, 3, 4].map((step) => (schema.minimum > 0 ? schema.minimum : 0) + step);
    if (type === "number") return [0.01, 0.02];
    if (type === "string") return ["one", "two"];
    if (type === "array") return samplesOf(schema.items).map((item) => [item]);
    if (schema.properties) return [required(schema)];
    const entries =
      typeof schema.additionalProperties === "object" ? samplesOf(schema.additionalProperties) : ["one", "two"];
    return entries.map((value) => ({ cpu: value }));
  };
  const all = values();
  return all.length > 2 ? all.filter((value) => value !== schema.default).slice(0, 2) : all;
}

function required(schema) {
  return Object.fromEntries((schema.required ?? []).map((name) => [name, samplesOf(schema.properties[name])[0]]));
}

/** A copy of the imports with the field set. What lies above it is made as needed, with its required fields. */
export function withField(imports, { path, ancestors }, value) {
  const set = (owner, depth) => {
    if (depth === path.length) return value;
    const step = path[depth];
    const schema = ancestors[depth];
    if (step === 0) return [set(owner?.[0], depth + 1), ...(owner?.slice(1) ?? [])];
    const filled = { ...required(schema), ...owner };
    return { ...filled, [step]: set(filled[step], depth + 1) };
  };
  return set(imports, 0);
}
