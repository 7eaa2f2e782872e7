import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";

export interface TlsSettings {
  /** If absent, the system's root certificates are used. */
  ca?: string;
  cert?: string;
  key?: string;
  servername?: string;
  rejectUnauthorized: boolean;
}

export type Headers = Record<string, string | string[]>;

export interface HttpRequest {
  method: string;
  path: string;
  headers: Headers;
  body?: string;
  signal: AbortSignal;
}

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  /** Fails if the connection breaks, or the signal fires, before its end. */
  body: Readable;
}

/** Reusable connections to one server, with one set of TLS settings. */
export interface Transport {
  send(request: HttpRequest): Promise<HttpResponse>;
  /** False once the connection is gone, and a new transport is needed. */
  readonly usable: boolean;
  /** Accepts no more requests, and lets running requests finish. */
  retire(): void;
  destroy(): void;
}
