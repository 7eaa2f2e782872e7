import { accessSync, constants, existsSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { resolve } from "node:path";
import { isatty } from "node:tty";
import { describeReadError } from "../document/file.ts";
import type { FieldPath, Findings } from "../findings.ts";
import { hasCredentials, type ClusterAccess } from "./index.ts";

function unreadableReason(file: string): string | undefined {
  try {
    accessSync(file, constants.R_OK);
    if (statSync(file).isFile() || file === devNull) return undefined;
    return "it is read again for each request, so it must be a regular file";
  } catch (error) {
    return describeReadError(error);
  }
}

/**
 * Resolves the kubeconfig's relative paths from `folder`, as kubectl does from the kubeconfig's folder. Reports
 * whatever keeps the access from working on this machine.
 */
export function localAccess(access: ClusterAccess, folder: string, path: FieldPath, findings: Findings): ClusterAccess {
  const { cluster, user } = structuredClone(access);
  const locate = <Name extends string>(owner: Partial<Record<Name, string>>, name: Name) => {
    const given = owner[name];
    if (given === undefined) return;
    const file = resolve(folder, given);
    owner[name] = file;
    const problem = unreadableReason(file);
    if (problem === undefined) return;
    // Users often put the content where the path belongs. The content may be a secret, so it must not be printed.
    const shown = /^[\w./~ @-]{1,200}$/.test(given) && /[./]/.test(given) && !given.startsWith("eyJ") ? ` ${file}` : "";
    findings.error(path, `the kubeconfig's ${name}${shown} cannot be read: ${problem}`);
  };
  locate(cluster, "certificate-authority");
  // kubectl ignores a key that has no certificate. It also uses `token` while `tokenFile` does not exist.
  if (!(user["client-certificate"] ?? user["client-certificate-data"])) delete user["client-key"];
  for (const name of ["client-certificate", "client-key"] as const) locate(user, name);
  const tokenFile = user.tokenFile && resolve(folder, user.tokenFile);
  if (user.token && tokenFile && !existsSync(tokenFile)) user.tokenFile = tokenFile;
  else locate(user, "tokenFile");

  const exec = user.exec as { command: string; interactiveMode?: string } | undefined;
  if (exec?.command.includes("/")) exec.command = resolve(folder, exec.command);
  if (exec?.interactiveMode === "Always" && !isatty(0)) {
    findings.error(
      path,
      "the kubeconfig has an exec plugin that needs a terminal (interactiveMode: Always), and there is none",
    );
  }

  const { protocol, hostname } = new URL(cluster.server);
  if (protocol === "http:" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname) && hasCredentials(user)) {
    findings.error(path, "the kubeconfig would send its credentials over plain http; use an https server");
  }
  return { cluster, user };
}

/** The values that must never be printed. */
export function credentialsOf({ cluster, user }: ClusterAccess): string[] {
  const key = user["client-key-data"];
  const env = (user.exec as { env?: { name: string; value: string }[] } | undefined)?.env ?? [];
  const provider = (user["auth-provider"] as { config?: object } | undefined)?.config ?? {};
  const named = [...env.map(({ name, value }) => [name, value]), ...Object.entries(provider)] as [string, unknown][];
  return [
    user.token,
    user.password,
    key,
    key && Buffer.from(key, "base64").toString(),
    ...[cluster.server, cluster["proxy-url"]].map((url) => url && URL.canParse(url) && new URL(url).password),
    ...named.filter(([name]) => /secret|token|pass|key|credential/i.test(name)).map(([, value]) => value),
  ].filter((value): value is string => typeof value === "string" && value !== "");
}
