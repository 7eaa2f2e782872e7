import { randomBytes } from "node:crypto";
import { constants, writeFileSync } from "node:fs";
import { access, mkdir, open, readlink, realpath, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { loadSchema } from "../../schemas/index.js";
import { toYaml } from "../imports/yaml.ts";

/** What a folder answers when only the file in it is ours to write, as with a single bind-mounted file. */
const onlyInPlace = ["EBUSY", "EACCES", "EPERM", "EROFS", "EXDEV"];

/** Throws, with the remedy, unless `writeExports` can write there. Leaves nothing behind but a missing folder. */
export async function checkExportsPath(path: string, inputs: readonly string[] = []): Promise<void> {
  await explained(path, async () => {
    if (descriptorOf(path) !== undefined) return;
    const { file, kind } = await prepare(path);
    const read = await Promise.all(inputs.map((input) => realpath(input).catch(() => undefined)));
    if (kind === "file" && read.includes(file))
      throw new Error("that would overwrite an input file; choose another path");
    if (kind === "device") return access(file, constants.W_OK);
    try {
      await withDraft(file, "{}\n", async () => {});
    } catch (error) {
      if (kind === "absent" || !onlyInPlace.includes(codeOf(error))) throw error;
      return access(file, constants.W_OK);
    }
    // A file that is mounted read-only can be neither replaced nor written, whatever its folder allows.
    await access(file, constants.W_OK).catch((error: unknown) => {
      if (codeOf(error) === "EROFS") throw error;
    });
  });
}

/** Throws if the exports do not fit the component's schema, which is a fault of ours. It names no value. */
export async function checkExports(componentName: string, exports: unknown): Promise<void> {
  const { validate } = await loadSchema(componentName, "exports");
  if (validate(JSON.parse(JSON.stringify(exports)))) return;
  const faults = (validate.errors ?? []).map(
    ({ instancePath, keyword, params }) => `${instancePath || "/"} fails ${keyword} ${JSON.stringify(params)}`,
  );
  throw new Error(`the exports of ${componentName} do not fit their schema: ${faults.join("; ")}`);
}

/** Replaces the file in one step, with mode 0600: YAML, or JSON if the path ends in `.json`. A symlink is followed. */
export async function writeExports(path: string, exports: unknown): Promise<void> {
  const text = /\.json$/i.test(path) ? `${JSON.stringify(exports, null, 2)}\n` : toYaml(exports);
  await explained(path, async () => {
    const descriptor = descriptorOf(path);
    if (descriptor !== undefined) return writeFileSync(descriptor, text);
    const { file, kind } = await prepare(path);
    if (kind === "device") return writeFileSync(file, text);
    try {
      await withDraft(file, text, (draft) => rename(draft, file));
    } catch (error) {
      if (kind === "absent" || !onlyInPlace.includes(codeOf(error))) throw error;
      return overwrite(file, text);
    }
    // Some file systems cannot sync a folder; the rename has happened all the same.
    await syncFolder(dirname(file)).catch(() => {});
  });
}

/** The open file that a path such as /dev/stdout stands for. Replacing it would cut off whoever reads it. */
function descriptorOf(path: string): number | undefined {
  const number = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(path)?.[1];
  return number === undefined ? { "/dev/stdout": 1, "/dev/stderr": 2 }[resolve(path)] : Number(number);
}

async function prepare(path: string): Promise<{ file: string; kind: "absent" | "file" | "device" }> {
  const found = await stat(path).catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
  });
  if (found?.isDirectory() || path.endsWith("/")) throw Object.assign(new Error("is a folder"), { code: "EISDIR" });
  if (found) return found.isFile() ? { file: await realpath(path), kind: "file" } : { file: path, kind: "device" };

  const dangling = await readlink(path).catch(() => undefined);
  if (dangling !== undefined) return prepare(resolve(await realpath(dirname(path)), dangling));
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  return { file: path, kind: "absent" };
}

async function withDraft(file: string, text: string, use: (draft: string) => Promise<void>): Promise<void> {
  const draft = join(dirname(file), `.${basename(file).slice(0, 40)}.${randomBytes(6).toString("hex")}`);
  const handle = await open(draft, "wx", 0o600);
  try {
    await handle.writeFile(text);
    await handle.sync();
    await use(draft);
  } finally {
    await handle.close();
    await rm(draft, { force: true });
  }
}

async function overwrite(file: string, text: string): Promise<void> {
  const handle = await open(file, constants.O_WRONLY);
  try {
    // Only its owner may change the mode of a file that others may write.
    await handle.chmod(0o600).catch(() => {});
    await handle.writeFile(text);
    await handle.truncate(Buffer.byteLength(text));
    await handle.sync();
  } finally {
    await handle.close();
  }
}

async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}

async function explained(path: string, write: () => Promise<void>): Promise<void> {
  try {
    await write();
  } catch (cause) {
    const denied = `this user (uid ${process.getuid?.()}) may not write there; choose another path, or make its folder writable`;
    const notFolder = "a part of that path is a file, not a folder; choose another path";
    const reasons: Record<string, string> = {
      EISDIR: "it is a folder; name a file in it",
      ENOTDIR: notFolder,
      EEXIST: notFolder,
      EACCES: denied,
      EPERM: denied,
      EROFS: "the file system is read-only; mount a writable folder there",
      ENOSPC: "the disk is full; free some space",
      ELOOP: "its symbolic links form a loop; choose another path",
    };
    throw new Error(`cannot write the exports to ${path}: ${reasons[codeOf(cause)] ?? (cause as Error).message}`, {
      cause,
    });
  }
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? "";
}
