// Builds what `import "groundwork"` gives: dist/library.js, and its types under dist/types.
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { bundledAgent } from "./bundled-agent.js";
import { compiledSchemas } from "./compiled-schemas.js";

const root = resolve(import.meta.dirname, "..");
const entry = join(root, "src/index.ts");

await Promise.all([bundle(), declare()]);

function bundle() {
  return build({
    absWorkingDir: root,
    entryPoints: [entry],
    outfile: "dist/library.js",
    bundle: true,
    platform: "node",
    target: "node20",
    format: "esm",
    // The bundled CommonJS packages require Node's own modules.
    banner: {
      js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
    },
    plugins: [compiledSchemas(), bundledAgent()],
    logLevel: "warning",
  });
}

/** Declares each file on its own, and only those that the public types reach. That needs no type check, so it is quick. */
async function declare() {
  const typescript = createRequire(import.meta.url)("typescript");
  const folder = join(root, "dist/types");
  await rm(folder, { recursive: true, force: true });
  const files = new Set([entry]);
  for (const fileName of files) {
    const source = await readFile(fileName, "utf8");
    const { outputText, diagnostics } = typescript.transpileDeclaration(source, { fileName, reportDiagnostics: true });
    const [fault] = diagnostics;
    if (fault) throw new Error(`${fileName}: ${typescript.flattenDiagnosticMessageText(fault.messageText, "\n")}`);

    const text = outputText.replace(/from "(\.[^"]+)\.ts"/g, (_, path) => {
      files.add(resolve(dirname(fileName), `${path}.ts`));
      return `from "${path}.js"`;
    });
    const output = join(folder, relative(root, fileName).replace(/\.ts$/, ".d.ts"));
    await mkdir(dirname(output), { recursive: true });
    await writeFile(output, text);
  }
}
