import type { ClusterAccess } from "./access.ts";

interface ExecConfig {
  apiVersion: string;
  command: string;
  args?: string[];
  env?: { name: string; value: string }[];
  installHint?: string;
  provideClusterInfo?: boolean;
}

export interface PluginCredential {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

/** A credential that names no expiry may still have one, and `watch` runs for months. */
const UNDATED_LIFE_MS = 5 * 60_000;
const RENEW_AHEAD_MS = 10_000;

/**
 * Runs a kubeconfig's exec plugin as kubectl does, and keeps its answer until that expires. The client library's runner
 * sets no KUBERNETES_EXEC_INFO, runs the plugin for each request if it names no expiry, and quotes its output in errors.
 */
export function execPlugin(
  access: ClusterAccess,
  authority: () => string | undefined,
  signal: AbortSignal,
): () => Promise<PluginCredential> {
  let answer: Promise<PluginCredential> | undefined;
  let renewAt = Infinity;
  return () => {
    if (answer && Date.now() < renewAt) return answer;
    renewAt = Infinity;
    answer = run(access, authority(), signal);
    answer.then(
      ({ expirationTimestamp = "" }) => {
        const life = Date.parse(expirationTimestamp) - Date.now();
        renewAt = Date.now() + (Number.isNaN(life) ? UNDATED_LIFE_MS : Math.max(life - RENEW_AHEAD_MS, life / 2));
      },
      () => (answer = undefined),
    );
    return answer;
  };
}

async function run(
  { cluster, user }: ClusterAccess,
  ca: string | undefined,
  signal: AbortSignal,
): Promise<PluginCredential> {
  const { apiVersion, command, args = [], env = [], installHint, provideClusterInfo } = user.exec as ExecConfig;
  const { "certificate-authority": file, extensions, ...described } = cluster;
  const clusterInfo = {
    ...described,
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    config: extensions?.[0]?.extension,
  };
  const spec = { interactive: false, ...(provideClusterInfo && { cluster: clusterInfo }) };
  const variables = {
    ...process.env,
    ...Object.fromEntries(env.map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: "ExecCredential", spec }),
  };

  const { execFile } = await import("node:child_process");
  const output = await new Promise<string>((resolve, reject) => {
    const child = execFile(command, args, { env: variables, signal }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      // The error's own message repeats the arguments, which may hold a secret.
      const ending = `ended with ${error.code ?? error.signal}: ${stderr.trim().slice(-500)}`;
      const reason =
        error.code === "ENOENT" ? `was not found. ${installHint ?? "Install it, or put it on the PATH."}` : ending;
      reject(new Error(`the exec plugin ${command} ${reason}`));
    });
    child.stdin?.end();
  });

  const status = statusIn(output);
  if (typeof status?.token === "string" || (status?.clientCertificateData && status.clientKeyData)) return status;
  throw new Error(`the exec plugin ${command} printed no ExecCredential with a token or a client certificate and key`);
}

function statusIn(output: string): PluginCredential | undefined {
  try {
    return (JSON.parse(output) as { status?: PluginCredential }).status;
  } catch {
    return undefined;
  }
}
