// Describes what a release offers to programs.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { commandOf } from "../build.ts";
import { flagsOf } from "../offered/flags.ts";
import { libraryExports } from "../offered/library.ts";
import { resultsOf } from "../offered/results.ts";
import { schemaFields } from "../offered/schemas.ts";

export async function captureInterface(root, scenarios) {
  console.log("Describing the interface");
  const { results, variables } = await resultsOf(root, scenarios);
  // Node and the libraries read many more variables than the manual promises.
  const manual = readFileSync(join(root, "docs", "commands.md"), "utf8");
  const documented = Object.entries(variables).filter(
    ([name]) => /^[A-Z_]+$/.test(name) && manual.includes(`\`${name}\``),
  );
  const components = [...new Set(Object.values(scenarios).map(({ component }) => component))];
  return {
    flags: await flagsOf(commandOf(root)),
    variables: Object.fromEntries(documented),
    results,
    library: await libraryExports(root),
    ...Object.fromEntries(components.map((name) => [`schemas of ${name}`, schemaFields(root, name)])),
  };
}
