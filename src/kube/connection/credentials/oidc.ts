import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { scopeOf } from "../../abort.ts";
import { messageOf } from "../../errors.ts";
import { openTransport } from "../transport/index.ts";
import { basicAuthorization } from "../transport/login.ts";
import { proxyFor } from "../transport/proxy.ts";
import type { Headers } from "../transport/types.ts";
import { tokenExpiry } from "./expiry.ts";
import type { Issued, Issuer } from "./issued.ts";

type Fields = Partial<Record<string, string>>;

const TIMEOUT_MS = 30_000;

/**
 * The auth provider `oidc`. The client library's provider is not used: it refreshes without the client secret, the
 * provider's CA or a proxy, and after the first refresh it refreshes for every request.
 */
export function oidcIssuer(config: Fields, closing: AbortSignal): Issuer {
  const { "idp-issuer-url": issuer = "", "client-id": id = "", "client-secret": secret = "" } = config;
  const { "idp-certificate-authority": caFile, "idp-certificate-authority-data": caData } = config;
  let { "id-token": stored, "refresh-token": refreshToken } = config;

  async function ask(address: string, form?: Record<string, string>, more?: Headers): Promise<Fields> {
    const server = new URL(address);
    const ca = caData ? Buffer.from(caData, "base64").toString() : caFile && legacyHookDecode(readFileSync(caFile));
    const route = { server, tls: { ca, rejectUnauthorized: true }, proxy: proxyFor(server) };
    const scope = scopeOf(closing);
    scope.abortAfter(TIMEOUT_MS, () => new Error("no answer"));
    try {
      const transport = await openTransport(route, TIMEOUT_MS, scope.signal);
      scope.signal.addEventListener("abort", () => transport.destroy());
      const { status, body } = await transport.send({
        method: form ? "POST" : "GET",
        path: server.pathname + server.search,
        headers: { ...(form && { "content-type": "application/x-www-form-urlencoded" }), ...more },
        body: form && new URLSearchParams(form).toString(),
        signal: scope.signal,
      });
      return { error: `HTTP ${status}`, ...fieldsIn(await text(body)) };
    } catch (cause) {
      const through = route.proxy ? ` through ${route.proxy.description}` : "";
      throw new Error(`cannot reach the OIDC provider ${server.origin}${through}: ${messageOf(cause)}`, { cause });
    } finally {
      scope.end();
    }
  }

  async function refresh(refresh_token: string): Promise<Issued> {
    const discovery = await ask(`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`);
    const { token_endpoint: endpoint } = discovery;
    if (!endpoint) throw new Error(`the OIDC provider ${issuer} names no token endpoint (${discovery.error})`);
    const grant = { grant_type: "refresh_token", refresh_token };
    const authorization = basicAuthorization({
      username: encodeURIComponent(id),
      password: encodeURIComponent(secret),
    });
    // Some providers want the client id and secret in a header, and others in the form.
    let answer = await ask(endpoint, grant, { authorization });
    if (!answer.access_token && !answer.id_token) {
      answer = await ask(endpoint, { ...grant, client_id: id, ...(secret && { client_secret: secret }) });
    }
    if (!answer.id_token)
      throw new Error(`the OIDC provider ${issuer} gave no new id-token (${answer.error}); log in again`);
    refreshToken = answer.refresh_token || refresh_token;
    return dated(answer.id_token);
  }

  return async () => {
    const expiry = tokenExpiry(stored);
    if (!refreshToken) {
      if (stored) return { token: stored };
      throw new Error("the auth provider oidc has neither an id-token nor a refresh-token");
    }
    const usable = expiry && expiry > new Date() ? stored : undefined;
    // Use the stored token only once. If we are called again, it has expired or was rejected.
    stored = undefined;
    return usable ? dated(usable) : refresh(refreshToken);
  };
}

function dated(token: string): Issued {
  const expiry = tokenExpiry(token);
  // If a new token looks expired, a clock is wrong. Ignore its expiry, or every request would refresh it.
  return { token, expirationTimestamp: expiry && expiry > new Date() ? expiry.toISOString() : undefined };
}

function fieldsIn(json: string): Fields {
  try {
    return JSON.parse(json) as Fields;
  } catch {
    return {};
  }
}
