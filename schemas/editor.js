import { mapSubschemas } from "./source.js";

const sourceSchema = (name, description) => ({
  type: "object",
  properties: { [name]: { type: "string", description } },
  required: [name],
  additionalProperties: false,
});

const IN_PLACE = {
  anyOf: [
    sourceSchema("fromFile", "The file that holds this value, relative to this one."),
    sourceSchema("fromEnv", "The environment variable that holds this value."),
    { type: "null" },
  ],
};

/**
 * Adapts an inlined schema for editors, which see a file before Groundwork has resolved it. Any value may be null or a
 * `fromFile` or `fromEnv` reference, a Target may be missing because a flag supplies it, and `x-` keys may hold YAML
 * anchors. Repeated shapes become definitions.
 */
export function editorSchema(root) {
  const names = new Map();
  const shared = (shape) => {
    if (!shape.properties) return shape;
    const text = JSON.stringify(shape);
    if (!names.has(text)) names.set(text, `shape${names.size}`);
    return { $ref: `#/definitions/${names.get(text)}` };
  };
  const field = ({ description, default: preset, deprecated, ...schema }) => ({
    description,
    default: preset,
    deprecationMessage: deprecated ? description : undefined,
    anyOf: [shared(shape(schema)), { $ref: "#/definitions/inPlace" }],
  });
  const shape = (schema) => {
    const { properties, patternProperties, items, additionalProperties, required } = schema;
    const standard = Object.entries(schema).filter(([keyword]) => !keyword.startsWith("x-"));
    const below = { ...(properties && { properties }), ...(patternProperties && { patternProperties }) };
    return {
      ...Object.fromEntries(standard),
      ...mapSubschemas({ ...below, items, additionalProperties }, field),
      required: required?.filter((name) => !properties?.[name]?.["x-target"]),
    };
  };
  const top = shape(root);
  const shapes = Object.fromEntries([...names].map(([text, name]) => [name, JSON.parse(text)]));
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    ...top,
    patternProperties: { ...top.patternProperties, "^(x-|\\.)": true },
    definitions: { inPlace: IN_PLACE, ...shapes },
  };
}
