import { ApiError, CredentialError, messageOf } from "../errors.ts";
import type { Answer, Connection } from "./index.ts";
import { isUnreachable, isTlsRefusal, parseRetryAfter } from "./retry.ts";
import { ProxyRefusal } from "./transport/proxy.ts";

/** The statuses with which an API server, or a reverse proxy such as nginx, rejects a certificate or a token. */
const REFUSED_CREDENTIALS = [400, 401, 403, 495];

/** The message and reason of a Kubernetes Status. Both are undefined if the text is not a Status. */
function statusIn(text: string): { message?: string; reason?: string } {
  try {
    const { message, reason = "" } = JSON.parse(text) as { message?: unknown; reason?: string };
    return typeof message === "string" ? { message, reason } : {};
  } catch {
    return {};
  }
}

/** The error for an unsuccessful response. An example of `attempted` is `runtime cluster: cannot read the version`. */
export function refusalError(attempted: string, connection: Connection, answer: Answer, text: string): Error {
  const { status, headers, refusal } = answer;
  const { message, reason } = statusIn(text);
  // With a plain HTTP server, the proxy itself may reject a request. That must not look like a missing permission.
  if (
    message === undefined &&
    [403, 407].includes(status) &&
    connection.proxy &&
    connection.server.startsWith("http:")
  ) {
    return new ProxyRefusal(`the proxy answered ${status}`);
  }
  // A proxy in between answers in plain text or HTML.
  const words = refusal ?? message ?? (text.trim().slice(0, 200) || "no reason given");
  const where = message === undefined && connection.proxy ? ` at ${connection.route}` : "";
  const outdated = REFUSED_CREDENTIALS.includes(status) && connection.expiryReason();
  const retryAfterMs = parseRetryAfter(headers["retry-after"], connection.clock.now().getTime());
  return new ApiError(attempted + where, status, outdated ? `${words}; ${outdated}` : words, retryAfterMs, reason);
}

/** Wraps a request's failure in an error that names the server, any proxy, and a remedy. */
export function explain(attempted: string, connection: Connection, error: unknown): Error {
  if (error instanceof ApiError) return error;
  const outdated = !(error instanceof CredentialError) && !isUnreachable(error) && connection.expiryReason();
  const reason = outdated ? `${messageOf(error)}; ${outdated}` : messageOf(error);
  if (connection.isForwarded) return new Error(`${attempted} at ${connection.route}: ${reason}`, { cause: error });
  const remedy = isTlsRefusal(error)
    ? "Check the kubeconfig's certificates."
    : `Check the kubeconfig${connection.proxy ? " and the proxy" : ""}, and that this server is up and can be reached from here.`;
  return new Error(`${attempted} at ${connection.route}: ${reason}. ${remedy}`, { cause: error });
}
