// A client of etcd's JSON gateway. Its 64-bit numbers are text, and it leaves out every zero and false.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { Agent as ConnectionPool, request, type RequestOptions } from "node:https";
import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { failAs } from "./failure.ts";
import { linesOf } from "./lines.ts";
import type { EtcdEndpoint } from "./protocol.ts";

const CALL_MS = 10_000;

export interface Header {
  cluster_id: string;
  revision?: string;
}

export interface Position {
  clusterId: string;
  revision: number;
}

/** Its connections stay open between calls. Errors have the code `etcd`. */
export interface Gateway {
  /** `path` is what follows `/v3/`. */
  call<T>(path: string, body: object, timeoutMs?: number): Promise<T>;
  /** The answers of a streaming call. It fails if etcd sends nothing for `silenceMs`. */
  stream<T>(path: string, body: object, silenceMs: number): AsyncGenerator<T>;
  /** Also ends the calls that are under way. */
  close(): void;
}

/** As 16 hexadecimal digits. */
export function clusterIdIn(header: Header): string {
  return BigInt(header.cluster_id).toString(16).padStart(16, "0");
}

async function send(url: string, options: RequestOptions, body: object): Promise<IncomingMessage> {
  const sent = request(url, { ...options, method: "POST" });
  let response: IncomingMessage | undefined = undefined;
  sent.on("timeout", () => (response ?? sent).destroy(new Error(`no answer within ${options.timeout} ms`)));
  // After the answer has begun, its reader gets the error.
  sent.on("error", () => {});
  [response] = (await once(sent.end(JSON.stringify(body)), "response")) as [IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`status ${response.statusCode}: ${(await text(response)).trim()}`);
  return response;
}

/** Reads the certificates anew, since they are renewed while the shipper runs. */
export async function openGateway({ url, tlsFolder }: EtcdEndpoint): Promise<Gateway> {
  const files = ["ca.crt", "tls.crt", "tls.key"].map((name) => readFile(join(tlsFolder, name)));
  const [ca, cert, key] = await Promise.all(files).catch(failAs("etcd", "Cannot read etcd's client certificate"));
  const agent = new ConnectionPool({ ca, cert, key, keepAlive: true });
  let isClosed = false;
  const post = (path: string, body: object, timeout: number) =>
    isClosed ? Promise.reject(new Error("it is closed")) : send(`${url}/v3/${path}`, { agent, timeout }, body);
  const fail = (path: string) => failAs("etcd", `The call ${path} of etcd at ${url} has failed`);
  return {
    call: <T>(path: string, body: object, timeout = CALL_MS) =>
      post(path, body, timeout)
        .then((response) => json(response) as Promise<T>)
        .catch(fail(path)),
    async *stream<T>(path: string, body: object, timeout: number) {
      try {
        for await (const line of linesOf(await post(path, body, timeout))) {
          const { result, error } = JSON.parse(line) as { result?: T; error?: { message?: string } };
          if (result === undefined) throw new Error(error?.message ?? "it gave an empty answer");
          yield result;
        }
      } catch (error) {
        fail(path)(error);
      }
    },
    close() {
      isClosed = true;
      agent.destroy();
    },
  };
}

export async function withGateway<T>(etcd: EtcdEndpoint, work: (gateway: Gateway) => Promise<T>): Promise<T> {
  const gateway = await openGateway(etcd);
  return work(gateway).finally(() => gateway.close());
}

/** Needs a quorum, so every write that has been answered is at or below this revision. */
export async function readPosition(gateway: Gateway, timeoutMs?: number): Promise<Position> {
  const { header } = await gateway.call<{ header: Header }>("kv/range", { key: "Lw==", count_only: true }, timeoutMs);
  return { clusterId: clusterIdIn(header), revision: Number(header.revision ?? 0) };
}
