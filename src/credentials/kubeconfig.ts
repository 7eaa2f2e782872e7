import { parseYaml, toYaml } from "../imports/document/yaml.ts";
import { encodeData } from "../kube/secret-data.ts";
import type { Pair } from "../pki/index.ts";

export interface KubeconfigOptions {
  /** The name of the cluster and of the context. */
  name: string;
  server: string;
  /** PEM. Absent for the system's roots. */
  ca?: string;
  tlsServerName?: string;
  /** Default `default`. */
  userName?: string;
  user: Pair | { token?: string } | { tokenFile: string };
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
  const cluster = {
    server,
    ...(ca && encodeData({ "certificate-authority-data": ca })),
    ...(tlsServerName && { "tls-server-name": tlsServerName }),
  };
  const credentials = "crt" in user ? clientFields(user) : user;
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster }],
    users: [{ name: userName, user: credentials }],
    contexts: [{ name, context: { cluster: name, user: userName } }],
    "current-context": name,
  };
  return toYaml(config);
}

function clientFields({ crt, key }: Pair): Record<string, string> {
  return encodeData({ "client-certificate-data": crt, "client-key-data": key });
}

type Entries<Part extends string> = ({ name?: unknown } & Partial<Record<Part, Record<string, unknown>>>)[];

interface Stored {
  "current-context"?: unknown;
  contexts?: Entries<"context">;
  clusters?: Entries<"cluster">;
  users?: Entries<"user">;
}

/** The cluster and the user of the current context or, without one, the first of each. */
function inUse(config: Stored): Record<"cluster" | "user", Record<string, unknown>> {
  const context = config.contexts?.find(({ name }) => name === config["current-context"])?.context;
  return {
    cluster: config.clusters?.find(({ name }) => !context || name === context.cluster)?.cluster ?? {},
    user: config.users?.find(({ name }) => !context || name === context.user)?.user ?? {},
  };
}

/**
 * The server and credentials that a program would use from a kubeconfig, unchecked. Empty if the text is not a
 * kubeconfig.
 */
export function kubeconfigContents(
  text: string | undefined,
): Partial<Pair> & { server?: string; ca?: string; token?: string; tokenFile?: string; tlsServerName?: string } {
  const textOf = (value: unknown) => (typeof value === "string" ? value : undefined);
  const decode = (value: unknown) => (typeof value === "string" ? Buffer.from(value, "base64").toString() : undefined);
  try {
    const { cluster, user } = inUse(parseYaml(text ?? "") as Stored);
    return {
      crt: decode(user["client-certificate-data"]),
      key: decode(user["client-key-data"]),
      ca: decode(cluster["certificate-authority-data"]),
      token: textOf(user.token),
      tokenFile: textOf(user.tokenFile),
      server: textOf(cluster.server),
      tlsServerName: textOf(cluster["tls-server-name"]),
    };
  } catch {
    return {};
  }
}

/** The kubeconfig with its client certificate and key replaced. Every other field is kept. */
export function withClient(kubeconfig: string, pair: Pair): string {
  const { crt, key } = kubeconfigContents(kubeconfig);
  if (crt === pair.crt && key === pair.key) return kubeconfig;
  const config = parseYaml(kubeconfig) as Stored;
  Object.assign(inUse(config).user, clientFields(pair));
  return toYaml(config);
}
