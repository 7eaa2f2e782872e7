import { setMaxListeners } from "node:events";
import type { Socket } from "node:net";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { untilAborted } from "../abort.ts";
import { CredentialError } from "../errors.ts";
import type { ClusterAccess } from "./access.ts";
import { ServerClock } from "./clock.ts";
import { expiryReason } from "./credentials/expiry.ts";
import { CredentialSource, type Credentials } from "./credentials/index.ts";
import type { PluginOutput } from "./credentials/issued.ts";
import { redirectOf } from "./redirect.ts";
import { Slots } from "./slots.ts";
import { isLoopback } from "./transport/address.ts";
import { TransportCache } from "./transport/kept.ts";
import { proxyFor, type Proxy } from "./transport/proxy.ts";
import { dialer, type Dialer } from "./transport/socket.ts";
import type { Headers, HttpRequest, HttpResponse, Transport } from "./transport/types.ts";
import { Warnings } from "./warnings.ts";

/** Stays below the 100 streams that an HTTP/2 server must allow, to leave room for watches and the Lease. */
const CONCURRENT_REQUESTS = 48;
const UPGRADE_HANDSHAKE_MS = 60_000;

export interface Answer extends HttpResponse {
  /** Why a redirect was not followed. */
  refusal?: string;
}

/** Supplies the sockets of a port-forwarded connection. The sockets carry their own credentials. */
export interface Forward {
  dialer: Dialer;
  anonymous(): Connection;
  /** Called when the connection closes. */
  close?(): void;
}

function decoded(response: HttpResponse): HttpResponse {
  if (response.headers["content-encoding"] !== "gzip") return response;
  // Any error is reported to whoever reads the body.
  return { ...response, body: pipeline(response.body, createGunzip(), () => {}) };
}

/** The connection to one API server. It reconnects when the connection breaks or the client certificate changes. */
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
  readonly #transports = new TransportCache(this.#closing.signal);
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

  /** The server's URL, without any user name or password. */
  get server(): string {
    return this.#server.origin + this.#prefix;
  }

  /** The server's address and any proxy in between, for messages. */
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

  /** Whether a rejected request may get different credentials when it is retried. */
  get renewable(): boolean {
    return this.#source.renewable || this.isForwarded;
  }

  /** Says when the credentials expired, if they have by the server's clock. Used only to explain a rejection. */
  expiryReason(): string | undefined {
    return expiryReason({ cert: this.#latest?.tls.cert, token: this.#latest?.token }, this.clock.now());
  }

  async credentials(signal: AbortSignal, onOutput: PluginOutput = () => {}): Promise<Credentials> {
    const getting = this.#source.get(onOutput).catch((cause: unknown) => Promise.reject(new CredentialError(cause)));
    return (this.#latest = await untilAborted(getting, signal));
  }

  open({ tls }: Credentials, timeoutMs: number, server = this.#server): Promise<Transport> {
    const proxy = server === this.#server ? this.proxy : proxyFor(server, this.access.cluster["proxy-url"]);
    return this.#transports.get({ server, tls, proxy, dialer: this.#forward?.dialer }, timeoutMs);
  }

  /** Opens a socket that no other request shares, and returns it with the headers for an HTTP upgrade. */
  async dialDedicated(
    { tls, headers }: Credentials,
    signal: AbortSignal,
  ): Promise<{ socket: Socket; headers: Headers }> {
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
      this.clock.recordDate(response.headers.date);
      const redirect = redirectOf(response, { method: request.method, address: server.origin + path, hops });
      if (!redirect || "refusal" in redirect) {
        if (!request.headers.authorization) this.#source.recordResult(credentials, response.status !== 401);
        if (this.isForwarded && response.status === 401) this.retireTransports();
        return { ...decoded(response), ...redirect };
      }
      response.body.on("error", () => {}).resume();
      server = redirect.to;
      path = server.pathname + server.search;
    }
  }

  /** A connection without our credentials, to test a token. With our client certificate, any token would seem valid. */
  anonymous(): Connection {
    if (this.#forward) return (this.#anonymous ??= this.#forward.anonymous());
    if (Object.keys(this.access.user).every((field) => field === "token" || field === "tokenFile")) return this;
    return (this.#anonymous ??= new Connection({ cluster: this.access.cluster, user: {} }));
  }

  /** Makes the next request use a new connection. Call it after a request got no response. */
  retireTransports(): void {
    this.#transports.retire();
  }

  close(): void {
    this.#closing.abort();
    this.#anonymous?.close();
    this.#forward?.close?.();
  }
}
