// One rclone process serves all calls, so that a small file costs no new process, connection or token.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, writeFile } from "node:fs/promises";
import { request, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { rootCertificates } from "node:tls";
import { readSecret, type Agent } from "../agent.ts";

/** The user's variables win over these. */
const DEFAULTS = {
  RCLONE_CONFIG: "/dev/null",
  // The credentials may allow nothing but reading and writing objects.
  RCLONE_S3_NO_CHECK_BUCKET: "true",
  RCLONE_GCS_NO_CHECK_BUCKET: "true",
  RCLONE_AZUREBLOB_NO_CHECK_CONTAINER: "true",
  // A bucket with uniform access refuses an upload that names an ACL.
  RCLONE_GCS_BUCKET_POLICY_ONLY: "true",
  // In a bucket that encrypts with KMS, an ETag is no MD5, and rclone would take each file for damaged. Sizes are still
  // compared, S3 checks each upload against its Content-MD5, and every file holds a checksum of its own.
  RCLONE_IGNORE_CHECKSUM: "true",
  RCLONE_S3_USE_MULTIPART_ETAG: "false",
  // Without this, a listing of S3 asks for each file's time in a request of its own.
  RCLONE_USE_SERVER_MODTIME: "true",
  RCLONE_CONTIMEOUT: "15s",
  RCLONE_TIMEOUT: "1m",
  RCLONE_LOW_LEVEL_RETRIES: "3",
  // These bound the memory for a large file.
  RCLONE_BUFFER_SIZE: "0",
  RCLONE_MULTI_THREAD_STREAMS: "0",
  RCLONE_AZUREBLOB_UPLOAD_CONCURRENCY: "4",
  GOMEMLIMIT: "48MiB",
};

/** rclone forgets a call soon after its end, and lets a large transfer take as long as it needs. */
const SERVER_FLAGS = ["--rc-job-expire-duration=1s", "--rc-server-read-timeout=24h", "--rc-server-write-timeout=24h"];

export interface Rclone {
  /** Undefined if rclone finds no such file or folder. */
  call<T>(method: string, parameters: object, timeoutMs?: number): Promise<T | undefined>;
  isRunning(): boolean;
  stop(): Promise<void>;
}

/** A slim Node image has no CAs on its disk, but Node has them built in. */
async function writeTrustedCas(agent: Pick<Agent, "folders">, folder: string): Promise<string> {
  const path = join(folder, "trusted.crt");
  await writeFile(path, [...rootCertificates, (await readSecret(agent, "storeCa")) ?? ""].join("\n"));
  return path;
}

async function post<T>(socketPath: string, method: string, body: object, timeoutMs?: number): Promise<T | undefined> {
  const headers = { "content-type": "application/json" };
  // Node's shared agent would end every call after five seconds of silence.
  const sent = request({ socketPath, agent: false, method: "POST", path: `/${method}`, headers, timeout: timeoutMs });
  sent.on("timeout", () => sent.destroy(new Error("the store does not answer")));
  const [response] = (await once(sent.end(JSON.stringify(body)), "response")) as [IncomingMessage];
  const answer = await json(response);
  if (response.statusCode === 200) return answer as T;
  if (response.statusCode === 404) return undefined;
  throw new Error((answer as { error: string }).error);
}

export async function startRclone(agent: Pick<Agent, "folders">): Promise<Rclone> {
  // Only this user can enter the folder, so the socket needs no password.
  const folder = await mkdtemp(join(agent.folders.scratch, "rc"));
  const socket = join(folder, "socket");
  const env = { ...DEFAULTS, SSL_CERT_FILE: await writeTrustedCas(agent, folder), ...process.env, HOME: folder };
  const flags = [`--rc-addr=unix://${socket}`, "--rc-no-auth", ...SERVER_FLAGS];
  const child = spawn(join(agent.folders.tools, "rclone"), ["rcd", ...flags], {
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  // Each call's error comes with its answer. Only a failed start needs the log.
  let output = "";
  child.stderr.on("data", (chunk: Buffer) => (output = (output + chunk.toString()).slice(-2000)));
  await once(child, "spawn");
  let running = true;
  const closed = once(child, "close").then(() => (running = false));
  while (running && !(await post(socket, "rc/noop", {}).catch(() => undefined))) await sleep(20);
  if (!running) throw new Error(`rclone does not start: ${output.trim()}`);

  return {
    call: (method, parameters, timeoutMs) => post(socket, method, parameters, timeoutMs),
    isRunning: () => running,
    async stop() {
      child.kill("SIGKILL");
      await closed;
    },
  };
}
