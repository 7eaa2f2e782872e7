import { readFileSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { ClusterAccess } from "../access.ts";
import { basicAuthorization, loginIn } from "../transport/login.ts";
import type { Headers, TlsSettings } from "../transport/types.ts";
import { providerIssuer } from "./auth-provider.ts";
import { CachedCredential, type Issued, type Issuer, type PluginOutput } from "./issued.ts";

export interface Credentials {
  tls: TlsSettings;
  headers: Headers;
  token?: string;
  /** The response of the exec plugin or auth provider that these credentials came from. */
  issued?: Issued;
}

function inlineOrFile(data: string | undefined, file: string | undefined): string | undefined {
  if (data) return Buffer.from(data, "base64").toString();
  return file ? legacyHookDecode(readFileSync(file)) : undefined;
}

export function trustedAuthority({ cluster }: ClusterAccess): string | undefined {
  return inlineOrFile(cluster["certificate-authority-data"], cluster["certificate-authority"]);
}

function impersonation({ user }: ClusterAccess): Headers {
  // The server reads UTF-8, and Node sends one byte for each character.
  const bytes = (text: string) => Buffer.from(text).toString("latin1");
  const headers: Headers = {};
  if (user.as) headers["impersonate-user"] = bytes(user.as);
  if (user["as-uid"]) headers["impersonate-uid"] = bytes(user["as-uid"]);
  if (user["as-groups"]?.length) headers["impersonate-group"] = user["as-groups"].map(bytes);
  for (const [key, values] of Object.entries(user["as-user-extra"] ?? {})) {
    const escaped = encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29");
    headers[`impersonate-extra-${escaped.toLowerCase()}`] = values.map(bytes);
  }
  return headers;
}

/** As with kubectl, a plugin runs only if the user has no other credentials. */
function issuerOf(access: ClusterAccess, closing: AbortSignal): Issuer | undefined {
  const { user } = access;
  if (user.token ?? user.tokenFile ?? user.username) return undefined;
  if (user["auth-provider"]) return providerIssuer(user["auth-provider"], closing);
  if (!user.exec || (user["client-certificate-data"] ?? user["client-certificate"])) return undefined;
  return async (onOutput) => {
    const { runExecPlugin } = await import("./exec-plugin.ts");
    return runExecPlugin(access, trustedAuthority(access), onOutput, closing);
  };
}

/**
 * Returns the current credentials on each call, so that renewed files are read again and expired tokens are replaced.
 */
export class CredentialSource {
  /** Whether a later call may return different credentials. */
  readonly renewable: boolean;
  readonly #access: ClusterAccess;
  readonly #server: URL;
  readonly #kept: CachedCredential | undefined;
  #fixed: Promise<Credentials> | undefined;
  #lastToken: string | undefined;

  constructor(access: ClusterAccess, server: URL, closing: AbortSignal) {
    const { user } = access;
    const issuer = issuerOf(access, closing);
    this.#access = access;
    this.#server = server;
    this.#kept = issuer && new CachedCredential(issuer);
    this.#lastToken = user.token;
    this.renewable = Boolean(issuer ?? user.tokenFile ?? user["client-certificate"] ?? user["client-key"]);
  }

  get(onOutput: PluginOutput): Promise<Credentials> {
    const changing = this.renewable || this.#access.cluster["certificate-authority"];
    return changing ? this.#read(onOutput) : (this.#fixed ??= this.#read(onOutput));
  }

  /** Records whether the server accepted the credentials, so that a plugin is asked to replace rejected ones. */
  recordResult({ issued }: Credentials, accepted: boolean): void {
    if (issued) this.#kept?.recordResult(issued, accepted);
  }

  async #read(onOutput: PluginOutput): Promise<Credentials> {
    const { cluster, user } = this.#access;
    const headers = impersonation(this.#access);
    // Like kubectl, never send credentials over plain HTTP. Impersonation headers are sent, because a local proxy may
    // add its own credentials.
    if (this.#server.protocol !== "https:") return { tls: { rejectUnauthorized: true }, headers };

    const issued = await this.#kept?.get(onOutput);
    const token = this.#ownToken() ?? issued?.token;
    const login = user.username ? { username: user.username, password: user.password ?? "" } : loginIn(this.#server);
    if (token) headers.authorization = `Bearer ${token}`;
    else if (login) headers.authorization = basicAuthorization(login);

    const cert = inlineOrFile(user["client-certificate-data"], user["client-certificate"]);
    const tls = {
      ca: trustedAuthority(this.#access),
      cert: cert ?? issued?.clientCertificateData,
      key: cert ? inlineOrFile(user["client-key-data"], user["client-key"]) : issued?.clientKeyData,
      servername: cluster["tls-server-name"],
      rejectUnauthorized: cluster["insecure-skip-tls-verify"] !== true,
    };
    return { tls, headers, token, issued };
  }

  /**
   * As in kubectl, `tokenFile` wins over `token`, because the file gets renewed. If the file is empty or missing, the
   * last token is used.
   */
  #ownToken(): string | undefined {
    const { tokenFile } = this.#access.user;
    try {
      if (tokenFile) this.#lastToken = legacyHookDecode(readFileSync(tokenFile)).trim() || this.#lastToken;
    } catch (error) {
      if (!this.#lastToken) throw error;
    }
    return this.#lastToken;
  }
}
