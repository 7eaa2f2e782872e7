import { setMaxListeners } from "node:events";
import type { Socket } from "node:net";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { untilAborted } from "../abort.ts";
import { CredentialError } from "../errors.ts";
import type { ClusterAccess } from "./access.ts";
import { ServerClock } from "./clock.ts";
import { whyOutdated } from "./credentials/expiry.ts";
import { CredentialSource, type Credentials } from "./credentials/index.ts";
import type { Tell } from "./credentials/issued.ts";
import { redirectOf } from "./redirect.ts";
import { Slots } from "./slots.ts";
import { isLoopback } from "./transport/address.ts";
import { KeptTransports } from "./transport/kept.ts";
import { proxyFor, type Proxy } from "./transport/proxy.ts";
import { dialer, type Dialer } from "./transport/socket.ts";
import type { Headers, HttpRequest, HttpResponse, Transport } from "./transport/types.ts";
import { Warnings } from "./warnings.ts";

/** Below the 100 streams that a server must allow, which leaves room for watches and the Lease. */
const CONCURRENT_REQUESTS = 48;
const UPGRADE_HANDSHAKE_MS = 60_000;

export interface Answer extends HttpResponse {
  /** Why a redirect was not followed. */
  refusal?: string;
}

/** Where a connection's sockets come from, with their own credentials. */
export interface Forward {
  dialer: Dialer;
  anonymous(): Connection;
  /** Called when the connection closes. */
  close?(): void;
}

function decoded(response: HttpResponse): HttpResponse {
  if (response.headers["content-encoding"] !== "gzip") return response;
  // The reader of the result gets any error.
  return { ...response, body: pipeline(response.body, createGunzip(), () => {}) };
}

/** The way to one API server. It reconnects when the connection breaks or the client certificate changes. */
export class Connection {
  readonly access: ClusterAccess;
  readonly proxy: Proxy | undefined;
  readonly slots = new Slots(CONCURRENT_REQUESTS);
  readonly clock = new ServerClock();
  readonly warnings = new Warnings();
  readonly isEmpty: boolean = false;
  /** Whether the server has ever answered. */
  reached = false;
  readonly #server: URL;
  readonly #headers: Headers;
  readonly #source: CredentialSource;
  readonly #closing = new AbortController();
  readonly #transports = new KeptTransports(this.#closing.signal);
  readonly #forward: Forward | undefined;
  #latest: Credentials | undefined;
  #anonymous: Connection | undefined;

  constructor(access: ClusterAccess, forward?: Forward) {
    const { server, "proxy-url": proxy, "disable-compression": uncompressed } = access.cluster;
    setMaxListeners(0, this.#closing.signal);
    this.access = access;
    this.#server = new URL(/^\w+:\/\//.test(server) ? server : `https://${server}`);
    this.#forward = forward;
    this.proxy = forward ? undefined : proxyFor(this.#server, proxy);
    this.#source = new CredentialSource(access, this.#server, this.#closing.signal);
    const compress = !uncompressed && !isLoopback(this.#server);
    this.#headers = { "user-agent": "groundwork", ...(compress && { "accept-encoding": "gzip" }) };
  }

  /** Without any user name or password that the URL holds. */
  get server(): string {
    return this.#server.origin + this.#prefix;
  }

  /** For messages: the server, and any proxy on the way. */
  get route(): string {
    if (this.isForwarded) return `${this.server} by port-forward`;
    return this.proxy ? `${this.server} through ${this.proxy.description}` : this.server;
  }

  get isForwarded(): boolean {
    return this.#forward !== undefined;
  }

  get #prefix(): string {
    return this.#server.pathname.replace(/\/+$/, "");
  }

  /** Whether a request that was refused may go with other credentials the next time. */
  get renewable(): boolean {
    return this.#source.renewable || this.isForwarded;
  }

  /** Whether the credentials have expired, and when. By the server's clock, and only to explain a refusal. */
  whyOutdated(): string | undefined {
    return whyOutdated({ cert: this.#latest?.tls.cert, token: this.#latest?.token }, this.clock.now());
  }

  async credentials(signal: AbortSignal, tell: Tell = () => {}): Promise<Credentials> {
    const getting = this.#source.get(tell).catch((cause: unknown) => Promise.reject(new CredentialError(cause)));
    return (this.#latest = await untilAborted(getting, signal));
  }

  open({ tls }: Credentials, timeoutMs: number, server = this.#server): Promise<Transport> {
    const proxy = server === this.#server ? this.proxy : proxyFor(server, this.access.cluster["proxy-url"]);
    return this.#transports.get({ server, tls, proxy, dialer: this.#forward?.dialer }, timeoutMs);
  }

  /** A socket that no other request shares, and the headers for an upgrade on it. */
  async dialAlone({ tls, headers }: Credentials, signal: AbortSignal): Promise<{ socket: Socket; headers: Headers }> {
    const dial = dialer({ server: this.#server, tls, proxy: this.proxy }, UPGRADE_HANDSHAKE_MS, signal);
    return { socket: await dial(["http/1.1"]), headers: { "user-agent": "groundwork", ...headers } };
  }

  async send(request: HttpRequest, credentials: Credentials, timeoutMs: number): Promise<Answer> {
    const headers = { ...this.#headers, ...credentials.headers, ...request.headers };
    let server = this.#server;
    let path = this.#prefix + request.path;
    for (let hops = 0; ; hops++) {
      const transport = await untilAborted(this.open(credentials, timeoutMs, server), request.signal);
      const response = await transport.send({ ...request, path, headers });
      this.reached = true;
      this.clock.hear(response.headers.date);
      const redirect = redirectOf(response, { method: request.method, address: server.origin + path, hops });
      if (!redirect || "refusal" in redirect) {
        if (!request.headers.authorization) this.#source.judged(credentials, response.status !== 401);
        if (this.isForwarded && response.status === 401) this.distrust();
        return { ...decoded(response), ...redirect };
      }
      response.body.on("error", () => {}).resume();
      server = redirect.to;
      path = server.pathname + server.search;
    }
  }

  /** For requests that bring their own token. A client certificate on this connection would authenticate any. */
  anonymous(): Connection {
    if (this.#forward) return (this.#anonymous ??= this.#forward.anonymous());
    if (Object.keys(this.access.user).every((field) => field === "token" || field === "tokenFile")) return this;
    return (this.#anonymous ??= new Connection({ cluster: this.access.cluster, user: {} }));
  }

  /** After a request went unanswered: the next one starts on a new connection. */
  distrust(): void {
    this.#transports.retire();
  }

  close(): void {
    this.#closing.abort();
    this.#anonymous?.close();
    this.#forward?.close?.();
  }
}
