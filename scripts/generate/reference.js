import { existsSync } from "node:fs";
import { inlinedSchema, schemaFile } from "../../schemas/source.js";
import { publicSides } from "./files.js";

const namedScalars = { duration: "duration", quantity: "quantity", version: "version" };

/** The reference page of one component: a table for each object in its imports and exports. */
export function referencePage(component) {
  const parts = [
    `# Reference: ${component}`,
    `Generated from \`schemas/${component}/\` by \`npm run generate\`. [Imports and descriptors](../imports.md) covers file forms, Targets and limits.`,
  ];
  for (const side of publicSides.filter((side) => existsSync(schemaFile(component, side)))) {
    const title = side === "imports" ? "Imports" : "Exports";
    parts.push(...sections(title, inlinedSchema(schemaFile(component, side))));
  }
  return parts.join("\n\n");
}

function sections(title, root) {
  const queue = [{ path: "", schema: root }];
  // An object that occurs again with the same fields links to its first table.
  const headings = new Map();
  const link = (path, schema) => {
    const fields = JSON.stringify([schema.properties, schema.required]);
    if (!headings.has(fields)) {
      headings.set(fields, `${title}: ${path}`);
      queue.push({ path, schema });
    }
    return `[object](#${anchor(headings.get(fields))})`;
  };

  const parts = [];
  for (const { path, schema } of queue) {
    parts.push(path === "" ? `## ${title}` : `### ${title}: \`${path}\``);
    if (path === "" && schema.description) parts.push(schema.description);
    const rows = Object.entries(schema.properties ?? {}).map(([name, field]) => {
      const type = describeType(field, path === "" ? name : `${path}.${name}`, link);
      const preset = schema.required?.includes(name) ? "required" : describeDefault(field);
      return `| \`${name}\` | ${[type, preset, describe(field)].map(cell).join(" | ")} |`;
    });
    // Prettier would pad every row to the longest description, so one changed field would change every row.
    parts.push(
      ["<!-- prettier-ignore -->", "| Field | Type | Default | Description |", "|---|---|---|---|", ...rows].join("\n"),
    );
  }
  return parts;
}

function describeType(schema, path, link) {
  if (typeof schema !== "object") return "any";
  if (schema["x-part"]) return `[object](${schema["x-part"][0]}.md#imports)`;
  if (schema["x-target"]) return "[Target](../imports.md#targets)";
  if ("const" in schema) return code(schema.const);
  if (schema.enum) return schema.enum.map(code).join(", ");
  if (schema.type === "array") return `list of ${describeType(schema.items, `${path}[]`, link)}`;
  if (Object.keys(schema.properties ?? {}).length > 0) return schema.deprecated ? "object" : link(path, schema);
  if (typeof schema.additionalProperties === "object") {
    return `map of ${describeType(schema.additionalProperties, `${path}.*`, link)}`;
  }
  const choices = schema.anyOf ?? schema.oneOf;
  if (!schema.type && choices) return choices.map((choice) => describeType(choice, path, link)).join(" or ");
  return (namedScalars[schema["x-definition"]] ?? [schema.type ?? "any"].flat().join(" or ")) + describeRange(schema);
}

function describeRange({ minimum, maximum }) {
  if (minimum !== undefined && maximum !== undefined) return `, ${minimum} to ${maximum}`;
  if (minimum !== undefined) return `, ${minimum} or more`;
  return maximum === undefined ? "" : `, at most ${maximum}`;
}

function describeDefault({ default: value }) {
  return value === undefined || JSON.stringify(value) === "{}" ? "" : code(value);
}

function describe({ description = "", deprecated, writeOnly }) {
  return [deprecated && "**Ignored, with a warning.**", description, writeOnly && "Secret."].filter(Boolean).join(" ");
}

const code = (value) => `\`${typeof value === "string" && value !== "" ? value : JSON.stringify(value)}\``;
const cell = (text) => text.replaceAll("|", "\\|").replaceAll("\n", " ");
const anchor = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w\- ]/g, "")
    .replaceAll(" ", "-");
