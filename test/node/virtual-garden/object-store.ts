import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createCa, issue } from "../../bed/certificates.ts";
import { eventually, runtime, temporaryFolder } from "../../bed/index.ts";
import { nodeAddress } from "../bed/index.ts";
import { nodePrograms } from "./programs.ts";

const PORT = 9000;
export const STORE_KEY = "key-secret";

async function privateTls() {
  const folder = temporaryFolder();
  const ca = await createCa("store");
  const pair = await issue(ca, { name: "store", hosts: [nodeAddress] });
  for (const part of ["crt", "key"]) writeFileSync(join(folder, part), pair[part]);
  return { certificateAuthority: ca.crt, flags: [`--cert=${folder}/crt`, `--key=${folder}/key`] };
}

/**
 * A stand-in for S3, where pods reach it: rclone serves a folder with one bucket. `files` is the folder of the backups.
 * `imports` name the Secret that `createSecret` makes, and `withCredentials` need none.
 */
export async function startObjectStore({ privateCa = false } = {}) {
  const root = temporaryFolder();
  const files = join(root, "bucket", "garden");
  mkdirSync(files, { recursive: true });
  const { certificateAuthority, flags = [] } = privateCa ? await privateTls() : {};
  const args = ["serve", "s3", root, `--addr=${nodeAddress}:${PORT}`, `--auth-key=key-id,${STORE_KEY}`];
  let server;
  async function start() {
    server = spawn(join(nodePrograms, "rclone"), [...args, "--dir-cache-time=50ms", ...flags], { stdio: "ignore" });
    await eventually(async () => {
      const socket = connect(PORT, nodeAddress);
      await once(socket, "connect");
      return socket.destroy();
    });
  }
  await start();
  const variables = {
    TYPE: "s3",
    PROVIDER: "Rclone",
    ENDPOINT: `${privateCa ? "https" : "http"}://${nodeAddress}:${PORT}`,
    ACCESS_KEY_ID: "key-id",
    SECRET_ACCESS_KEY: STORE_KEY,
  };
  const credentials = Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [`RCLONE_CONFIG_STORE_${name}`, value]),
  );
  const place = { remote: "store:bucket/garden", ...(privateCa && { certificateAuthority }) };
  return {
    files,
    imports: { ...place, secretRef: { name: "store" } },
    withCredentials: { ...place, credentials },
    async createSecret() {
      await runtime.create({
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name: "store", namespace: "garden" },
        stringData: credentials,
      });
    },
    start,
    async stop() {
      if (server.kill("SIGKILL")) await once(server, "exit");
    },
  };
}
