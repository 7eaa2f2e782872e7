// Reads and writes the folders of frozen releases.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const home = fileURLToPath(new URL(".", import.meta.url));
const read = (release, file) => JSON.parse(readFileSync(join(home, release, file), "utf8"));

/** Values at least this long are stored once, in parts.json, and named by `{ "$part": digest }` elsewhere. */
const PART_LENGTH = 200;
const isTree = (value) => typeof value === "object" && value !== null;

export const mapValues = (tree, change) =>
  Array.isArray(tree)
    ? tree.map(change)
    : Object.fromEntries(Object.entries(tree).map(([key, value]) => [key, change(value, key)]));

export function releases() {
  const found = readdirSync(home).filter((name) => existsSync(join(home, name, "scenarios.json")));
  if (found.length === 0) throw new Error(`There is no frozen release in ${home}`);
  return found;
}

export const interfaceOf = (release) => read(release, "interface.json");

/** A release's scenarios, by name. */
export function scenariosOf(release) {
  const parts = read(release, "parts.json");
  const whole = (value) => {
    if (!isTree(value)) return value;
    return value.$part ? whole(parts[value.$part]) : mapValues(value, whole);
  };
  return whole(read(release, "scenarios.json"));
}

/** JSON with one entry on each line, down to `depth`. */
function lines(value, depth) {
  if (depth === 0) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}: ${lines(inner, depth - 1)}`);
  return `{\n${entries.join(",\n")}\n}`;
}

function write(release, name, text) {
  mkdirSync(join(home, release), { recursive: true });
  writeFileSync(join(home, release, name), `${text}\n`);
}

export const writeInterface = (release, offered) => write(release, "interface.json", lines(offered, 2));

export function writeScenarios(release, scenarios) {
  const parts = {};
  const shared = (value) => {
    const packed = isTree(value) ? mapValues(value, shared) : value;
    const text = JSON.stringify(packed) ?? "";
    if (text.length < PART_LENGTH) return packed;
    const digest = createHash("sha256").update(text).digest("hex").slice(0, 10);
    parts[digest] = packed;
    return { $part: digest };
  };
  const files = {
    "scenarios.json": lines(
      mapValues(scenarios, (scenario) => mapValues(JSON.parse(JSON.stringify(scenario)), shared)),
      2,
    ),
    "parts.json": lines(parts, 1),
    "README.md": `What Groundwork ${release} stored and offered; see [the folder above](../README.md). Do not edit these files.\n\nEvery key, certificate and password here was made for the tests, and protects nothing.`,
  };
  for (const [name, text] of Object.entries(files)) write(release, name, text);
}
