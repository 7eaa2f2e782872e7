import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import WebSocket from "ws";
import type { Headers } from "./types.ts";

const PROTOCOL = "v4.channel.k8s.io";
const DATA = 0;
const ERRORS = 1;
/** The first message of each channel only repeats the port. */
const PORT_BYTES = 2;

/** Each message starts with its channel's number. */
function streamOf(socket: WebSocket): Duplex {
  const greeted = new Set<number | undefined>();
  const stream = new Duplex({
    read: () => socket.resume(),
    write: (chunk: Buffer, _, done) => socket.send(Buffer.concat([Buffer.of(DATA), chunk]), done),
    final(done) {
      socket.close();
      done();
    },
    destroy(error, done) {
      socket.terminate();
      done(error);
    },
  });
  socket.on("message", (message: Buffer) => {
    const [channel] = message;
    const content = message.subarray(greeted.has(channel) ? 1 : 1 + PORT_BYTES);
    greeted.add(channel);
    if (content.length === 0) return;
    if (channel === ERRORS) stream.destroy(new Error(content.toString()));
    else if (!stream.push(content)) socket.pause();
  });
  socket.on("error", (error) => stream.destroy(error)).on("close", () => stream.push(null));
  return stream;
}

/** Turns a socket to an API server into a connection to a pod's port, or returns the server's error response. */
export function portForward(
  socket: Socket,
  url: URL,
  headers: Headers,
): Promise<{ stream: Duplex } | { refused: IncomingMessage }> {
  // The scheme is `ws`, because the socket already uses TLS.
  const forward = new WebSocket(`ws://${url.host}${url.pathname}${url.search}`, PROTOCOL, {
    createConnection: () => socket,
    headers: headers as Record<string, string>,
    perMessageDeflate: false,
  });
  const stream = streamOf(forward);
  return new Promise((resolve, reject) => {
    stream.on("error", reject);
    forward.on("open", () => resolve({ stream })).on("unexpected-response", (_, refused) => resolve({ refused }));
  });
}
