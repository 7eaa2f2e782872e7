import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);
const sha256 = (content) => createHash("sha256").update(content).digest("hex");
export const ctr = async (...args) => (await run("ctr", ["--namespace=k8s.io", ...args])).stdout;

export async function librariesOf(path) {
  if (!fs.statSync(path).isFile()) return [];
  const { stdout } = await run("ldd", [path]).catch(() => ({ stdout: "" }));
  if (!stdout.includes("statically linked")) return stdout.match(/\/\S+/g) ?? [];
  // ldd calls some Go programs statically linked although their header names a loader.
  const header = (await run("head", ["-c4096", path], { encoding: "latin1" })).stdout;
  return header.match(/\/lib[!-~]*\/ld-[!-~]*/) ?? [];
}

/** A layer with one file or folder, and the libraries that a program needs. The same content gives the same digest. */
async function writeLayer(work, target, source) {
  const root = fs.mkdtempSync(join(work, "root-"));
  const entries =
    target === "/" ? fs.readdirSync(source).map((name) => [name, join(source, name)]) : [[target, source]];
  for (const [path, from] of [...entries, ...(await librariesOf(source)).map((library) => [library, library])]) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.symlinkSync(fs.realpathSync(from), join(root, path));
  }
  const uniform = ["--owner=0", "--group=0", "--mode=a+rX", "--mtime=@0", "--sort=name"];
  await run("tar", ["--create", "--dereference", ...uniform, `--file=${root}.tar`, "-C", root, "."]).catch((error) => {
    // If another node makes a hard link to a file, tar thinks that the file has changed. It then exits with 1, but the
    // archive is complete.
    if (error.code !== 1) throw error;
  });
  const hash = createHash("sha256");
  for await (const chunk of fs.createReadStream(`${root}.tar`)) hash.update(chunk);
  const digest = hash.digest("hex");
  fs.renameSync(`${root}.tar`, join(work, "archive", digest));
  return digest;
}

/** Tells contents apart without reading a large program. */
function fingerprint(path) {
  const stat = fs.statSync(path);
  if (stat.isDirectory()) return fs.readdirSync(path).map((name) => [name, fingerprint(join(path, name))]);
  return stat.size > 10e6 ? [path, stat.size, stat.mtimeMs] : sha256(fs.readFileSync(path));
}

/**
 * Gives the node images, since it can pull none. Each is `{ tags, files, entrypoint, user, env }`. `files` maps paths
 * in the image to programs, other files or folders of this machine. The default entry point is the first of those paths.
 */
export async function loadImages(...images) {
  const noteOf = (tag) => `/var/lib/loaded-${sha256(tag)}`;
  const idOf = ({ files, entrypoint, user, env }) =>
    JSON.stringify([Object.keys(files), Object.values(files).map(fingerprint), entrypoint, user, env]);
  const isLoaded = (image) =>
    image.tags.map(noteOf).every((note) => fs.existsSync(note) && fs.readFileSync(note, "utf8") === idOf(image));
  const missing = images.filter((image) => !isLoaded(image));
  if (missing.length > 0) await importImages(missing);
  for (const image of missing) for (const tag of image.tags) fs.writeFileSync(noteOf(tag), idOf(image));
}

async function importImages(images) {
  const work = fs.mkdtempSync("/var/lib/image-");
  const archive = join(work, "archive");
  fs.mkdirSync(archive);
  const layers = new Map();
  const layer = (entry) => layers.get(`${entry}`) ?? layers.set(`${entry}`, writeLayer(work, ...entry)).get(`${entry}`);
  const describe = async (
    { tags, files, entrypoint = [Object.keys(files)[0]], user = "65532:65532", env = {} },
    index,
  ) => {
    const digests = await Promise.all(Object.entries(files).map(layer));
    const variables = Object.entries({ PATH: "/nodejs/bin:/usr/local/bin:/usr/bin:/bin:/", ...env });
    const config = {
      os: "linux",
      architecture: process.arch === "x64" ? "amd64" : process.arch,
      config: { User: user, Entrypoint: entrypoint, Env: variables.map((pair) => pair.join("=")) },
      rootfs: { type: "layers", diff_ids: digests.map((digest) => `sha256:${digest}`) },
    };
    fs.writeFileSync(join(archive, `${index}.json`), JSON.stringify(config));
    return { Config: `${index}.json`, RepoTags: tags, Layers: digests };
  };
  try {
    fs.writeFileSync(join(archive, "manifest.json"), JSON.stringify(await Promise.all(images.map(describe))));
    await run("tar", ["--create", `--file=${archive}.tar`, "-C", archive, ...fs.readdirSync(archive)]);
    await ctr("images", "import", `${archive}.tar`);
  } finally {
    fs.rmSync(work, { recursive: true });
  }
}

/**
 * For `files`: this machine's Node, at the path that distroless images use. List it first, so that images share its
 * layer.
 */
export const nodeRuntime = { "/nodejs/bin/node": process.execPath };
