// The small files that come before any data: the marks, and the copy of the sealed exports.
import { createHash } from "node:crypto";
import { log, readSecret, type Agent } from "../agent.ts";
import { Failure } from "../failure.ts";
import { exportsName, ownerMark } from "../format/names.ts";
import type { AgentRequest, WriteRules } from "../protocol.ts";
import { exportsIn } from "../rules/contents.ts";
import { foreignStore } from "../rules/owner.ts";
import type { StoredFile } from "../store/store.ts";

export function checkOwner(files: readonly StoredFile[], { owner, storeUnmarked }: WriteRules): void {
  const names = files.map(({ name }) => name);
  const foreign = foreignStore(names, owner, storeUnmarked);
  if (foreign) throw new Failure("foreign-store", `The backup store ${foreign.finding}.`);
}

/** The first line of sealed exports is `# keys: <id> <id> …`. */
function keyIdsIn(text: string): string[] {
  return /^# keys: (.*)/.exec(text)?.[1]?.trim().split(/\s+/) ?? [];
}

/** The newest copy never has fewer keys than an earlier one. Returns the reason if that keeps our text out. */
async function copyExports(agent: Agent, files: readonly StoredFile[]): Promise<string | undefined> {
  const text = await readSecret(agent, "sealedExports");
  if (text === undefined) return undefined;
  const digest = createHash("sha256").update(text).digest("hex").slice(0, 16);
  const copies = exportsIn(files);
  if (copies.some((copy) => copy.digest === digest)) return undefined;

  const newest = copies.at(-1);
  const stored = newest ? keyIdsIn((await agent.store.read(newest.name)).toString()) : [];
  if (stored.some((id) => !keyIdsIn(text).includes(id))) {
    return (
      `The store's copy of the sealed exports, ${newest?.name}, holds a key that this installation lacks, so no newer ` +
      "copy was stored. Run groundwork reconcile with that file as --restore-from, and with --age-identity."
    );
  }
  const name = exportsName((newest?.number ?? 0) + 1, digest);
  await agent.store.write(name, text);
  log(`Stored ${name}.`);
  return undefined;
}

/**
 * Writes what the store lacks. With `anew`, it also writes the marks that are there, so that a bucket's expiry rule
 * never takes them. Returns a warning, if there is one.
 */
export async function writeMarks(
  agent: Agent,
  files: readonly StoredFile[],
  rules: WriteRules,
  { anew = false } = {},
): Promise<string | undefined> {
  const marks = rules.storeUnmarked ? [] : [ownerMark(rules.owner), rules.restoreMark];
  for (const mark of marks) {
    if (mark !== undefined && (anew || !files.some(({ name }) => name === mark))) await agent.store.write(mark, "");
  }
  return copyExports(agent, files);
}

export async function mark(agent: Agent, { rules, adopts = false }: AgentRequest<"mark">): Promise<object> {
  const files = await agent.store.list();
  checkOwner(files, { ...rules, storeUnmarked: rules.storeUnmarked || adopts });
  const refusal = await writeMarks(agent, files, rules, { anew: true });
  if (refusal) throw new Failure("keys", refusal);
  return {};
}
