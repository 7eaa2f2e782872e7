// A store is `{ path, env, folder }`: what the agent is told, its variables, and where the files really lie.
import { mkdirSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { eventually } from "../../bed/eventually.ts";
import { freePort, newFolder, startProcess, tools } from "./processes.ts";

export function folderStore(folder = newFolder()) {
  return { path: folder, env: {}, folder };
}

/** rclone as an S3 server, which `kill` and `start` take down and bring back. With `tlsFolder` it serves HTTPS. */
export async function startS3({ tlsFolder } = {}) {
  const root = newFolder();
  const folder = join(root, "bucket", "garden");
  mkdirSync(join(root, "bucket"));
  const port = await freePort();
  const tls = tlsFolder ? [`--cert=${tlsFolder}/tls.crt`, `--key=${tlsFolder}/tls.key`] : [];
  // With a short cache, the server sees what a test does to the folder. With none, its cleanup spins and blocks it.
  const flags = [`--addr=127.0.0.1:${port}`, "--auth-key=tester,password", "--dir-cache-time=50ms", ...tls];
  const store = {
    path: "store:bucket/garden",
    env: {
      RCLONE_CONFIG_STORE_TYPE: "s3",
      RCLONE_CONFIG_STORE_PROVIDER: "Rclone",
      RCLONE_CONFIG_STORE_ENDPOINT: `${tlsFolder ? "https" : "http"}://127.0.0.1:${port}`,
      RCLONE_CONFIG_STORE_ACCESS_KEY_ID: "tester",
      RCLONE_CONFIG_STORE_SECRET_ACCESS_KEY: "password",
    },
    folder,
    port,
    async start() {
      const env = { HOME: root, RCLONE_CONFIG: "/dev/null" };
      store.process = startProcess(join(tools, "rclone"), ["serve", "s3", ...flags, root], env);
      await eventually(() => store.process.log.includes("Starting s3 server"));
    },
    kill: () => store.process.kill(),
  };
  await store.start();
  return store;
}

/** The sorted names of all files in the store. */
export function namesIn({ folder }) {
  mkdirSync(folder, { recursive: true });
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const names = files.map(({ parentPath, name }) => relative(folder, join(parentPath, name)));
  // Revision 99 comes before revision 100.
  return names.sort(new Intl.Collator("en", { numeric: true }).compare);
}
