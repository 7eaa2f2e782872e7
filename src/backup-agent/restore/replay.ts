// Applies changes to the scratch etcd: one transaction for each revision, so that every key gets the revisions and the
// version that it had.
import { Failure } from "../failure.ts";
import type { Change, Revision } from "../format/changes.ts";
import type { Header } from "../gateway.ts";
import { Pipeline } from "./pipeline.ts";
import type { ScratchEtcd } from "./scratch-etcd.ts";

interface TransactionAnswer {
  header: Header;
  responses: { response_delete_range?: { deleted?: string } }[];
}

/** How far the requests may be ahead of the answers. */
const AHEAD = { requests: 256, bytes: 4 * 2 ** 20 };
/** The API servers compact every five minutes. Without that, a long replay would grow beyond the garden's quota. */
const COMPACT_AFTER_BYTES = 64 * 2 ** 20;

function operationOf(change: Change): object {
  if (change.type === "delete") return { request_delete_range: { key: change.key } };
  return { request_put: { key: change.key, value: change.value, lease: change.lease } };
}

function checkAnswer(revision: number, { header, responses }: TransactionAnswer): void {
  const misfit = `Revision ${revision} does not fit the data before it`;
  if (Number(header.revision) !== revision) {
    throw new Failure("damaged", `${misfit}: it has led to revision ${header.revision}.`);
  }
  if (responses.some(({ response_delete_range: deletion }) => deletion && deletion.deleted !== "1")) {
    throw new Failure("damaged", `${misfit}: it deletes a key that does not exist.`);
  }
}

/** `revisions` must go on from the revision that etcd has. Throws unless each answer has the expected revision. */
export async function replayRevisions(etcd: ScratchEtcd, revisions: AsyncIterable<Revision>): Promise<void> {
  const pipeline = new Pipeline(etcd.socket);
  const unanswered: { bytes: number; done: Promise<void> }[] = [];
  let bytesAhead = 0;
  let bytesUncompacted = 0;

  function send(path: string, request: object, check?: (answer: TransactionAnswer) => void): void {
    const text = JSON.stringify(request);
    const done = pipeline.post(`/v3/${path}`, text).then(({ status, body }) => {
      if (status !== 200) throw new Error(`etcd has refused ${path} during the replay: ${body.trim()}`);
      check?.(JSON.parse(body) as TransactionAnswer);
    });
    // The error is thrown in its turn.
    done.catch(() => {});
    unanswered.push({ bytes: text.length, done });
    bytesAhead += text.length;
    bytesUncompacted += text.length;
  }

  async function awaitAnswers(until: typeof AHEAD): Promise<void> {
    while (unanswered.length > until.requests || bytesAhead > until.bytes) {
      const oldest = unanswered.shift();
      await oldest?.done;
      bytesAhead -= oldest?.bytes ?? 0;
    }
  }

  try {
    for await (const { revision, changes, leases = {} } of revisions) {
      for (const [id, seconds] of Object.entries(leases)) {
        if (etcd.leases.has(id)) continue;
        send("lease/grant", { ID: id, TTL: seconds });
        etcd.leases.add(id, seconds);
      }
      send("kv/txn", { success: changes.map(operationOf) }, (answer) => checkAnswer(revision, answer));
      if (bytesUncompacted > COMPACT_AFTER_BYTES) {
        send("kv/compaction", { revision });
        bytesUncompacted = 0;
      }
      await awaitAnswers(AHEAD);
    }
    await awaitAnswers({ requests: 0, bytes: 0 });
  } finally {
    pipeline.close();
  }
}
