// HTTP/1.1 pipelining, which Node's client lacks. etcd serves the requests of one connection strictly one after the
// other, so writes keep their order although none waits for the answer to the one before.
// With node:http, one call at a time, a revision took twice the CPU time: 1.6 ms with etcd 3.4, against 0.7 ms. That
// leaves no margin for 100,000 revisions in two minutes.
import { connect, type Socket } from "node:net";

export interface Answer {
  status: number;
  body: string;
}

export class Pipeline {
  readonly #socket: Socket;
  readonly #waiting: { resolve: (answer: Answer) => void; reject: (error: Error) => void }[] = [];
  #received = "";
  #ended: Error | undefined;

  constructor(socketPath: string) {
    this.#socket = connect(socketPath).setEncoding("latin1");
    this.#socket.on("data", (text: string) => this.#receive(text));
    this.#socket.on("error", (error) => (this.#ended = error));
    this.#socket.on("close", () => {
      this.#ended ??= new Error("the connection was closed");
      for (const { reject } of this.#waiting.splice(0)) reject(this.#ended);
    });
  }

  post(path: string, body: string): Promise<Answer> {
    if (this.#ended) return Promise.reject(this.#ended);
    this.#socket.write(
      `POST ${path} HTTP/1.1\r\nHost: etcd\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
    );
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  close(): void {
    this.#socket.destroy();
  }

  #receive(text: string): void {
    this.#received += text;
    for (let next = firstAnswer(this.#received); next; next = firstAnswer(this.#received)) {
      this.#received = this.#received.slice(next.end);
      this.#waiting.shift()?.resolve(next);
    }
  }
}

/** Undefined while the first answer in `text` is incomplete. */
function firstAnswer(text: string): (Answer & { end: number }) | undefined {
  const headEnd = text.indexOf("\r\n\r\n");
  if (headEnd < 0) return undefined;
  const head = text.slice(0, headEnd);
  const status = Number(head.split(" ", 2)[1]);
  let offset = headEnd + 4;

  const [, length] = /^content-length: (\d+)/im.exec(head) ?? [];
  if (length !== undefined) {
    const end = offset + Number(length);
    return end <= text.length ? { status, body: text.slice(offset, end), end } : undefined;
  }

  let body = "";
  for (let lineEnd = text.indexOf("\r\n", offset); lineEnd >= 0; lineEnd = text.indexOf("\r\n", offset)) {
    const size = parseInt(text.slice(offset, lineEnd), 16);
    if (!size) {
      // Trailers may follow the last chunk.
      const end = text.indexOf("\r\n\r\n", lineEnd);
      return end < 0 ? undefined : { status, body, end: end + 4 };
    }
    body += text.slice(lineEnd + 2, lineEnd + 2 + size);
    offset = lineEnd + size + 4;
  }
  return undefined;
}
