// What `import "groundwork"` gives: values, and types with their members.
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { manifestOf } from "../build.ts";
import { gathered } from "./traits.ts";

const ts = createRequire(import.meta.url)("typescript");
const { StringLike, NumberLike, BooleanLike, Undefined } = ts.TypeFlags;

function* typesOf(root, file) {
  const options = { strict: true, module: ts.ModuleKind.NodeNext, lib: ["lib.es2023.d.ts"], types: [] };
  const program = ts.createProgram([file], options);
  const checker = program.getTypeChecker();
  // The names of other types may change, so only plain types and literals count.
  const plain = (type) =>
    (type.isUnion() ? type.types : [type])
      .filter(({ flags }) => flags & (StringLike | NumberLike | BooleanLike | Undefined))
      .map((each) => checker.typeToString(each));
  // Each number of arguments that a call may have, so that a parameter can become optional.
  const needs = (type) =>
    [...type.getCallSignatures(), ...type.getConstructSignatures()].flatMap(({ minArgumentCount, parameters }) =>
      [...Array(parameters.length + 1).keys()].slice(minArgumentCount).map((count) => `needs ${count} arguments`),
    );
  const isPublic = ({ name, declarations = [] }) =>
    !name.startsWith("#") && declarations.some((node) => node.getSourceFile().fileName.startsWith(root));

  for (const alias of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))) {
    const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
    const isFunction = symbol.flags & ts.SymbolFlags.Function;
    const type = isFunction ? checker.getTypeOfSymbol(symbol) : checker.getDeclaredTypeOfSymbol(symbol);
    yield [alias.name, "declared", ...needs(type)];
    for (const member of checker.getPropertiesOfType(type).filter(isPublic)) {
      const memberType = checker.getTypeOfSymbol(member);
      yield [`${alias.name}.${member.name}`, ...plain(memberType), ...needs(memberType)];
    }
  }
}

export async function libraryExports(root) {
  const entry = manifestOf(root).exports["."];
  const library = await import(pathToFileURL(join(root, entry.default)).href);
  const values = Object.entries(library).map(([name, value]) => [name, typeof value]);
  return gathered([...values, ...typesOf(root, join(root, entry.types))]);
}
