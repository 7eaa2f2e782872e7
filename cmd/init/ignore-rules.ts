import { appendFile, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { ignoreRuleFor } from "../../src/exports/git.ts";
import { messageOf } from "../../src/kube/errors.ts";

/**
 * The names that the docs use for open exports and for the private age key, and the temporary file that a killed run
 * leaves next to its exports. No rule matches the name that the docs use for sealed exports.
 */
const FILES_WITH_KEYS = ["*exports.yaml", "*exports.json", ".*exports.*.*", "restore.yaml", "key.txt"];
const HEADING = "# These files hold keys or credentials.";
const ABOUT_SEALING = "# With sealing.recipients, the exports can be committed: write them to exports.sealed.yaml.";

/**
 * Adds the missing rules to the folder's `.gitignore`, even if there is no repository yet, and returns messages about
 * it. A failure is reported but not thrown: the imports are already written, and `reconcile` checks the exports path
 * itself.
 */
export async function writeIgnoreRules(
  folder: string,
  { exportsKeys, secretFiles }: { exportsKeys: boolean; secretFiles: readonly string[] },
): Promise<string[]> {
  const path = join(folder, ".gitignore");
  const present = await readFile(path, "utf8").catch(() => "");
  const wanted = [
    ...(exportsKeys ? FILES_WITH_KEYS : []),
    ...secretFiles.map((file) => ignoreRuleFor(relative(folder, file))),
  ];
  const missing = wanted.filter((rule) => !present.split(/\r?\n/).includes(rule));
  if (missing.length === 0) return [];

  const hint = missing.includes("*exports.yaml") ? [ABOUT_SEALING] : [];
  const lines = [...(present === "" ? [] : [""]), HEADING, ...hint, ...missing];
  try {
    await appendFile(path, `${lines.join("\n")}\n`);
    return [`Added rules to ${path} that keep keys and credentials out of git.`];
  } catch (error) {
    return [`Cannot write ${path}: ${messageOf(error)}. Add these rules yourself: ${missing.join(" ")}`];
  }
}
