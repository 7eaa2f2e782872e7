// Proves that the API servers can read the restored data, and counts what it holds.
import { readSecret, type Agent } from "../agent.ts";
import { Failure } from "../failure.ts";
import type { EncryptionKey, Examined } from "../protocol.ts";
import { AnswerTooLarge, type Call } from "./calls.ts";
import { readValue } from "./stored-value.ts";

interface Page {
  kvs?: { key: string; value?: string }[];
  more?: boolean;
}

// The prefixes of the two API servers.
const KUBERNETES = "/registry/";
const GARDENER = "/registry-gardener/";
const COUNTED = ["shoots", "seeds", "projects"] as const;
const PAGE = { mostKeys: 500, aimedBytes: 2 * 2 ** 20, mostBytes: 8 * 2 ** 20 };
const PATHS_NAMED = 3;

/** etcd limits a page by its number of keys, so that number follows the size of the values. */
async function* valuesUnder(call: Call, prefix: string): AsyncGenerator<{ path: Buffer; value: Buffer }> {
  const range = { key: btoa(prefix), range_end: btoa(prefix.replace(/\/$/, "0")), limit: 16, serializable: true };
  for (let more = true; more;) {
    const page = await call<Page>("kv/range", range, range.limit > 1 ? PAGE.mostBytes : undefined).catch((error) => {
      if (error instanceof AnswerTooLarge && range.limit > 1) return undefined;
      throw error;
    });
    if (!page) {
      range.limit = Math.ceil(range.limit / 8);
      continue;
    }
    let bytes = 1;
    for (const { key, value = "" } of page.kvs ?? []) {
      yield { path: Buffer.from(key, "base64"), value: Buffer.from(value, "base64") };
      bytes += value.length;
      range.key = btoa(`${atob(key)}\0`);
    }
    range.limit = Math.min(Math.ceil((range.limit * PAGE.aimedBytes) / bytes), range.limit * 2, PAGE.mostKeys);
    more = page.more === true;
  }
}

/** Some objects, of which only the first few are remembered. */
class Tally {
  count = 0;
  readonly #paths: string[] = [];

  add(path: string): void {
    if (this.count++ < PATHS_NAMED) this.#paths.push(JSON.stringify(path));
  }

  toString(): string {
    const more = this.count > PATHS_NAMED ? ", …" : "";
    return `${this.count} ${this.count === 1 ? "object" : "objects"} (${this.#paths.join(", ")}${more})`;
  }
}

/** Throws unless there are objects, and the keys read all of them. `source` names the data in messages. */
export async function readObjects(
  agent: Agent,
  call: Call,
  { source, foreignKubeApiServer }: { source: string; foreignKubeApiServer?: boolean },
): Promise<Pick<Examined, "counts" | "warnings">> {
  const keys = JSON.parse((await readSecret(agent, "encryptionKeys")) ?? "[]") as EncryptionKey[];
  const counts = { objects: 0, encrypted: 0, shoots: 0, seeds: 0, projects: 0 };
  const damaged = new Tally();
  const kms = new Tally();
  const foreign = new Tally();
  const unread = new Map<string, { isMissing: boolean; objects: Tally }>();
  const proven = new Set<string>();

  for (const prefix of [KUBERNETES, GARDENER]) {
    for await (const { path, value } of valuesUnder(call, prefix)) {
      const name = path.toString();
      // An API server cleans its paths, so this is not one of its objects.
      if (name.includes("//")) continue;
      const reading = readValue(path, value, keys);
      const kind = COUNTED.find((each) => name.startsWith(`${GARDENER}core.gardener.cloud/${each}/`));
      if (kind) counts[kind] += 1;
      counts.objects += 1;
      if (reading.verdict === "damaged") damaged.add(name);
      if (reading.verdict === "kms") kms.add(name);
      if (!("key" in reading)) continue;

      // The two API servers may each have a key of this name.
      const key = `${reading.key} of ${prefix === KUBERNETES ? "the kube-apiserver" : "Gardener's API server"}`;
      if (reading.verdict === "decrypted") {
        counts.encrypted += 1;
        proven.add(key);
        continue;
      }
      if (foreignKubeApiServer && prefix === KUBERNETES) {
        foreign.add(name);
        continue;
      }
      const entry = unread.get(key) ?? { isMissing: reading.verdict === "key-missing", objects: new Tally() };
      entry.objects.add(name);
      unread.set(key, entry);
    }
  }

  const keyProblems = [...unread]
    .filter(([key]) => !proven.has(key))
    .map(([key, { isMissing, objects }]) =>
      isMissing
        ? `The key ${key} is missing, and is needed for ${objects}.`
        : `The key ${key} is wrong for ${objects}.`,
    );
  if (keyProblems.length > 0) {
    const remedy = "Give exports of this garden that are at least as new as the data.";
    throw new Failure("keys", [`The encryption keys cannot read ${source}.`, ...keyProblems, remedy].join(" "));
  }
  // A key that reads other objects is the right key.
  const broken = [damaged, ...[...unread.values()].map(({ objects }) => objects)].filter(({ count }) => count > 0);
  if (broken.length > 0) {
    throw new Failure("damaged", `There are damaged records in ${source}: ${broken.join(" and ")} cannot be read.`);
  }
  if (counts.objects === 0) throw new Failure("damaged", `There is no garden in ${source}: it holds no objects.`);
  const warnings = [
    kms.count > 0 && `A KMS provider has encrypted ${kms}. Groundwork cannot prove that the KMS still reads them.`,
    foreign.count > 0 &&
      `Your own kube-apiserver has encrypted ${foreign}. Groundwork cannot prove that it reads them.`,
  ];
  return { counts, warnings: warnings.filter((warning) => warning !== false) };
}
