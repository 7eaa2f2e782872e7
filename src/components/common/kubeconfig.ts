import { dump, load } from "js-yaml";
import type { Pair } from "../../pki/index.ts";

export interface KubeconfigOptions {
  /** Of the cluster and the context. */
  name: string;
  server: string;
  /** PEM. Absent for the system's roots. */
  ca?: string;
  tlsServerName?: string;
  /** Default `default`. */
  userName?: string;
  user: Pair | { token: string } | { tokenFile: string };
}

/** A kubeconfig with one context. The same options give the same text. */
export function kubeconfigText({
  name,
  server,
  ca,
  tlsServerName,
  userName = "default",
  user,
}: KubeconfigOptions): string {
  const base64 = (text: string) => Buffer.from(text).toString("base64");
  const cluster = {
    server,
    ...(ca && { "certificate-authority-data": base64(ca) }),
    ...(tlsServerName && { "tls-server-name": tlsServerName }),
  };
  const credentials =
    "crt" in user ? { "client-certificate-data": base64(user.crt), "client-key-data": base64(user.key) } : user;
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster }],
    users: [{ name: userName, user: credentials }],
    contexts: [{ name, context: { cluster: name, user: userName } }],
    "current-context": name,
  };
  return dump(config, { lineWidth: -1 });
}

interface Stored {
  clusters?: { cluster?: Record<string, unknown> }[];
  users?: { user?: Record<string, unknown> }[];
}

/** What a kubeconfig of ours holds, unchecked. Text that is none gives nothing. */
export function kubeconfigContents(text: string | undefined): Partial<Pair> & { ca?: string; token?: string } {
  const decode = (value: unknown) => (typeof value === "string" ? Buffer.from(value, "base64").toString() : undefined);
  try {
    const { clusters, users } = load(text ?? "") as Stored;
    const user = users?.[0]?.user ?? {};
    return {
      crt: decode(user["client-certificate-data"]),
      key: decode(user["client-key-data"]),
      ca: decode(clusters?.[0]?.cluster?.["certificate-authority-data"]),
      token: typeof user.token === "string" ? user.token : undefined,
    };
  } catch {
    return {};
  }
}
