// Holds revisions until the store has them. Small files keep the loss small. Now and then they are stored again as
// one file, so that a week is about a thousand files.
import type { Agent } from "../agent.ts";
import { compressRevisions, encodeChanges, type Revision } from "../format/changes.ts";
import type { ChangesName } from "../format/names.ts";
import { readEncrypter } from "../format/seal.ts";
import type { Point, ShipperPace } from "../protocol.ts";

const MIB = 1024 * 1024;
const PIECE_BYTES = MIB;
const FILE_BYTES = 4 * MIB;
const MERGED_BYTES = 8 * MIB;
/** An upload that hangs is tried again soon. A store that is slow gets twice the time of its last upload. */
const LEAST_PATIENCE_MS = 5000;
const MOST_PATIENCE_MS = 60_000;

interface Piece extends Omit<ChangesName, "chain"> {
  data: Buffer;
}

const bytesOf = (pieces: readonly Piece[]): number => pieces.reduce((sum, { data }) => sum + data.length, 0);

export class Outbox {
  private loose = { revisions: [] as Revision[], bytes: 0, digest: "" };
  private waiting: Piece[] = [];
  private unmerged = { pieces: [] as Piece[], files: 0, since: performance.now() };
  private writing: Promise<void> = Promise.resolve();
  private patienceMs = LEAST_PATIENCE_MS;
  private isClosed = false;
  private readonly agent: Agent;
  private readonly chain: string;
  private readonly pace: ShipperPace;

  constructor(agent: Agent, chain: string, pace: ShipperPace) {
    this.agent = agent;
    this.chain = chain;
    this.pace = pace;
  }

  get isFull(): boolean {
    return bytesOf(this.waiting) >= this.pace.backlogBytes;
  }

  /** More is waiting than the next regular turn should have to take. */
  get hasBacklog(): boolean {
    return this.waiting.length > 0;
  }

  get isEmpty(): boolean {
    return this.waiting.length === 0 && this.loose.revisions.length === 0;
  }

  add(revision: Revision, digest: string): void {
    this.loose.revisions.push(revision);
    this.loose.digest = digest;
    for (const change of revision.changes) {
      this.loose.bytes += change.key.length + (change.type === "put" ? change.value.length : 0);
    }
    if (this.loose.bytes >= PIECE_BYTES) this.compress();
  }

  /** Stores the oldest revisions as one file, and gives them up only then. Calls must not overlap. */
  async storeNext(): Promise<Required<Point> | undefined> {
    this.compress();
    let bytes = 0;
    const pieces = this.waiting.filter(({ data }, index) => (bytes += data.length) <= FILE_BYTES || index === 0);
    const point = await this.write(pieces);
    if (!point) return undefined;
    this.waiting.splice(0, pieces.length);
    // Files that are this large gain little from a merge.
    if (bytesOf(this.unmerged.pieces) > MERGED_BYTES) this.takeUnmerged();
    this.unmerged.pieces.push(...pieces);
    this.unmerged.files += 1;
    return point;
  }

  /** If it is time, stores the latest small files again as one. */
  async merge(): Promise<void> {
    const { pieces, files, since } = this.unmerged;
    const isDue = performance.now() - since >= this.pace.mergeMs || bytesOf(pieces) >= MERGED_BYTES / 2;
    if (isDue && files > 1) await this.write(this.takeUnmerged());
  }

  /** Afterwards, no upload is under way, and none begins. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.writing.catch(() => {});
  }

  private takeUnmerged(): Piece[] {
    const { pieces } = this.unmerged;
    this.unmerged = { pieces: [], files: 0, since: performance.now() };
    return pieces;
  }

  private compress(): void {
    const { revisions, digest } = this.loose;
    const first = revisions[0];
    const last = revisions.at(-1);
    if (!first || !last) return;
    // zlib's result is a view of a larger buffer, which a copy sets free.
    const data = Buffer.from(new Uint8Array(compressRevisions(revisions)).buffer);
    this.waiting.push({ first: first.revision, last: last.revision, time: last.time, digest, data });
    this.loose = { revisions: [], bytes: 0, digest: "" };
  }

  private async write(pieces: readonly Piece[]): Promise<Required<Point> | undefined> {
    const oldest = pieces[0];
    const newest = pieces.at(-1);
    if (!oldest || !newest) return undefined;
    const { chain, agent } = this;
    const { last, time, digest } = newest;
    const range = { chain, first: oldest.first, last, time, digest };
    const contents = pieces.map(({ data }) => data);
    const { name, data } = await encodeChanges(range, contents, await readEncrypter(agent));
    if (this.isClosed) throw new Error("The store is no longer this installation's.");
    this.writing = agent.store.write(name, data, Math.ceil(this.patienceMs));
    const began = performance.now();
    try {
      await this.writing;
    } finally {
      this.patienceMs = Math.min(Math.max(LEAST_PATIENCE_MS, 2 * (performance.now() - began)), MOST_PATIENCE_MS);
    }
    return { chain, revision: last, time };
  }
}
