import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { loadEditorSchema } from "../../schemas/index.js";
import { toYaml } from "../../src/imports/document/yaml.ts";
import type { Findings } from "../../src/imports/findings.ts";
import { messageOf } from "../../src/kube/errors.ts";
import { usageError } from "../context.ts";
import type { Flags } from "../flags.ts";

/** What one mode of `init` has done, as lines of text and as fields of the JSON result. */
export interface InitResult {
  lines: string[];
  fields: object;
  needsAttention?: boolean;
  /** Files in or below the imports' folder that hold credentials, or will hold them. */
  secretFiles?: string[];
}

export const DEFAULT_IMPORTS = "imports.yaml";
const SCHEMA = "groundwork.schema.json";

export function checkAbsent(flag: string, path: string, findings: Findings): void {
  if (existsSync(path)) findings.error([flag], `${path} exists already; remove it or name another file`);
}

async function write(path: string, text: string, options: { flag: string; mode: number }): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
    .then(() => writeFile(path, text, options))
    .catch((error: unknown) => Promise.reject(usageError(`Cannot write ${path}: ${messageOf(error)}`)));
}

/** Writes a YAML or JSON file. It never overwrites an existing file. */
export function writeDocument(path: string, content: object, { mode = 0o644, heading = "" } = {}): Promise<void> {
  const text = path.endsWith(".json") ? `${JSON.stringify(content, null, 2)}\n` : heading + toYaml(content);
  return write(path, text, { flag: "wx", mode });
}

/**
 * Writes imports that hold no credentials, and next to them the schema for editors. Returns the schema's path and a
 * message.
 */
export async function writeForGit(path: string, imports: object): Promise<{ schema: string; line: string }> {
  const schema = join(dirname(path), SCHEMA);
  await writeDocument(path, imports, { heading: `# yaml-language-server: $schema=./${SCHEMA}\n` });
  // All imports in a folder share the schema, so it may be overwritten.
  await write(schema, `${await loadEditorSchema()}\n`, { flag: "w", mode: 0o644 });
  return { schema, line: `Wrote ${path}, which holds no credential, and ${schema} for editors.` };
}

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

export function shellFlags(flags: Record<string, string | undefined>): string {
  return Object.entries(flags)
    .flatMap(([name, value]) => (value === undefined ? [] : `--${name} ${shellWord(value)}`))
    .join(" ");
}

/** The command to run next, for imports that have no Targets. */
export function nextStep(
  imports: string,
  { kubeconfig = "FILE", context, gardenKubeconfig, gardenContext }: Flags,
): string {
  const garden = { "garden-kubeconfig": gardenKubeconfig, "garden-context": gardenContext };
  return `Then run: groundwork plan ${shellFlags({ imports, kubeconfig, context, ...garden })}`;
}
