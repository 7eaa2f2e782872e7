/** A certificate or key that cannot be used. The message says why, and never quotes the material. */
export class PkiError extends Error {
  override readonly name = "PkiError";
}

/** The result, or the `PkiError` that was thrown in its place. */
export function attempt<T>(work: () => T): T | PkiError {
  try {
    return work();
  } catch (error) {
    if (error instanceof PkiError) return error;
    throw error;
  }
}
