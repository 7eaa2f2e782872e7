import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { eventually, runtime, temporaryFolder } from "../../bed/index.ts";
import { nodeAddress } from "../bed/index.ts";
import { nodePrograms } from "./programs.ts";

const PORT = 9000;

/** A stand-in for S3, where pods reach it: rclone serves a folder with one bucket. `files` is the folder of the backups. */
export async function startObjectStore() {
  const root = temporaryFolder();
  const files = join(root, "bucket", "garden");
  mkdirSync(files, { recursive: true });
  const args = [
    "serve",
    "s3",
    root,
    `--addr=${nodeAddress}:${PORT}`,
    "--auth-key=key-id,key-secret",
    "--dir-cache-time=0s",
  ];
  const server = spawn(join(nodePrograms, "rclone"), args, { stdio: "ignore" });
  const endpoint = `http://${nodeAddress}:${PORT}`;
  await eventually(() => fetch(endpoint));
  const variables = {
    TYPE: "s3",
    PROVIDER: "Rclone",
    ENDPOINT: endpoint,
    ACCESS_KEY_ID: "key-id",
    SECRET_ACCESS_KEY: "key-secret",
  };
  const stringData = Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [`RCLONE_CONFIG_STORE_${name}`, value]),
  );
  return {
    files,
    imports: { remote: "store:bucket/garden", secretRef: { name: "store" } },
    async createSecret() {
      await runtime.create({
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name: "store", namespace: "garden" },
        stringData,
      });
    },
    stop: () => server.kill(),
  };
}
