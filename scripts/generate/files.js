import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { format, resolveConfig } from "prettier";

const root = join(import.meta.dirname, "../..");

/** The schemas of a component that users see. The state's schema only gets a validator. */
export const publicSides = ["imports", "exports"];

/** Formats the draft, and says whether the file differed from it. With `check`, it writes nothing. */
export async function writeGenerated(name, draft, { check = false } = {}) {
  const filepath = join(root, name);
  const text = await format(draft, { ...(await resolveConfig(filepath)), filepath });
  if (existsSync(filepath) && readFileSync(filepath, "utf8") === text) return false;
  if (!check) {
    mkdirSync(dirname(filepath), { recursive: true });
    writeFileSync(filepath, text);
  }
  return true;
}
