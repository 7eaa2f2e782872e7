import { getProxyForUrl } from "proxy-from-env";
import type { ClusterAccess } from "./access.ts";
import { ServerClock } from "./clock.ts";
import { credentialSource, type Credentials, type Headers, type TlsSettings } from "./credentials.ts";
import { CredentialError } from "../errors.ts";
import { openHttp2 } from "./http2-transport.ts";
import { Slots } from "./slots.ts";
import type { HttpRequest, HttpResponse, Transport } from "./transport.ts";

/** Below the 100 streams that a server must allow, which leaves room for watches and the Lease. */
const CONCURRENT_REQUESTS = 48;

/** Connections that take no more requests may still be finishing some. */
const MOST_RETIRED = 16;

function proxyFor({ cluster }: ClusterAccess, server: URL): string | undefined {
  if (cluster["proxy-url"]) return cluster["proxy-url"];
  // Like kubectl, never take a proxy from the environment for this machine itself.
  if (/^(localhost|127\.[\d.]+|\[::1\])$/.test(server.hostname)) return undefined;
  return getProxyForUrl(server.href) || undefined;
}

/** The way to one API server. It reconnects when the connection breaks or the client certificate changes. */
export class Connection {
  readonly access: ClusterAccess;
  readonly slots = new Slots(CONCURRENT_REQUESTS);
  readonly clock = new ServerClock();
  /** Whether the server has ever answered. */
  reached = false;
  readonly #server: URL;
  readonly #credentials: () => Promise<Credentials>;
  readonly #closing = new AbortController();
  readonly #opened = new Set<Transport>();
  #anonymous: Connection | undefined;
  #current: { identity: string | undefined; opening: Promise<Transport>; transport?: Transport } | undefined;

  constructor(access: ClusterAccess) {
    const { server } = access.cluster;
    this.access = access;
    this.#server = new URL(/^\w+:\/\//.test(server) ? server : `https://${server}`);
    this.#credentials = credentialSource(access, this.#closing.signal);
  }

  /** Without any user name or password that the URL holds. */
  get server(): string {
    return this.#server.origin + this.#prefix;
  }

  get #prefix(): string {
    return this.#server.pathname.replace(/\/+$/, "");
  }

  async open(timeoutMs: number, signal: AbortSignal): Promise<{ transport: Transport; headers: Headers }> {
    const { tls, headers } = await untilAborted(
      this.#credentials().catch((cause: unknown) => Promise.reject(new CredentialError(cause))),
      signal,
    );
    return { transport: await untilAborted(this.#transport(tls, timeoutMs), signal), headers };
  }

  async send(request: HttpRequest, timeoutMs: number): Promise<HttpResponse> {
    const { transport, headers } = await this.open(timeoutMs, request.signal);
    const response = await transport.send({
      ...request,
      path: this.#prefix + request.path,
      // As with kubectl, credentials never travel in the clear.
      headers: { "user-agent": "groundwork", ...(this.#server.protocol === "https:" && headers), ...request.headers },
    });
    this.reached = true;
    this.clock.hear(response.date);
    return response;
  }

  /** For requests that bring their own token. A client certificate on this connection would authenticate any. */
  anonymous(): Connection {
    if (Object.keys(this.access.user).every((field) => field === "token" || field === "tokenFile")) return this;
    return (this.#anonymous ??= new Connection({ cluster: this.access.cluster, user: {} }));
  }

  /** After a request went unanswered: the next one starts on a new connection. */
  distrust(): void {
    this.#current?.transport?.retire();
  }

  close(): void {
    this.#closing.abort();
    this.#anonymous?.close();
    for (const transport of this.#opened) transport.destroy();
  }

  #drop(transport: Transport): void {
    transport.destroy();
    this.#opened.delete(transport);
  }

  #transport(tls: TlsSettings, timeoutMs: number): Promise<Transport> {
    this.#closing.signal.throwIfAborted();
    const known = this.#current;
    if (known && known.identity === tls.cert && known.transport?.usable !== false) return known.opening;

    known?.transport?.retire();
    const current: NonNullable<typeof known> = { identity: tls.cert, opening: this.#dial(tls, timeoutMs) };
    this.#current = current;
    current.opening.then(
      (transport) => {
        current.transport = transport;
        for (const old of this.#opened) if (!old.usable && this.#opened.size > MOST_RETIRED) this.#drop(old);
        this.#opened.add(transport);
        if (this.#closing.signal.aborted) transport.destroy();
      },
      () => (this.#current = undefined),
    );
    return current.opening;
  }

  async #dial(tls: TlsSettings, timeoutMs: number): Promise<Transport> {
    const proxy = proxyFor(this.access, this.#server);
    if (!proxy && this.#server.protocol === "https:") {
      const transport = await openHttp2(this.#server, tls, timeoutMs, this.#closing.signal);
      if (transport) return transport;
    }
    const { openHttp1 } = await import("./http1-transport.ts");
    return openHttp1(this.#server, tls, proxy);
  }
}

/** Stops waiting for shared work without cancelling it for the others. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
