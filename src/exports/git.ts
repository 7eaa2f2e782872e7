// A library reads the repository, because the image has no git program and a pipeline may mount a checkout into it.
import fs from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, relative } from "node:path";
import { findRoot, isIgnored, listFiles } from "isomorphic-git";
import { codeOf } from "./errors.ts";
import { locate } from "./file.ts";
import { descriptorOf } from "./open-file.ts";

const OR_SEAL = "Exports can be committed only if the imports have sealing.recipients.";

/** The real path of the regular file that takes the exports. Undefined for a pipe or a device. */
async function fileBehind(path: string): Promise<string | undefined> {
  const descriptor = descriptorOf(path);
  if (descriptor === undefined) {
    const { file, kind } = await locate(path);
    return kind === "device" ? undefined : file;
  }
  const stats = fs.fstatSync(descriptor);
  return stats.isFile() && stats.nlink > 0 ? realpath(`/dev/fd/${descriptor}`) : undefined;
}

async function workTreeOf(file: string): Promise<string | undefined> {
  try {
    return await findRoot({ fs, filepath: dirname(file) });
  } catch (error) {
    if (codeOf(error) === "NotFoundError") return undefined;
    throw error;
  }
}

/** The work tree that holds the exports file, and the file's path in it. Undefined outside a repository. */
async function placeInGit(path: string): Promise<{ file: string; dir: string; filepath: string } | undefined> {
  const file = await fileBehind(path);
  const dir = file === undefined ? undefined : await workTreeOf(file);
  return file === undefined || dir === undefined ? undefined : { file, dir, filepath: relative(dir, file) };
}

/** Whether `git add` would pass over this file. */
export async function isIgnoredByGit(path: string): Promise<boolean> {
  const place = await placeInGit(path);
  if (!place || !(await isIgnored({ fs, ...place }))) return false;
  const tracked = await listFiles({ fs, dir: place.dir }).catch((): string[] => []);
  return !tracked.includes(place.filepath);
}

/** The line of a `.gitignore` that matches just this path, which is relative to the folder of the `.gitignore`. */
export function ignoreRuleFor(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, String.raw`\$&`)}`;
}

/**
 * Refuses a path from which `git add` would pick up the keys, and returns the reason. Only the repository's own ignore
 * rules count, because a user's global rules do not apply to a colleague or a pipeline.
 */
export async function gitRefusal(path: string): Promise<string | undefined> {
  const place = await placeInGit(path);
  if (!place) return undefined;

  const { file, dir, filepath } = place;
  const danger = `The exports hold private keys, and ${file} is in the git repository ${dir}`;
  const otherPath = "or give --exports a path outside the repository";
  const tracked = await listFiles({ fs, dir }).catch(() => undefined);
  if (!tracked) {
    return (
      `${danger}. Its index cannot be read, so git may be tracking that file. ` +
      `Make the index readable, as with "git update-index --index-version 2", ${otherPath}.`
    );
  }
  if (tracked.includes(filepath)) {
    return (
      `${danger}, which tracks it. Remove it from git with "git rm --cached" and add it to .gitignore, ${otherPath}. ` +
      `If open keys have been committed, rotate them. ${OR_SEAL}`
    );
  }
  if (await isIgnored({ fs, dir, filepath })) return undefined;
  return `${danger}, which does not ignore it. Add the line "${ignoreRuleFor(filepath)}" to ${dir}/.gitignore, ${otherPath}. ${OR_SEAL}`;
}
