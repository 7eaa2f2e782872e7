import type { Readable } from "node:stream";
import { scopeOf, sleep } from "../abort.ts";
import type { Connection } from "./index.ts";
import { ApiError, hasStatus, messageOf } from "../errors.ts";
import { explain, refusalError } from "./explain.ts";
import { attemptTimeout, retryPause, type Failure } from "./retry.ts";

export interface RequestSettings {
  /** How messages name the cluster. */
  label: string;
  signal: AbortSignal;
  /** The timeout of the first attempt. */
  timeoutMs: number;
  /** Awaited before each attempt of a write. */
  beforeWrite?: () => Promise<void>;
  onAnswer?: (message: string) => void;
  /** Called once for each distinct warning from the server. */
  onWarning?: (message: string) => void;
  /** Called with an exec plugin's messages, such as where to log in. */
  onPluginOutput?: (message: string) => void;
  /** Called before a retry, with the whole error message and with only its cause. Many requests may share one cause. */
  onRetry?: (message: string, cause: string) => void;
  /** Skips the queue and makes only one attempt. For callers that do their own retries. */
  urgent?: boolean;
  /** Asked after each failed attempt. True ends the retries earlier than usual. */
  givesUp?: (failure: Failure) => boolean;
  /** Sent with every call. */
  headers?: Record<string, string>;
}

export interface Call {
  /** Completes "cannot …": `apply Deployment/garden/gardener-apiserver`. */
  what: string;
  /** The object that the call writes, for warnings: `Deployment/garden/gardener-apiserver`. */
  written?: string;
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  headers?: Record<string, string>;
}

/** Reads a body with event listeners, which is much cheaper than an async iterator. */
export function readText(body: Readable): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const closed = (): void => {
      if (!body.readableEnded) reject(body.errored ?? new Error("the connection closed before the answer's end"));
    };
    if (body.destroyed) return closed();
    body.on("data", (chunk: Buffer) => chunks.push(chunk));
    body.on("end", () => resolve(Buffer.concat(chunks).toString()));
    body.on("error", reject).on("close", closed);
  });
}

export async function readJson<T>(body: Readable): Promise<T> {
  const text = await readText(body);
  try {
    return JSON.parse(text) as T;
  } catch {
    // The parser's own message quotes the text, which may be a Secret.
    throw new Error("the answer is cut short or is not JSON");
  }
}

function pathOf({ path, query }: Call, timeoutMs: number): string {
  // With `timeout`, the server cancels a write when we stop waiting for it, so the write cannot take effect much later.
  const all = query?.watch ? query : { ...query, timeout: `${Math.ceil(timeoutMs / 1000)}s` };
  const given = Object.entries(all).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  return `${path}?${new URLSearchParams(Object.fromEntries(given) as Record<string, string>).toString()}`;
}

class ResponseTimeout extends Error {}

/** Reads a successful response. A stream can call `extend` to move the attempt's deadline. */
export type Consume<T> = (body: Readable, extend: (ms: number) => void) => Promise<T>;

async function attemptOnce<T>(
  connection: Connection,
  settings: RequestSettings,
  call: Call,
  consume: Consume<T>,
  timeoutMs: number,
): Promise<T> {
  const scope = scopeOf(settings.signal);
  const allow = (ms: number): void =>
    scope.abortAfter(ms, () => new ResponseTimeout(`no answer within ${ms / 1000} s`));
  let answered = false;
  try {
    // Normally the timeout starts after we have the credentials, because a plugin may be waiting for someone to log in.
    if (settings.urgent) allow(timeoutMs);
    const credentials = await connection.credentials(scope.signal, settings.onPluginOutput);
    if (call.method !== "GET") await settings.beforeWrite?.();
    scope.signal.throwIfAborted();
    allow(timeoutMs);
    const body = call.body === undefined ? undefined : JSON.stringify(call.body);
    const headers = {
      accept: "application/json",
      ...(body && { "content-type": "application/json" }),
      ...settings.headers,
      ...call.headers,
    };
    const request = { method: call.method, path: pathOf(call, timeoutMs), headers, body, signal: scope.signal };
    const response = await connection.send(request, credentials, timeoutMs);
    settings.onAnswer?.(`${settings.label}: ${call.method} ${call.path} ${response.status}`);
    for (const warning of connection.warnings.unseen(response.headers.warning, call.written)) {
      settings.onWarning?.(`${settings.label}: ${call.written ?? call.what}: ${warning}`);
    }
    if (response.status >= 200 && response.status < 300) {
      const result = await consume(response.body, allow);
      answered = true;
      return result;
    }
    const text = await readText(response.body);
    answered = true;
    throw refusalError(`${settings.label}: cannot ${call.what}`, connection, response, text);
  } catch (error) {
    scope.signal.throwIfAborted();
    throw error;
  } finally {
    // Aborting is expensive, and only a stream or a failure can leave the request open.
    if (answered && !call.query?.watch) scope.release();
    else scope.end();
  }
}

/** Sends one call, with a timeout for each attempt, and retries it after failures that may be temporary. */
export async function request<T>(
  connection: Connection,
  settings: RequestSettings,
  call: Call,
  consume: Consume<T>,
): Promise<T> {
  const started = performance.now();
  let timeouts = 0;
  let serverErrors = 0;
  let mayRenew = connection.renewable && !call.headers?.authorization;
  for (let attempt = 1; ; attempt++) {
    const timeoutMs = attemptTimeout(settings.timeoutMs, timeouts);
    const send = (): Promise<T> => attemptOnce(connection, settings, call, consume, timeoutMs);
    try {
      return await (settings.urgent || call.query?.watch ? send() : connection.slots.run(send));
    } catch (error) {
      settings.signal.throwIfAborted();
      if (mayRenew && hasStatus(error, 401)) {
        mayRenew = false;
        continue;
      }
      if (error instanceof ResponseTimeout || (error instanceof ApiError && error.status === 504)) timeouts++;
      if (error instanceof ResponseTimeout) connection.retireTransports();
      if (error instanceof ApiError && error.status >= 500) serverErrors++;
      const elapsedMs = performance.now() - started;
      const failure = { error, attempt, serverErrors, elapsedMs, reached: connection.reached };
      const pause = settings.urgent || settings.givesUp?.(failure) ? undefined : retryPause(failure, Math.random());
      const explained = explain(`${settings.label}: cannot ${call.what}`, connection, error);
      if (pause === undefined) throw explained;
      if (attempt > 2)
        settings.onRetry?.(explained.message, error instanceof ApiError ? explained.message : messageOf(error));
      await sleep(pause, settings.signal);
    }
  }
}
