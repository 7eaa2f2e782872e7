import { formatFieldPath, type FieldChange } from "../../src/kube/apply/diff.ts";
import { describeRef } from "../../src/kube/objects.ts";
import type { ShownChange } from "../../src/operation/commands/inspect.ts";
import { diffOf, linesOf } from "./line-diff.ts";
import { escapeControls, type Colors } from "./text.ts";

function fieldLines({ path, before, after }: FieldChange, colors: Colors): string[] {
  const { red, green, yellow, dim } = colors;
  const name = escapeControls(formatFieldPath(path));
  const old = linesOf(before);
  const fresh = linesOf(after);
  if (before === undefined || after === undefined) {
    const [sign, paint, lines] = before === undefined ? ["+", green, fresh] : ["-", red, old];
    if (lines.length === 1) return [paint(`${sign} ${name}: ${escapeControls(lines.join())}`)];
    return [`${sign} ${name}:`, ...lines.map((line) => `  ${sign} ${escapeControls(line)}`)].map((line) => paint(line));
  }
  if (old.length === 1 && fresh.length === 1) {
    return [`${yellow("~")} ${name}: ${red(escapeControls(old.join()))} → ${green(escapeControls(fresh.join()))}`];
  }
  const lines = diffOf(before, after);
  const paint = (line: string): string => (line.startsWith("+") ? green : line.startsWith("-") ? red : dim)(line);
  const headline = `${yellow("~")} ${name}:${lines.length === 0 ? " the same values, written differently" : ""}`;
  return [headline, ...lines.map((line) => `  ${paint(escapeControls(line))}`)];
}

/** One object's change: a headline, and its fields below. */
export function changeLines({ ref, outcome, drifted, fields, reason }: ShownChange, colors: Colors): string[] {
  const marks = {
    created: colors.green("+ create "),
    changed: colors.yellow("~ change "),
    replaced: colors.magenta("± replace"),
    deleted: colors.red("- delete "),
    unchanged: "  keep   ",
  };
  const headline = `  ${marks[outcome]} ${escapeControls(describeRef(ref))}${drifted ? colors.dim(" (drifted)") : ""}`;
  const details = reason ? [colors.dim(escapeControls(reason))] : fields.flatMap((field) => fieldLines(field, colors));
  return [headline, ...details.map((line) => `      ${line}`)];
}
