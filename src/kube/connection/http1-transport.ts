import http from "node:http";
import https from "node:https";
import type { TlsSettings } from "./credentials.ts";
import type { Transport } from "./transport.ts";

async function agentFor(server: URL, settings: TlsSettings, proxy: string | undefined): Promise<http.Agent> {
  const options = { ...settings, keepAlive: true };
  const secure = server.protocol === "https:";
  if (!proxy) return secure ? new https.Agent(options) : new http.Agent(options);
  if (proxy.startsWith("socks")) {
    const { SocksProxyAgent } = await import("socks-proxy-agent");
    // kubectl's socks5 leaves name resolution to the proxy, which this library spells socks5h.
    return new SocksProxyAgent(proxy.replace(/^socks5:/, "socks5h:"), options);
  }
  const { HttpProxyAgent, HttpsProxyAgent } = await import("hpagent");
  return new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy });
}

/** A pool of kept connections, for servers behind a proxy or without HTTP/2. */
export async function openHttp1(server: URL, settings: TlsSettings, proxy: string | undefined): Promise<Transport> {
  const agent = await agentFor(server, settings, proxy);
  const { request } = server.protocol === "https:" ? https : http;
  return {
    usable: true,
    // A request that timed out has taken its own socket with it; the idle ones may be just as dead.
    retire: () => {
      for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
    },
    destroy: () => agent.destroy(),
    send: ({ method, path, headers, body, signal }) =>
      new Promise((resolve, reject) => {
        const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
        const options = { ...settings, agent, method, path, headers: { ...headers, ...length }, signal };
        request(server.origin, options, (answer) =>
          resolve({
            status: answer.statusCode ?? 0,
            retryAfter: answer.headers["retry-after"],
            date: answer.headers.date,
            body: answer,
          }),
        )
          .on("error", reject)
          .end(body);
      }),
  };
}
