import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { closeSync, existsSync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";

const required = ["etcd", "kube-apiserver", "kube-controller-manager"];
const defaultVersion = "1.34";
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "groundwork");
export const searchPath = (process.env.PATH ?? "").split(delimiter).filter(Boolean);

export const locate = (name, folders) => folders.map((folder) => join(folder, name)).find((path) => existsSync(path));

function programsIn(folders) {
  const found = Object.fromEntries([...required, "kubectl"].map((name) => [name, locate(name, folders)]));
  return required.every((name) => found[name]) ? found : undefined;
}

function hasVersion(programs, version) {
  const { stdout } = spawnSync(programs["kube-apiserver"], ["--version"], { encoding: "utf8" });
  return `${stdout?.trim()}.`.replace(/[+-]/, ".").includes(`v${version}.`);
}

/** Runs `install` unless an earlier run has finished it. If another run is installing, waits for that run. */
async function cached(name, install) {
  const folder = join(cache, name);
  const marker = join(folder, ".complete");
  if (existsSync(marker)) return folder;
  mkdirSync(cache, { recursive: true });
  const lock = openSync(cache);
  try {
    // The lock belongs to the open file, so it outlasts flock.
    spawnSync("flock", ["0"], { stdio: [lock, 2, 2] });
    if (existsSync(marker)) return folder;
    rmSync(folder, { recursive: true, force: true });
    await install(folder);
    writeFileSync(marker, "");
    return folder;
  } finally {
    closeSync(lock);
  }
}

/** The `bin` folder of a cached environment with these conda-forge packages. */
export async function condaEnvironment(name, packages) {
  const folder = await cached(name, (prefix) => {
    const tool = ["micromamba", "mamba", "conda"].map((each) => locate(each, searchPath)).find(Boolean);
    if (!tool) throw new Error("none of micromamba, mamba and conda is installed");
    console.error(`Installing ${packages.join(", ")} from conda-forge into ${prefix}`);
    const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
    const { status } = spawnSync(tool, [...args, ...packages], { stdio: ["ignore", 2, 2] });
    if (status !== 0) throw new Error(`${tool} ended with ${status}`);
  });
  return join(folder, "bin");
}

/** The folder with conda-forge's Kubernetes and etcd. */
export function condaKubernetes(version = defaultVersion) {
  const packages = [`kubernetes-server=${version}`, `kubernetes-client=${version}`, "etcd"];
  return condaEnvironment(`kubernetes-${version}`, packages);
}

const fromConda = async (version) => programsIn([await condaKubernetes(version)]);

export const findRclone = async () => join(await condaEnvironment("rclone", ["rclone"]), "rclone");

/** The folder with the programs `age` and `age-keygen`. */
export async function findAge() {
  const installed = locate("age-keygen", searchPath);
  return installed ? dirname(installed) : condaEnvironment("age", ["age"]);
}

/** The path of Helm, which only the tests of adoption need, or `undefined` if Helm cannot be installed. */
export async function findHelm() {
  const install = async () => join(await condaEnvironment("helm", ["kubernetes-helm"]), "helm");
  return locate("helm", searchPath) ?? install().catch(() => undefined);
}

/**
 * The path of promtool. conda-forge's Prometheus lacks it, so it is unpacked from the distribution's package, which
 * needs no root and starts no server. Newer distributions have a package for the tool alone.
 */
export async function findPromtool() {
  const unpack = (folder) => {
    mkdirSync(join(folder, "lists", "partial"), { recursive: true });
    // The machine's own package lists are the quick way, and may be empty or stale.
    const script = `apt() { apt-get -qq -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)" "$@"; }
      get() { apt "$@" download promtool || apt "$@" download prometheus; }
      lists="Dir::State::lists=$PWD/lists"
      get || { apt -o "$lists" update && get -o "$lists"; } && dpkg-deb --extract prom*.deb . && rm -rf lists ./*.deb ./*.bin`;
    const { status, stderr } = spawnSync("sh", ["-c", script], { cwd: folder, encoding: "utf8" });
    if (status !== 0) throw new Error(`promtool is not on PATH, and apt-get could not fetch it: ${stderr}`);
  };
  return locate("promtool", searchPath) ?? join(await cached("promtool", unpack), "usr", "bin", "promtool");
}

async function download(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(600_000) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

async function downloadChecked(url, hash) {
  const [content, sum] = await Promise.all([download(url), download(`${url}.${hash}`)]);
  if (!sum.toString().startsWith(createHash(hash).update(content).digest("hex"))) {
    throw new Error(`${url} does not match its published checksum`);
  }
  return content;
}

/** The envtest archive has no controller manager, which comes from the Kubernetes release of the same version. */
async function fromReleases(version) {
  const tag = `v${version.split(".").length > 2 ? version : `${version}.0`}`;
  const arch = process.arch === "x64" ? "amd64" : process.arch;
  const folder = await cached(`envtest-${tag}`, async (target) => {
    console.error(`Downloading Kubernetes ${tag} and etcd into ${target}`);
    const releases = "https://github.com/kubernetes-sigs/controller-tools/releases/download";
    const archive = await downloadChecked(`${releases}/envtest-${tag}/envtest-${tag}-linux-${arch}.tar.gz`, "sha512");
    const manager = await downloadChecked(
      `https://dl.k8s.io/${tag}/bin/linux/${arch}/kube-controller-manager`,
      "sha256",
    );
    mkdirSync(target);
    const { status } = spawnSync("tar", ["-xz", "--strip-components=2", "-C", target], { input: archive });
    if (status !== 0) throw new Error("tar could not unpack the envtest archive");
    writeFileSync(join(target, "kube-controller-manager"), manager, { mode: 0o755 });
  });
  return programsIn([folder]);
}

/** The paths of etcd, kube-apiserver, kube-controller-manager and kubectl, installed first if need be. */
export async function findBinaries() {
  const wanted = process.env.BED_KUBERNETES_VERSION;
  const local = programsIn([process.env.KUBEBUILDER_ASSETS, ...searchPath].filter(Boolean));
  if (local && (!wanted || hasVersion(local, wanted))) return local;

  const failures = [];
  for (const source of [fromConda, fromReleases]) {
    try {
      const programs = await source(wanted ?? defaultVersion);
      if (programs) return programs;
    } catch (error) {
      failures.push(`  - ${error.message}${error.cause ? ` (${error.cause.message})` : ""}`);
    }
  }
  throw new Error(
    [
      `The test bed needs ${required.join(", ")}, and could not get them:`,
      ...failures,
      "Install micromamba, or put the three programs on PATH or in the folder that KUBEBUILDER_ASSETS names.",
    ].join("\n"),
  );
}
