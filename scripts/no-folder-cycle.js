// An ESLint rule: two folders that lie side by side must not import each other, at whatever depth their files are.
import { readdirSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { importsOf } from "./no-import-cycle.js";

/** The two sibling folders that hold these files. Undefined if one file lies in a parent folder of the other. */
function siblingsOf(from, to) {
  const ours = dirname(from).split(sep);
  const theirs = dirname(to).split(sep);
  const fork = ours.findIndex((name, index) => name !== theirs[index]);
  if (fork < 0 || fork >= theirs.length) return undefined;
  return { ours: ours.slice(0, fork + 1).join(sep), theirs: theirs.slice(0, fork + 1).join(sep) };
}

const filesByFolder = new Map();

function sourceFilesIn(folder) {
  if (!filesByFolder.has(folder)) {
    const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ts"));
    filesByFolder.set(folder, names);
  }
  return filesByFolder.get(folder);
}

export const noFolderCycle = {
  meta: { type: "problem", messages: { cycle: "That folder imports this one too, in {{file}}" } },
  create: (context) => ({
    "ImportDeclaration, ExportAllDeclaration, ExportNamedDeclaration, ImportExpression"({ source }) {
      if (!source?.value?.startsWith(".")) return;
      const folders = siblingsOf(context.filename, resolve(dirname(context.filename), source.value));
      if (!folders) return;
      const importsUs = (name) => importsOf(join(folders.theirs, name)).some((to) => to.startsWith(folders.ours + sep));
      const file = sourceFilesIn(folders.theirs).find(importsUs);
      if (file) context.report({ node: source, messageId: "cycle", data: { file } });
    },
  }),
};
