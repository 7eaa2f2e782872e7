/** Runs a step of writing the exports. If the step fails, throws an error with the path and the remedy. */
export async function withRemedy<T>(path: string, step: () => Promise<T>): Promise<T> {
  try {
    return await step();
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
      EBADF: "that descriptor is not open for writing; redirect it to a file",
      EPIPE: "its reader has gone away",
      ELOOP: "its symbolic links form a loop; choose another path",
    };
    throw new Error(`cannot write the exports to ${path}: ${reasons[codeOf(cause)] ?? (cause as Error).message}`, {
      cause,
    });
  }
}

export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? "";
}
