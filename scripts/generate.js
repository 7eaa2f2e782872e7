// Writes all that derives from the schemas. Usage: npm run generate -- [--check] [component...]
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { format, resolveConfig } from "prettier";
import { componentNames } from "../schemas/source.js";
import { blueprintFiles } from "./generate/blueprint.js";
import { referencePage } from "./generate/reference.js";
import { commonTypes, componentTypes } from "./generate/types.js";

const root = join(import.meta.dirname, "..");
const { values, positionals } = parseArgs({ options: { check: { type: "boolean" } }, allowPositionals: true });

const unknown = positionals.filter((name) => !componentNames().includes(name));
if (unknown.length > 0) {
  console.error(`No schemas for ${unknown.join(", ")}. There are: ${componentNames().join(", ")}`);
  process.exit(2);
}

const files = { "schemas/types.ts": await commonTypes() };
for (const name of positionals.length > 0 ? positionals : componentNames()) {
  files[`schemas/${name}/types.ts`] = await componentTypes(name);
  files[`docs/reference/${name}.md`] = referencePage(name);
  for (const [file, text] of Object.entries(blueprintFiles(name))) files[`blueprints/${name}/${file}`] = text;
}

for (const [name, draft] of Object.entries(files)) {
  const filepath = join(root, name);
  const text = await format(draft, { ...(await resolveConfig(filepath)), filepath });
  if (existsSync(filepath) && readFileSync(filepath, "utf8") === text) continue;
  if (values.check) {
    console.error(`${name} is stale; run "npm run generate"`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(filepath), { recursive: true });
    writeFileSync(filepath, text);
    console.log(`wrote ${name}`);
  }
}
