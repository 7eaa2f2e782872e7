// Sealing with age. Snapshots pass through as streams, because they may be larger than the pod's memory.
import { createReadStream, createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { Decrypter, Encrypter } from "age-encryption";
import { readSecret, type Agent } from "../agent.ts";
import { failAs, Failure, messageOf } from "../failure.ts";

const AGE_HEADER = "age-encryption.org/";

function keysIn(file: string): string[] {
  const lines = file.split("\n").map((line) => line.trim());
  return lines.filter((line) => line !== "" && !line.startsWith("#"));
}

/** Undefined if new files are not sealed. */
export async function readEncrypter(agent: Pick<Agent, "folders">): Promise<Encrypter | undefined> {
  const file = await readSecret(agent, "recipients");
  if (file === undefined) return undefined;
  const recipients = keysIn(file);
  if (recipients.length === 0) throw new Failure("keys", "Backups are to be sealed, but no public key was given.");
  const encrypter = new Encrypter();
  for (const [index, recipient] of recipients.entries()) {
    try {
      encrypter.addRecipient(recipient);
    } catch {
      // The library's message may quote the text, which may be a private key.
      throw new Failure("keys", `Recipient ${index + 1} is not a public age key.`);
    }
  }
  return encrypter;
}

/** Without private keys, the result opens no file. */
export async function readDecrypter(agent: Pick<Agent, "folders">): Promise<Decrypter> {
  const decrypter = new Decrypter();
  for (const [index, identity] of keysIn((await readSecret(agent, "identities")) ?? "").entries()) {
    try {
      decrypter.addIdentity(identity);
    } catch {
      throw new Failure("keys", `Identity ${index + 1} is not a private age key.`);
    }
  }
  return decrypter;
}

/** For `catch`: tells a file that was sealed to other keys from a damaged one. */
export function failToOpen(name: string): (error: unknown) => never {
  return (error) => {
    if (messageOf(error).includes("no identity matched")) {
      throw new Failure("keys", `${name} is sealed, and none of the given age keys opens it.`, { cause: error });
    }
    return failAs("damaged", `${name} is damaged`)(error);
  };
}

/** Reads a chunk only when one is asked for. `Readable.toWeb` of Node 20 reads thousands ahead. */
function webStream(source: AsyncIterable<Uint8Array>): ReadableStream<Uint8Array> {
  const chunks = source[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const chunk = await chunks.next();
      if (chunk.done) controller.close();
      else controller.enqueue(chunk.value);
    },
  });
}

/** Compresses and seals the file `from`. `age --decrypt | gunzip` gives it back. */
export async function sealFile(from: string, to: string, encrypter: Encrypter): Promise<void> {
  await pipeline(
    createReadStream(from),
    createGzip({ level: 1, chunkSize: 64 * 1024 }),
    async function* (compressed: AsyncIterable<Uint8Array>) {
      yield* await encrypter.encrypt(webStream(compressed));
    },
    createWriteStream(to),
  );
}

export async function hasSeal(path: string): Promise<boolean> {
  return (await text(createReadStream(path, { end: AGE_HEADER.length - 1 }))) === AGE_HEADER;
}

/** The reverse of `sealFile`. `name` is the file's name in the store. */
export async function unsealFile(name: string, from: string, to: string, decrypter: Decrypter): Promise<void> {
  const opened = await decrypter.decrypt(webStream(createReadStream(from))).catch(failToOpen(name));
  await pipeline(Readable.from(opened), createGunzip({ chunkSize: 64 * 1024 }), createWriteStream(to)).catch(
    failToOpen(name),
  );
}
