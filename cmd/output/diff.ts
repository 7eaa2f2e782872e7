import { toYaml } from "../../src/imports/yaml.ts";
import { formatFieldPath, type FieldChange } from "../../src/kube/diff.ts";
import { describeRef } from "../../src/kube/objects.ts";
import type { ShownChange } from "../../src/operation/inspect.ts";
import { inert, type Colors } from "./text.ts";

const CHECKSUM = /^[0-9a-f]{64}$/;

function linesOf(value: unknown): string[] {
  if (value === undefined) return [];
  if (typeof value === "string" && CHECKSUM.test(value)) return [`${value.slice(0, 8)}…`];
  const text = typeof value === "string" ? value : toYaml(value);
  return text.trimEnd().split("\n");
}

/** The lines of `these` that `those` lacks, counting repeats. */
function missingFrom(those: string[], these: string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of those) counts.set(line, (counts.get(line) ?? 0) + 1);
  return these.filter((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left <= 0;
  });
}

function fieldLines({ path, before, after }: FieldChange, { red, green, yellow }: Colors): string[] {
  const name = inert(formatFieldPath(path));
  const [old, fresh] = [linesOf(before).map((line) => inert(line)), linesOf(after).map((line) => inert(line))];
  if (old.length <= 1 && fresh.length <= 1) {
    if (before === undefined) return [green(`+ ${name}: ${fresh[0]}`)];
    if (after === undefined) return [red(`- ${name}: ${old[0]}`)];
    return [`${yellow("~")} ${name}: ${red(old[0])} → ${green(fresh[0])}`];
  }
  const lines = [
    ...missingFrom(fresh, old).map((line) => red(`  - ${line}`)),
    ...missingFrom(old, fresh).map((line) => green(`  + ${line}`)),
  ];
  return [`${yellow("~")} ${name}:${lines.length === 0 ? " reordered" : ""}`, ...lines];
}

/** One object's change: a headline, and its fields below. */
export function changeLines({ ref, outcome, drifted, fields }: ShownChange, colors: Colors): string[] {
  const marks = {
    created: colors.green("+ create "),
    changed: colors.yellow("~ change "),
    replaced: colors.magenta("± replace"),
    deleted: colors.red("- delete "),
    unchanged: "  keep   ",
  };
  const headline = `  ${marks[outcome]} ${inert(describeRef(ref))}${drifted ? colors.dim(" (drifted)") : ""}`;
  return [headline, ...fields.flatMap((field) => fieldLines(field, colors)).map((line) => `      ${line}`)];
}
