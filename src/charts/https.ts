// One GET over HTTPS, with the proxy settings and root certificates of the connections to clusters.
import { scopeOf, sleep } from "../kube/abort.ts";
import { isTlsRefusal } from "../kube/connection/retry.ts";
import { openTransport } from "../kube/connection/transport/index.ts";
import { proxyFor, ProxyRefusal } from "../kube/connection/transport/proxy.ts";
import { systemRoots } from "../kube/connection/transport/trust.ts";
import type { HttpResponse } from "../kube/connection/transport/types.ts";
import { messageOf } from "../kube/errors.ts";
import { ChartError } from "./archive.ts";

export interface Download {
  headers: Record<string, string>;
  maxBytes: number;
  /** CAs to trust, beside the system's. */
  ca: string | undefined;
  signal: AbortSignal;
}

export interface Reply extends Omit<HttpResponse, "body"> {
  body: Buffer;
}

const TIMEOUT_MS = 20_000;
const ATTEMPTS = 3;
const PAUSE_MS = 500;
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

async function getOnce(url: URL, { headers, maxBytes, ca, signal }: Download): Promise<Reply> {
  const scope = scopeOf(signal);
  scope.abortAfter(TIMEOUT_MS, () => new Error(`no whole answer within ${TIMEOUT_MS / 1000} s`));
  const tls = { rejectUnauthorized: true, ca: ca && [ca, ...systemRoots()].join("\n") };
  const opening = openTransport({ server: url, tls, proxy: proxyFor(url) }, TIMEOUT_MS, scope.signal);
  try {
    const response = await (
      await opening
    ).send({
      method: "GET",
      path: url.pathname + url.search,
      headers: { "user-agent": "groundwork", ...headers },
      signal: scope.signal,
    });
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response.body as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) throw new ChartError(`cannot be pulled: ${url.host} sends more than ${maxBytes / 1024} KiB`);
      chunks.push(chunk);
    }
    return { ...response, body: Buffer.concat(chunks) };
  } catch (error) {
    scope.signal.throwIfAborted();
    throw error;
  } finally {
    (await opening.catch(() => undefined))?.destroy();
    scope.end();
  }
}

async function getWithRetries(url: URL, download: Download): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    try {
      const reply = await getOnce(url, download);
      if (attempt === ATTEMPTS || (reply.status < 500 && reply.status !== 429)) return reply;
    } catch (cause) {
      download.signal.throwIfAborted();
      if (cause instanceof ChartError) throw cause;
      const remedy = isTlsRefusal(cause) ? ". If the registry has a private CA, name it in caBundleSecretRef" : "";
      if (attempt === ATTEMPTS || remedy || cause instanceof ProxyRefusal)
        throw new ChartError(`cannot be pulled from ${url.host}: ${messageOf(cause)}${remedy}`, { cause });
    }
    await sleep(attempt * PAUSE_MS, download.signal);
  }
}

/** Follows redirects. Only the first server gets the login. */
export async function get(url: URL, download: Download, redirects = 0): Promise<Reply> {
  if (url.protocol !== "https:") throw new ChartError(`cannot be pulled: ${url.origin} is not https`);
  const reply = await getWithRetries(url, download);
  const { location = "" } = reply.headers;
  if (!REDIRECTS.includes(reply.status) || redirects === MAX_REDIRECTS || !URL.canParse(location, url.href))
    return reply;
  const next = new URL(location, url);
  const { authorization: _login, ...anonymous } = download.headers;
  const headers = next.origin === url.origin ? download.headers : anonymous;
  const answer = await get(next, { ...download, headers }, redirects + 1);
  // Another server must not be able to ask for the login either.
  return next.origin === url.origin ? answer : { ...answer, headers: {} };
}
