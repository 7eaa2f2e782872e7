import { randomBytes } from "node:crypto";
import { constants } from "node:fs";
import { access, mkdir, open, readlink, realpath, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { deviceSink } from "./device.ts";
import { codeOf } from "./errors.ts";
import { overwrite, syncAndReadBack, UNREADABLE, type Sink } from "./sink.ts";

interface Place {
  file: string;
  kind: "absent" | "file" | "device";
}

/**
 * The errors that mean that we can write the file but not replace it in its folder, as with a single bind-mounted file.
 */
const onlyInPlace = ["EBUSY", "EACCES", "EPERM", "EROFS", "EXDEV"];

/**
 * Checks that the path can be written. The sink replaces a file there atomically, with mode 0600, and follows symlinks.
 */
export async function pathSink(path: string, inputs: readonly string[]): Promise<Sink> {
  const place = await locate(path);
  if (place.kind === "device") return deviceSink(path);
  const read = await Promise.all(inputs.map((input) => realpath(input).catch(() => undefined)));
  if (read.includes(place.file)) throw new Error("that would overwrite an input file; choose another path");

  if (await canReplace(place)) return { write: (text) => replace(path, text) };
  await access(place.file, constants.W_OK);
  const denied = await access(place.file, constants.R_OK).catch(codeOf);
  if (denied) return { notKept: UNREADABLE, write: (text) => writeInPlace(path, text, { readBack: false }) };
  return { write: (text) => replace(path, text) };
}

async function canReplace({ file, kind }: Place): Promise<boolean> {
  try {
    await withDraft(file, "{}\n", async () => {});
  } catch (error) {
    if (kind === "absent" || !onlyInPlace.includes(codeOf(error))) throw error;
    return false;
  }
  // A file that is mounted read-only can be neither replaced nor written, whatever its folder allows.
  await access(file, constants.W_OK).catch((error: unknown) => {
    if (codeOf(error) === "EROFS") throw error;
  });
  return true;
}

async function replace(path: string, text: string): Promise<void> {
  const { file, kind } = await locate(path);
  if (kind === "device") throw new Error("it is no longer a file; remove it");
  try {
    await withDraft(file, text, (draft) => rename(draft, file));
  } catch (error) {
    if (kind === "absent" || !onlyInPlace.includes(codeOf(error))) throw error;
    return writeInPlace(file, text, { readBack: true });
  }
  // Some file systems cannot sync a folder; the rename has happened all the same.
  await syncFolder(dirname(file)).catch(() => {});
}

/** The file that a write to this path changes, with every link followed. Creates a missing folder. */
export async function locate(path: string): Promise<Place> {
  const found = await stat(path).catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
  });
  if (found?.isDirectory() || path.endsWith("/")) throw Object.assign(new Error("is a folder"), { code: "EISDIR" });
  if (found) return found.isFile() ? { file: await realpath(path), kind: "file" } : { file: path, kind: "device" };

  const dangling = await readlink(path).catch(() => undefined);
  if (dangling !== undefined) return locate(resolve(await realpath(dirname(path)), dangling));
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  return { file: join(await realpath(dirname(path)), basename(path)), kind: "absent" };
}

async function withDraft(file: string, text: string, use: (draft: string) => Promise<void>): Promise<void> {
  const draft = join(dirname(file), `.${basename(file).slice(0, 40)}.${randomBytes(6).toString("hex")}`);
  const handle = await open(draft, "wx+", 0o600);
  try {
    await handle.writeFile(text);
    await syncAndReadBack(handle, text);
    await use(draft);
  } finally {
    await handle.close();
    await rm(draft, { force: true });
  }
}

async function writeInPlace(file: string, text: string, { readBack }: { readBack: boolean }): Promise<void> {
  const handle = await open(file, readBack ? constants.O_RDWR : constants.O_WRONLY);
  try {
    // Only its owner may change the mode of a file that others may write.
    await handle.chmod(0o600).catch(() => {});
    await overwrite(handle, text);
    await (readBack ? syncAndReadBack(handle, text) : handle.sync());
  } finally {
    await handle.close();
  }
}

async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}
