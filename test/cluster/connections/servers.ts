// Fronts and proxies for the bed's runtime cluster. Each leads to that one server, whatever it is asked for.
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import { createGzip } from "node:zlib";
import { IDLE_LIMIT_MS } from "../../bed/client.ts";
import { runtime } from "../../bed/index.ts";

const HOP_HEADERS = /^(:.*|host|connection|keep-alive|transfer-encoding|accept-encoding|(proxy|impersonate)-.*)$/;
const endToEnd = (headers) => Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.test(name)));
let agent;

/** Gives `{ host, port, close }`, where `close` also ends the open connections. */
export async function listen(server, host = "127.0.0.1") {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, host), "listening");
  const close = () => [...sockets].forEach((socket) => socket.destroy(), server.close());
  return { host, port: server.address().port, close };
}

/** What a request shows of the client's settings. The real server judges only its bearer token. */
function traitsOf({ headers, rawHeaders, socket, httpVersionMajor }) {
  const pairs = rawHeaders.flatMap((name, at) => (at % 2 ? [] : [`${name.toLowerCase()}: ${rawHeaders[at + 1]}`]));
  return {
    http: httpVersionMajor,
    host: (headers[":authority"] ?? headers.host).replace(/:\d{5}$/, ""),
    serverName: socket.servername || undefined,
    certificate: socket.getPeerCertificate?.().subject?.CN,
    authorization: headers.authorization,
    impersonation: pairs.filter((pair) => pair.startsWith("impersonate-")).sort(),
  };
}

/**
 * A reverse proxy that adds each request's traits to `seen`. Without `tls` it speaks plain HTTP. `answer(request,
 * response)` may answer by itself, and says so; `admits(traits)` replaces the credentials by an administrator's.
 */
export function frontServer(seen, { tls, http1, prefix = "", gzip, headers, answer, admits }) {
  agent ??= new https.Agent({ keepAlive: true, timeout: IDLE_LIMIT_MS, ca: runtime.ca.crt });
  const handle = (request, response) => {
    const traits = traitsOf(request);
    seen.push(traits);
    if (answer?.(request, response)) return;
    if (!request.url.startsWith(`${prefix}/`)) return void response.writeHead(400).end();
    const authorization = admits && `Bearer ${admits(traits) ? runtime.token : "nobody"}`;
    const options = {
      agent,
      method: request.method,
      path: request.url.slice(prefix.length),
      headers: { ...endToEnd(request.headers), ...(admits && { authorization }) },
    };
    const forwarded = https.request(runtime.server, options, (upstream) => {
      const { "content-length": _length, ...given } = endToEnd(upstream.headers);
      response.writeHead(upstream.statusCode, { ...given, ...headers, ...(gzip && { "content-encoding": "gzip" }) });
      (gzip ? upstream.pipe(createGzip()) : upstream).pipe(response);
    });
    request.pipe(forwarded.on("error", () => response.destroy()));
  };
  if (!tls) return http.createServer(handle);
  return http1 ? https.createServer(tls, handle) : http2.createSecureServer({ ...tls, allowHTTP1: true }, handle);
}

function join(socket, { host, port }, greeting) {
  const upstream = net.connect(port, host, () => {
    socket.write(greeting);
    socket.pipe(upstream).pipe(socket);
  });
  for (const end of [socket, upstream]) end.on("error", () => [socket, upstream].forEach((each) => each.destroy()));
}

const withoutPort = (address) => address.replace(/:\d{5}\b/, "");

/** An HTTP proxy, or with `tls` an HTTPS one. It refuses with `status`, or with 407 unless `login` is given to it. */
export function proxyServer(asked, target, { tls, login, status }) {
  const refusal = ({ headers }) =>
    status ?? (login && headers["proxy-authorization"] !== `Basic ${Buffer.from(login).toString("base64")}` && 407);
  const server = tls ? https.createServer(tls) : http.createServer();
  server.on("connect", (request, socket) => {
    asked.push(`CONNECT ${withoutPort(request.url)}`);
    if (refusal(request)) socket.end(`HTTP/1.1 ${refusal(request)} No\r\n\r\n`);
    else join(socket, target, "HTTP/1.1 200 OK\r\n\r\n");
  });
  return server.on("request", (request, response) => {
    const { origin, pathname, search } = new URL(request.url);
    asked.push(`forward ${withoutPort(origin)}`);
    if (refusal(request)) return void response.writeHead(refusal(request)).end();
    const { host, port } = target;
    const options = { host, port, method: request.method, path: pathname + search, headers: request.headers };
    const forwarded = http.request(options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(forwarded.on("error", () => response.destroy()));
  });
}

/** SOCKS 5, for clients that send each message in one piece. */
export function socksServer(asked, target, { login }) {
  const serve = async (socket) => {
    const exchange = async (...reply) => (socket.write(Buffer.from(reply)), (await once(socket, "data"))[0]);
    await once(socket, "data");
    let message = await exchange(5, login ? 2 : 0);
    if (login) {
      const given = `${message.subarray(2, 2 + message[1])}:${message.subarray(3 + message[1])}`;
      if (given !== login) return socket.end(Buffer.from([1, 1]));
      message = await exchange(1, 0);
    }
    asked.push(`SOCKS ${message[3] === 3 ? message.subarray(5, -2) : message.subarray(4, -2).join(".")}`);
    join(socket, target, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  };
  return net.createServer((socket) => void serve(socket).catch(() => socket.destroy()));
}
