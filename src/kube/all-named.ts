/** Like `Promise.all`, but for an object of promises. The result has the same keys. */
export async function allNamed<Reads extends object>(
  reads: Reads,
): Promise<{ [Name in keyof Reads]: Awaited<Reads[Name]> }> {
  const entries = Object.entries(reads).map(async ([name, read]: [string, unknown]) => [name, await read]);
  return Object.fromEntries(await Promise.all(entries));
}
