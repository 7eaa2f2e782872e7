import { readFileSync } from "node:fs";
import type { RequestOptions } from "node:https";
import type { KubeConfig } from "@kubernetes/client-node";
import type { ClusterAccess } from "./access.ts";
import { execPlugin, type PluginCredential } from "./exec-plugin.ts";

export interface TlsSettings {
  ca?: string;
  cert?: string;
  key?: string;
  servername?: string;
  rejectUnauthorized: boolean;
}

export type Headers = Record<string, string | string[]>;

export interface Credentials {
  tls: TlsSettings;
  headers: Headers;
}

function inlineOrFile(data: string | undefined, file: string | undefined): string | undefined {
  if (data) return Buffer.from(data, "base64").toString();
  return file ? readFileSync(file, "utf8") : undefined;
}

export function trustedAuthority({ cluster }: ClusterAccess): string | undefined {
  return inlineOrFile(cluster["certificate-authority-data"], cluster["certificate-authority"]);
}

function impersonation({ user }: ClusterAccess): Headers {
  const headers: Headers = {};
  if (user.as) headers["impersonate-user"] = user.as;
  if (user["as-uid"]) headers["impersonate-uid"] = user["as-uid"];
  if (user["as-groups"]?.length) headers["impersonate-group"] = user["as-groups"];
  for (const [key, values] of Object.entries(user["as-user-extra"] ?? {})) {
    headers[`impersonate-extra-${encodeURIComponent(key).toLowerCase()}`] = values;
  }
  return headers;
}

function authorization({ user }: ClusterAccess): Headers {
  // As with kubectl, the file wins: it is the one that gets renewed.
  const token = user.tokenFile ? readFileSync(user.tokenFile, "utf8").trim() : user.token;
  if (token) return { authorization: `Bearer ${token}` };
  if (!user.username) return {};
  return { authorization: `Basic ${Buffer.from(`${user.username}:${user.password ?? ""}`).toString("base64")}` };
}

async function pluginConfig({ cluster, user }: ClusterAccess): Promise<KubeConfig> {
  const { KubeConfig } = await import("@kubernetes/client-node/dist/config.js");
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    { name: "cluster", server: cluster.server, caData: cluster["certificate-authority-data"], skipTLSVerify: false },
    { name: "user", authProvider: user["auth-provider"] },
  );
  return config;
}

async function fromPlugin(config: KubeConfig): Promise<{ cert?: string; key?: string; headers: Headers }> {
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  const header = (options.headers as Record<string, string> | undefined)?.Authorization;
  return {
    cert: options.cert?.toString(),
    key: options.key?.toString(),
    headers: header ? { authorization: header } : {},
  };
}

function fromExec({
  token,
  clientCertificateData,
  clientKeyData,
}: PluginCredential): Awaited<ReturnType<typeof fromPlugin>> {
  return {
    cert: clientCertificateData,
    key: clientKeyData,
    headers: token ? { authorization: `Bearer ${token}` } : {},
  };
}

/** Gives the current credentials on each call, so that renewed files and expired plugin tokens are picked up. */
export function credentialSource(access: ClusterAccess, closing: AbortSignal): () => Promise<Credentials> {
  const { cluster, user } = access;
  const usesPlugin = Boolean(user["auth-provider"]);
  // As with kubectl, an exec plugin runs only if the user has no other credentials.
  const hasOwn = user.token ?? user.tokenFile ?? user.username ?? user["client-key-data"] ?? user["client-key"];
  const exec = user.exec && !hasOwn ? execPlugin(access, () => trustedAuthority(access), closing) : undefined;
  let config: Promise<KubeConfig> | undefined;
  let running: ReturnType<typeof fromPlugin> | undefined;

  // Only files and plugins can change.
  const fixed =
    !usesPlugin &&
    !exec &&
    !(user.tokenFile ?? user["client-certificate"] ?? user["client-key"] ?? cluster["certificate-authority"]);
  let first: Promise<Credentials> | undefined;
  const current = async (): Promise<Credentials> => {
    // Concurrent requests share one run of the plugin.
    if (usesPlugin) running ??= (config ??= pluginConfig(access)).then(fromPlugin).finally(() => (running = undefined));
    const plugin = exec ? fromExec(await exec()) : await running;
    return {
      tls: {
        ca: trustedAuthority(access),
        cert: inlineOrFile(user["client-certificate-data"], user["client-certificate"]) ?? plugin?.cert,
        key: inlineOrFile(user["client-key-data"], user["client-key"]) ?? plugin?.key,
        servername: cluster["tls-server-name"],
        rejectUnauthorized: cluster["insecure-skip-tls-verify"] !== true,
      },
      headers: { ...plugin?.headers, ...authorization(access), ...impersonation(access) },
    };
  };
  return fixed ? () => (first ??= current()) : current;
}
