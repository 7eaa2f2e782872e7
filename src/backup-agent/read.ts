// Reads what a store holds. Nothing here writes to the store.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { Readable } from "node:stream";
import { finished, pipeline } from "node:stream/promises";
import type { Agent } from "./agent.ts";
import { Failure } from "./failure.ts";
import { decodeChanges, type Revision } from "./format/changes.ts";
import { isSealed } from "./format/names.ts";
import { hasSeal, readDecrypter, unsealFile } from "./format/seal.ts";
import type { AgentRequest, AgentTasks, Catalog, SnapshotFile } from "./protocol.ts";
import { catalogOf } from "./rules/catalog.ts";
import { changesAfter, changesIn } from "./rules/contents.ts";
import type { Replay } from "./rules/target.ts";

export async function readCatalog({ store }: Agent): Promise<Catalog> {
  const files = await store.list();
  return catalogOf(files, new Date().toISOString());
}

export async function list(agent: Agent, request: AgentRequest<"list">): Promise<AgentTasks["list"]["result"]> {
  const catalog = await readCatalog(agent);
  const newest = catalog.sealedExports.at(-1);
  if (!request.withSealedExports || newest === undefined) return { catalog };
  return { catalog, sealedExports: (await agent.store.read(newest)).toString() };
}

/** Leaves the snapshot at `path`, as etcd wrote it. Returns the SHA-256 of the file as it is in the store. */
export async function fetchSnapshot(agent: Agent, { name }: SnapshotFile, path: string): Promise<string> {
  const fetched = `${path}.fetched`;
  await agent.store.download(name, fetched);
  const hash = createHash("sha256");
  await pipeline(createReadStream(fetched), hash);
  // A person who saves a snapshot gives it any name, such as saved.db.
  const sealed = isSealed(name) || (await hasSeal(fetched));
  if (sealed) await unsealFile(name, fetched, path, await readDecrypter(agent)).finally(() => rm(fetched));
  else await rename(fetched, path);
  return hash.digest("hex");
}

/** Every revision of the replay, once and in order. Throws if one is missing, or if a file does not open. */
export async function* readRevisions(agent: Agent, { chain, after, last, notAfter }: Replay): AsyncGenerator<Revision> {
  const decrypter = await readDecrypter(agent);
  const filesAfter = async (revision: number) => changesAfter(changesIn(await agent.store.list()), { chain, revision });
  let reached = after;
  let files = await filesAfter(reached);
  while (reached < last) {
    const file = files.shift();
    if (!file) throw new Failure("damaged", `The store has no file with revision ${reached + 1} of chain ${chain}.`);
    let data: Buffer;
    try {
      data = await agent.store.read(file.name);
    } catch (error) {
      // The shipper may have merged the file into a larger one since it was listed.
      files = await filesAfter(reached);
      if (files[0]?.name === file.name) throw error;
      continue;
    }
    // Only its end shows that an unsealed file is whole, and no revision of a damaged file may be used.
    if (!isSealed(file.name)) await finished(Readable.from(decodeChanges(file, data, decrypter)).resume());
    for await (const revision of decodeChanges(file, data, decrypter)) {
      if (revision.revision <= reached) continue;
      if (reached === last || (notAfter !== undefined && Date.parse(revision.time) > Date.parse(notAfter))) return;
      reached = revision.revision;
      yield revision;
    }
  }
}
