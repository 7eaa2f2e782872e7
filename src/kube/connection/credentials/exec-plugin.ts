import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, statSync } from "node:fs";
import type { Socket } from "node:net";
import { delimiter, isAbsolute, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { isatty } from "node:tty";
import { load } from "js-yaml";
import type { ClusterAccess } from "../access.ts";
import type { Issued, PluginOutput } from "./issued.ts";

interface ExecConfig {
  apiVersion: string;
  command: string;
  args?: string[];
  env?: { name: string; value: string }[];
  installHint?: string;
  provideClusterInfo?: boolean;
  interactiveMode?: "Never" | "IfAvailable" | "Always";
}

const LONG_RUN_MS = 5_000;
const STDERR_WAIT_MS = 1_000;

/**
 * Runs a kubeconfig's exec plugin as kubectl does. The client library's runner is not used, because it does not set
 * KUBERNETES_EXEC_INFO, runs the plugin for every request if the credential has no expiry, and quotes the plugin's
 * output in errors.
 */
export async function runExecPlugin(
  { cluster, user }: ClusterAccess,
  ca: string | undefined,
  onOutput: PluginOutput,
  signal: AbortSignal,
): Promise<Issued> {
  const config = user.exec as ExecConfig;
  const { "certificate-authority": file, extensions, ...described } = cluster;
  const clusterInfo = {
    ...described,
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    config: extensions?.[0]?.extension,
  };
  const interactive = config.interactiveMode !== "Never" && isatty(0);
  const spec = { interactive, ...(config.provideClusterInfo && { cluster: clusterInfo }) };
  const env = {
    ...process.env,
    ...Object.fromEntries((config.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: config.apiVersion, kind: "ExecCredential", spec }),
  };

  const status = statusIn(await outputOf(config, { env, interactive, signal }, onOutput));
  if ((typeof status?.token === "string" && status.token) || (status?.clientCertificateData && status.clientKeyData)) {
    return status;
  }
  throw new Error(
    `the exec plugin ${config.command} printed no ExecCredential with a token or a client certificate and key`,
  );
}

async function outputOf(
  { command, args = [], installHint = "Install it, or put it on the PATH." }: ExecConfig,
  { env, interactive, signal }: { env: NodeJS.ProcessEnv; interactive: boolean; signal: AbortSignal },
  onOutput: PluginOutput,
): Promise<string> {
  const child = spawn(located(command), args, {
    env,
    signal,
    stdio: [interactive ? "inherit" : "ignore", "pipe", "pipe"],
  });
  const stdout = child.stdout as Socket;
  const stderr = child.stderr as Socket;
  let stderrTail = "";
  stderr.setEncoding("utf8").on("data", (words: string) => {
    stderrTail = (stderrTail + words).slice(-500);
    if (words.trim()) onOutput(`the exec plugin ${command} says: ${words.trim()}`);
  });
  const reminder = setTimeout(() => stderrTail || onOutput(`waiting for the exec plugin ${command}`), LONG_RUN_MS);
  // A browser or agent that the plugin started may keep the plugin's standard error open forever.
  stderr.unref();
  const closed = new Promise((resolve) => stderr.once("close", resolve));

  const [output, [code, killedBy]] = await Promise.all([text(stdout), once(child, "exit")])
    .catch(({ code }: NodeJS.ErrnoException) => {
      stdout.destroy();
      // The original error is dropped, because it includes the arguments, which may contain a secret.
      const reason = code === "ENOENT" ? `was not found. ${installHint}` : `cannot be run (${code})`;
      throw new Error(`the exec plugin ${command} ${reason}`);
    })
    .finally(() => clearTimeout(reminder));
  if (code === 0) return output;
  await Promise.race([closed, delay(STDERR_WAIT_MS)]);
  throw new Error(`the exec plugin ${command} ended with ${code ?? killedBy}: ${stderrTail.trim()}`);
}

/** Finds the command on our own PATH, as kubectl does. Node would search the PATH that is passed to the plugin. */
function located(command: string): string {
  if (command.includes("/")) return command;
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, command)).find(isProgram) ?? command;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Parses JSON or YAML, as kubectl does. A parse error is dropped, because it would quote the credential. */
function statusIn(output: string): Issued | undefined {
  try {
    return ((/^\s*\{\s*"/.test(output) ? JSON.parse(output) : load(output)) as { status?: Issued }).status;
  } catch {
    return undefined;
  }
}
