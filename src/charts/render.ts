// Renders a chart with `helm template`.
import { execFile, type ExecFileException } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { DocumentError, toValue } from "../imports/document/tree.ts";
import { parseTrees } from "../imports/document/yaml.ts";
import { ChartError } from "./archive.ts";

export interface Release {
  name: string;
  namespace: string;
  /** The `gitVersion` of the cluster that gets the objects. */
  kubeVersion: string;
  values: object;
}

const TIMEOUT_SECONDS = 30;
const MAX_OUTPUT_MIB = 8;

/** Helm cannot read a chart from a pipe. In a container with a read-only root, only /dev/shm can be written. */
function privateFolder(): Promise<string> {
  return mkdtemp(join(tmpdir(), "groundwork-chart-"))
    .catch(() => mkdtemp("/dev/shm/groundwork-chart-"))
    .catch((cause: unknown) => {
      throw new ChartError("cannot be rendered: no folder can be written. Set TMPDIR to one that can", { cause });
    });
}

function faultOf({ code, killed, stderr = "", message }: ExecFileException): string {
  if (code === "ENOENT") return "the program helm is not on PATH. Install Helm, or use Groundwork's image";
  if (code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") return `it gives more than ${MAX_OUTPUT_MIB} MiB`;
  if (killed) return `it takes longer than ${TIMEOUT_SECONDS} s`;
  return stderr.replace(/^Use --debug.*/m, "").trim() || message;
}

async function helmTemplate(folder: string, release: Release, signal: AbortSignal): Promise<string> {
  const flags = [`--namespace=${release.namespace}`, `--kube-version=${release.kubeVersion}`, "--no-hooks"];
  const running = promisify(execFile)("helm", ["template", release.name, "./chart.tgz", ...flags, "--values=-"], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder },
    timeout: TIMEOUT_SECONDS * 1000,
    killSignal: "SIGKILL",
    maxBuffer: MAX_OUTPUT_MIB * 1024 * 1024,
    signal,
  });
  // If Helm ends before it has read the values, its own error says why.
  running.child.stdin?.on("error", () => {}).end(JSON.stringify(release.values));
  try {
    return (await running).stdout;
  } catch (error) {
    signal.throwIfAborted();
    throw new ChartError(`cannot be rendered: ${faultOf(error as ExecFileException)}`);
  }
}

/**
 * Gives the chart's documents, without hooks and the folder `crds`. Throws a `ChartError`, whose message may quote the
 * values.
 */
export async function renderChart(archive: Buffer, release: Release, signal: AbortSignal): Promise<unknown[]> {
  const folder = await privateFolder();
  try {
    await writeFile(join(folder, "chart.tgz"), archive);
    return parseTrees(await helmTemplate(folder, release, signal)).map(toValue);
  } catch (error) {
    throw error instanceof DocumentError ? new ChartError(`renders a text that ${error.message}`) : error;
  } finally {
    await rm(folder, { recursive: true });
  }
}
