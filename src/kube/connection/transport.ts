import type { Readable } from "node:stream";
import type { Headers } from "./credentials.ts";

export interface HttpRequest {
  method: string;
  path: string;
  headers: Headers;
  body?: string;
  signal: AbortSignal;
}

export interface HttpResponse {
  status: number;
  retryAfter: string | undefined;
  /** The server's `Date` header. */
  date: string | undefined;
  /** Fails if the connection breaks, or the signal fires, before its end. */
  body: Readable;
}

/** Kept connections to one server, with one set of TLS settings. */
export interface Transport {
  send(request: HttpRequest): Promise<HttpResponse>;
  /** False once the connection is gone, and a new transport is needed. */
  readonly usable: boolean;
  /** Takes no more requests, and lets those under way finish. */
  retire(): void;
  destroy(): void;
}
