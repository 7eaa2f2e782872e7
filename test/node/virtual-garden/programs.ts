// The real etcd, Kubernetes, rclone and Node as images of the node.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { THRIFTY_GO } from "../../bed/daemon/program.ts";
import { gardenerDescriptor } from "../../bed/gardener/index.ts";
import { librariesOf } from "../bed/images.ts";
import { loadGardener, loadImages, nodeRuntime } from "../bed/index.ts";

export const nodePrograms = join(process.env.BED_DIR, "bin");
const etcdFolder = process.env.ETCD_BIN_DIR ? resolve(process.env.ETCD_BIN_DIR) : nodePrograms;

const versionOf = (program) =>
  `v${/\d+\.\d+\.\d+/.exec(execFileSync(program, ["--version"], { encoding: "utf8" }))[0]}`;
const tagOf = (name, version) => `registry.example.test/${name}:${version}`;

export const etcdVersion = versionOf(join(etcdFolder, "etcd"));
export const kubernetesVersion = versionOf(join(nodePrograms, "kube-apiserver"));

function image(name, version, folder, programs = [name]) {
  const present = programs.filter((one) => existsSync(join(folder, one)));
  const files = Object.fromEntries(present.map((one) => [`/usr/local/bin/${one}`, join(folder, one)]));
  return { tags: [tagOf(name, version)], files, env: THRIFTY_GO };
}

/** Gives their version. */
export async function loadKubernetes(folder = nodePrograms) {
  const version = versionOf(join(folder, "kube-apiserver"));
  await loadImages(...["kube-apiserver", "kube-controller-manager"].map((name) => image(name, version, folder)));
  return version;
}

/** For etcd's image, in which a copy of rclone runs. The published rclone is static, but this build needs a loader. */
export async function rcloneLoader() {
  return Object.fromEntries((await librariesOf(join(nodePrograms, "rclone"))).map((path) => [path, path]));
}

export async function loadPrograms() {
  const etcd = image("etcd", etcdVersion, etcdFolder, ["etcd", "etcdctl", "etcdutl"]);
  await Promise.all([
    loadGardener(),
    loadKubernetes(),
    loadImages({ ...etcd, files: { ...etcd.files, ...(await rcloneLoader()) } }, image("rclone", "1", nodePrograms), {
      tags: [tagOf("node", process.version)],
      files: nodeRuntime,
    }),
  ]);
}

/** Gardener's descriptor with those five images. */
export function descriptorOf({ kubernetes = kubernetesVersion, etcd = etcdVersion } = {}) {
  const descriptor = gardenerDescriptor();
  const versions = {
    etcd,
    "kube-apiserver": kubernetes,
    "kube-controller-manager": kubernetes,
    rclone: "1",
    node: process.version,
  };
  const resources = Object.entries(versions).map(([name, version]) => ({
    name,
    version,
    type: "ociImage",
    relation: "external",
    access: { type: "ociRegistry", imageReference: tagOf(name, version) },
  }));
  descriptor.component.resources.push(...resources);
  return descriptor;
}
