// Writes the reference pages and blueprints, which are committed. Usage: npm run generate -- [--check] [component...]
import { parseArgs } from "node:util";
import { componentNames } from "../schemas/source.js";
import { blueprintFiles } from "./generate/blueprint.js";
import { writeGenerated } from "./generate/files.js";
import { referencePage } from "./generate/reference.js";

const { values, positionals } = parseArgs({ options: { check: { type: "boolean" } }, allowPositionals: true });

const unknown = positionals.filter((name) => !componentNames().includes(name));
if (unknown.length > 0) {
  console.error(`No schemas for ${unknown.join(", ")}. There are: ${componentNames().join(", ")}`);
  process.exit(2);
}

const files = {};
for (const name of positionals.length > 0 ? positionals : componentNames()) {
  files[`docs/reference/${name}.md`] = referencePage(name);
  for (const [file, text] of Object.entries(await blueprintFiles(name))) files[`blueprints/${name}/${file}`] = text;
}

for (const [name, draft] of Object.entries(files)) {
  if (!(await writeGenerated(name, draft, values))) continue;
  if (values.check) {
    console.error(`${name} is stale; run "npm run generate"`);
    process.exitCode = 1;
  } else {
    console.log(`wrote ${name}`);
  }
}
