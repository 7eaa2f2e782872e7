import { openTransport } from "./index.ts";
import type { Route } from "./socket.ts";
import type { Transport } from "./types.ts";

/** How many retired connections stay open. They accept no new requests, but may still be finishing some. */
const MAX_RETIRED = 16;

interface Current {
  route: Route;
  opening: Promise<Transport>;
  transport?: Transport;
}

/** One transport for each origin, which is replaced when it breaks or the certificates change. */
export class TransportCache {
  readonly #closing: AbortSignal;
  readonly #opened = new Set<Transport>();
  readonly #current = new Map<string, Current>();

  constructor(closing: AbortSignal) {
    this.#closing = closing;
    closing.addEventListener("abort", () => this.#opened.forEach((transport) => transport.destroy()));
  }

  get(route: Route, timeoutMs: number): Promise<Transport> {
    this.#closing.throwIfAborted();
    const { origin } = route.server;
    const known = this.#current.get(origin);
    const same = known?.route.tls.cert === route.tls.cert && known?.route.tls.ca === route.tls.ca;
    if (known && same && known.transport?.usable !== false) return known.opening;

    known?.transport?.retire();
    const current: Current = { route, opening: openTransport(route, timeoutMs, this.#closing) };
    this.#current.set(origin, current);
    current.opening.then(
      (transport) => this.#keep((current.transport = transport)),
      () => this.#current.get(origin) === current && this.#current.delete(origin),
    );
    return current.opening;
  }

  retire(): void {
    for (const { transport } of this.#current.values()) transport?.retire();
  }

  #keep(transport: Transport): void {
    for (const old of this.#opened) {
      if (old.usable || this.#opened.size <= MAX_RETIRED) continue;
      old.destroy();
      this.#opened.delete(old);
    }
    this.#opened.add(transport);
    if (this.#closing.aborted) transport.destroy();
  }
}
