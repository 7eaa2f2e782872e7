import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { temporaryFolder } from "../../bed/groundwork.ts";
import { read } from "../landscape/input.ts";

type Files = Record<string, object | string>;

/** Reads `imports.yaml` with these overlays, among these files. */
export async function readFiles(files: Files, { overlays = [], ...source }: Record<string, unknown> = {}) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content.constructor === Object ? JSON.stringify(content) : content);
  }
  const at = (name: string) => ({ path: join(folder, name) });
  const result = await read(undefined, {
    imports: at("imports.yaml"),
    overlays: overlays.map(at),
    variables: {},
    ...source,
  });
  return { ...result, errors: result.errors.map((text) => text.replaceAll(`${folder}/`, "")) };
}
