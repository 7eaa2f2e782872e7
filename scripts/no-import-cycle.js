// An ESLint rule. Those of the usual plugins pass over imports of types, which tie two files together just as well.
import { existsSync, readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import typescript from "typescript";

const importsByFile = new Map();

export function importsOf(file) {
  if (!importsByFile.has(file)) {
    const { importedFiles } = typescript.preProcessFile(existsSync(file) ? readFileSync(file, "utf8") : "");
    const ours = importedFiles.filter(({ fileName }) => fileName.startsWith("."));
    importsByFile.set(
      file,
      ours.map(({ fileName }) => resolve(dirname(file), fileName)),
    );
  }
  return importsByFile.get(file);
}

/** The shortest chain of imports from one file to the other, if there is one. */
function chainOf(from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [file, chain] of chains) {
    if (file === to) return chain;
    for (const next of importsOf(file)) if (!chains.has(next)) chains.set(next, [...chain, next]);
  }
  return undefined;
}

export const noImportCycle = {
  meta: { type: "problem", messages: { cycle: "This import leads back here: {{chain}}" } },
  create: (context) => ({
    "ImportDeclaration, ExportAllDeclaration, ExportNamedDeclaration, ImportExpression"({ source }) {
      if (!source?.value?.startsWith(".")) return;
      const folder = dirname(context.filename);
      const chain = chainOf(resolve(folder, source.value), context.filename)?.map((file) => relative(folder, file));
      if (chain) context.report({ node: source, messageId: "cycle", data: { chain: chain.join(" → ") } });
    },
  }),
};
