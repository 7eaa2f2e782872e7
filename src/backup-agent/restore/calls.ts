// Calls of etcd's JSON gateway on a Unix socket.
import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";

/** `path` is what follows `/v3/`. */
export type Call = <T>(path: string, body: object, mostBytes?: number) => Promise<T>;

/** The answer is longer than the caller, or the gateway of etcd 3.4, accepts. */
export class AnswerTooLarge extends Error {}

async function post<T>(socketPath: string, path: string, body: object, mostBytes = Infinity): Promise<T> {
  const sent = request({ socketPath, method: "POST", path: `/v3/${path}` }).on("error", () => {});
  const [response] = (await once(sent.end(JSON.stringify(body)), "response")) as [IncomingMessage];
  if (response.statusCode !== 200) {
    const problem = `etcd has refused ${path}: ${(await text(response)).trim()}`;
    throw problem.includes("larger than max") ? new AnswerTooLarge(problem) : new Error(problem);
  }
  let answer = "";
  for await (const chunk of response.setEncoding("utf8")) {
    answer += chunk as string;
    if (answer.length > mostBytes) throw new AnswerTooLarge(`etcd's answer to ${path} is too large`);
  }
  return JSON.parse(answer) as T;
}

export function callsTo(socketPath: string): Call {
  return (path, body, mostBytes) => post(socketPath, path, body, mostBytes);
}
