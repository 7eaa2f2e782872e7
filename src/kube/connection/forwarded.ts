import { once } from "node:events";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import tls from "node:tls";
import { scopeOf, untilAborted } from "../abort.ts";
import { refusalError } from "./explain.ts";
import { Connection, type Forward } from "./index.ts";
import type { Dialer } from "./transport/socket.ts";
import { readText, type RequestSettings } from "./request.ts";

/** A server in a pod, and the client certificate for it. */
export interface PodServer {
  namespace: string;
  pod: string;
  port: number;
  /** The host name in the server's certificate. */
  serverName: string;
  /** Absent for a server that speaks plain HTTP, and that only a port-forward can reach. */
  ca?: string;
  crt?: string;
  key?: string;
}

type Settings = Pick<RequestSettings, "label" | "onPluginOutput">;

/** Node's HTTP client calls these methods of a socket. The socket to the API server has its own settings. */
function asSocket(stream: Duplex): Socket {
  const methods = ["setKeepAlive", "setNoDelay", "setTimeout", "ref", "unref"].map((name) => [name, () => stream]);
  return Object.assign(stream, Object.fromEntries(methods)) as Socket;
}

async function dialPod(host: Connection, settings: Settings, to: PodServer, protocols: string[], signal: AbortSignal) {
  const { namespace, pod, port, serverName: servername, ca, crt: cert, key } = to;
  const { portForward } = await import("./transport/port-forward.ts");
  const { socket, headers } = await host.dialDedicated(await host.credentials(signal, settings.onPluginOutput), signal);
  try {
    const url = new URL(`${host.server}/api/v1/namespaces/${namespace}/pods/${pod}/portforward?ports=${port}`);
    const answer = await untilAborted(portForward(socket, url, headers), signal);
    if ("refused" in answer) {
      const { refused: body } = answer;
      const attempted = `${settings.label}: cannot forward a port of Pod/${namespace}/${pod}`;
      const response = { status: body.statusCode ?? 0, headers: body.headers, body };
      throw refusalError(attempted, host, response, await untilAborted(readText(body), signal));
    }
    if (ca === undefined) return asSocket(answer.stream.once("close", () => socket.destroy()));
    const secured = tls.connect({ socket: answer.stream, servername, ca, cert, key, ALPNProtocols: protocols });
    await once(
      secured.on("error", () => {}),
      "secureConnect",
      { signal },
    );
    return secured.once("close", () => socket.destroy());
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/**
 * A connection to a server in a pod, by port-forward through the cluster's API server. `locate` is called before each
 * new socket is opened, because pods and certificates are replaced during a run.
 */
export function forwardedConnection(
  host: Connection,
  settings: Settings,
  {
    serverName,
    locate,
    close,
  }: Pick<Forward, "close"> & { serverName: string; locate(signal: AbortSignal): Promise<PodServer> },
): Connection {
  const dialer: Dialer = (timeoutMs, closing) => async (protocols) => {
    const scope = scopeOf(closing);
    scope.abortAfter(timeoutMs, () => new Error("the port-forward got no answer"));
    try {
      return await dialPod(host, settings, await locate(scope.signal), protocols, scope.signal);
    } catch (error) {
      scope.signal.throwIfAborted();
      throw error;
    } finally {
      scope.release();
    }
  };
  const anonymous = (): Connection =>
    forwardedConnection(host, settings, {
      serverName,
      locate: async (signal) => ({ ...(await locate(signal)), crt: undefined, key: undefined }),
    });
  return new Connection({ cluster: { server: `https://${serverName}` }, user: {} }, { dialer, anonymous, close });
}
