/** `Promise.all` for reads that have names: each value in place of its promise. */
export async function allNamed<Reads extends object>(
  reads: Reads,
): Promise<{ [Name in keyof Reads]: Awaited<Reads[Name]> }> {
  const entries = Object.entries(reads).map(async ([name, read]: [string, unknown]) => [name, await read]);
  return Object.fromEntries(await Promise.all(entries));
}
