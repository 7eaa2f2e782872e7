import { createPrivateKey, X509Certificate } from "node:crypto";
import type { ClusterAccess } from "./access.ts";

const execVersions = ["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"];

/** What kubectl would refuse in this cluster and user. Each problem completes the sentence "the kubeconfig …". */
export function checkCredentials(access: ClusterAccess): string[] {
  return [...checkCluster(access), ...checkUser(access), ...checkExec(access), ...checkPem(access)].filter(
    (problem) => typeof problem === "string",
  );
}

type Problems = (string | false | undefined)[];

function checkCluster({ cluster }: ClusterAccess): Problems {
  const hasCa = Boolean(cluster["certificate-authority-data"] ?? cluster["certificate-authority"]);
  const proxy = cluster["proxy-url"];
  return [
    !isUrl(cluster.server, ["https:", "http:"]) && "needs a server such as https://api.example:6443",
    proxy !== undefined &&
      !isUrl(proxy, ["http:", "https:", "socks5:"]) &&
      "has a proxy-url that is not an http, https or socks5 URL",
    hasCa &&
      cluster["insecure-skip-tls-verify"] &&
      "sets both a certificate authority and insecure-skip-tls-verify; remove one",
    both(cluster, "certificate-authority", "certificate-authority-data"),
  ];
}

function checkUser({ user }: ClusterAccess): Problems {
  const hasCertificate = Boolean(user["client-certificate-data"] ?? user["client-certificate"]);
  const hasKey = Boolean(user["client-key-data"] ?? user["client-key"]);
  const impersonates = Boolean(user["as-uid"] ?? user["as-groups"] ?? user["as-user-extra"]);
  return [
    both(user, "client-certificate", "client-certificate-data"),
    both(user, "client-key", "client-key-data"),
    both(user, "token", "username"),
    both(user, "exec", "auth-provider"),
    hasCertificate && !hasKey && "has a client certificate but no client-key-data or client-key",
    impersonates && user.as === undefined && "sets as-uid, as-groups or as-user-extra without a user in as",
    user.token !== undefined &&
      /[^ -~]/.test(user.token) &&
      "has a token with a line break or a character that is not ASCII",
    user.token === "REDACTED" &&
      'has REDACTED in place of its token; print the whole kubeconfig with "kubectl config view --minify --flatten"',
  ];
}

function checkExec({ user }: ClusterAccess): Problems {
  if (user.exec === undefined) return [];
  const { command, apiVersion, env = [] } = user.exec as Record<string, unknown> & { env?: { name: string }[] };
  return [
    !command && "has an exec plugin without a command",
    !execVersions.includes(String(apiVersion)) && `needs exec.apiVersion ${execVersions.join(" or ")}`,
    env.some(({ name }) => !name) && "has an exec variable without a name",
  ];
}

function checkPem({ cluster, user }: ClusterAccess): Problems {
  const problems: string[] = [];
  const read = <T>(name: string, data: string | undefined, what: string, parse: (pem: Buffer) => T): T | undefined => {
    if (data === undefined) return undefined;
    try {
      if (!/^[\w+/\s-]+=?\s*=?\s*$/.test(data)) throw new Error("not base64");
      return parse(Buffer.from(data, "base64"));
    } catch {
      const hint = /OMITTED|REDACTED/i.test(data)
        ? '; print the whole kubeconfig with "kubectl config view --minify --flatten"'
        : "";
      problems.push(`has a ${name} that is not the base64 of ${what} in PEM${hint}`);
      return undefined;
    }
  };
  const certificate = (pem: Buffer) => new X509Certificate(pem.toString());
  read("certificate-authority-data", cluster["certificate-authority-data"], "a certificate", firstReadable);
  const client = read("client-certificate-data", user["client-certificate-data"], "a certificate", certificate);
  const key = read("client-key-data", user["client-key-data"], "an unencrypted private key", (pem) =>
    createPrivateKey({ key: pem, passphrase: "" }),
  );
  return [
    ...problems,
    client && key && !client.checkPrivateKey(key) && "has a client key that does not fit its client certificate",
  ];
}

/** The first valid certificate of a bundle, because Go skips damaged certificates. Throws if there is none. */
function firstReadable(bundle: Buffer): X509Certificate {
  for (const block of bundle.toString().split(/^(?=-----BEGIN )/m)) {
    try {
      return new X509Certificate(block);
    } catch {
      continue;
    }
  }
  throw new Error("no certificate");
}

function both<T extends object>(owner: T, one: keyof T & string, other: keyof T & string): string | false {
  return owner[one] !== undefined && owner[other] !== undefined && `sets both ${one} and ${other}; remove one`;
}

function isUrl(text: string, protocols: string[]): boolean {
  return (
    !/\s/.test(text) && URL.canParse(text) && protocols.includes(new URL(text).protocol) && new URL(text).host !== ""
  );
}
