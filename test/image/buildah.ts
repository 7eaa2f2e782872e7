// Builds and runs images with no container engine and no registry, in a store of their own.
import { execFile, execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { temporaryFolder } from "../bed/groundwork.ts";

const store = temporaryFolder();
const storeFlags = ["--storage-driver=vfs", `--root=${store}/root`, `--runroot=${store}/run`];
const output = (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim();
const located = (program) => realpathSync(output("sh", "-c", `command -v ${program}`));

/** Gives `{ code, stdout, stderr }`. */
export function tryBuildah(...args) {
  return new Promise((resolve) =>
    execFile("buildah", [...storeFlags, ...args], { maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ),
  );
}

export async function buildah(...args) {
  const { code, stdout, stderr } = await tryBuildah(...args);
  if (code !== 0) throw new Error(`buildah ${args.join(" ")} ended with ${code}:\n${stdout}${stderr}`);
  return stdout.trim();
}

function copyProgram(root, source, target) {
  const libraries = output("ldd", source).match(/\/\S+(?= \(0x)/g) ?? [];
  // A Node that brings its own libraries finds them relative to where it is installed.
  const directories = libraries.map((library) => dirname(library));
  for (const [from, to] of [[source, target], ...libraries.map((library) => [library, library])]) {
    cpSync(realpathSync(from), join(root, to));
  }
  return directories;
}

/** A stand-in for a base image, made from this machine's Node and whatever `fill` adds to its root folder. */
async function baseImage(name, nodePath, settings, fill) {
  const container = await buildah("from", "scratch");
  const root = await buildah("mount", container);
  const libraries = new Set(copyProgram(root, process.execPath, nodePath));
  fill(root);
  await buildah(
    "config",
    "--env=PATH=/usr/bin:/bin",
    `--env=LD_LIBRARY_PATH=${[...libraries].join(":")}`,
    ...settings,
    container,
  );
  await buildah("commit", "--quiet", "--rm", container, name);
  return name;
}

/** Shaped like distroless: no shell, Node outside the PATH, and a private home as the working directory. */
export function runtimeBase() {
  const settings = ["--user=65532", "--workingdir=/home/nonroot", '--entrypoint=["/nodejs/bin/node"]'];
  return baseImage("localhost/runtime-base", "/nodejs/bin/node", settings, (root) => {
    mkdirSync(join(root, "home/nonroot"), { recursive: true });
    chmodSync(join(root, "home/nonroot"), 0o700);
  });
}

/** Stands in for the stage that downloads Helm. */
export function helmBase() {
  return baseImage("localhost/helm-base", "/usr/bin/node", [], (root) =>
    cpSync(realpathSync(process.env.BED_HELM), join(root, "usr/local/bin/helm")),
  );
}

/** Its npm installs from this machine's cache, which prepare.ts fills first. Mount that as `cache` says. */
export async function buildBase() {
  const config = {
    offline: true,
    update_notifier: false,
    cache: "/npm-cache",
    registry: output("npm", "config", "get", "registry"),
  };
  const settings = Object.entries(config).map(([name, value]) => `--env=npm_config_${name}=${value}`);
  const image = await baseImage("localhost/build-base", "/usr/bin/node", settings, (root) => {
    copyProgram(root, located("sh"), "/bin/sh");
    for (const program of ["env", "chmod"]) copyProgram(root, located(program), `/usr/bin/${program}`);
    cpSync(dirname(dirname(located("npm"))), join(root, "usr/lib/npm"), { recursive: true, dereference: true });
    symlinkSync("../lib/npm/bin/npm-cli.js", join(root, "usr/bin/npm"));
    mkdirSync(join(root, "tmp"));
  });
  return { image, cache: `--volume=${output("npm", "config", "get", "cache")}:${config.cache}` };
}

/** The paths of all files in a container. */
export async function filesOf(container) {
  const root = await buildah("mount", container);
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  return entries.map(({ parentPath, name }) => join(parentPath, name).slice(root.length)).sort();
}
