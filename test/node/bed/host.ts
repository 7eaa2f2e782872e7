// Starts a node from outside its namespaces.
import { spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { eventually } from "../../bed/eventually.ts";
import { untilReady } from "../../bed/host/bed.ts";
import { condaEnvironment, condaKubernetes, findAge, findRclone, locate } from "../../bed/host/binaries.ts";
import { bundle } from "./bundle.ts";
import { cniFolder } from "./layout.ts";

/** The machine's user id for the node's root. As the machine's real root, the kubelet would change kernel settings. */
const FIRST_ID = 200_000;
const systemPath = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];
const debianPackages = {
  ...Object.fromEntries(["containerd", "runc", "iptables", "conntrack", "catatonit"].map((name) => [name, name])),
  ip: "iproute2",
  bridge: "containernetworking-plugins",
};
const kubernetes = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kubelet", "kubectl"];

/** With kube-router, the node enforces NetworkPolicies. Neither Debian nor conda-forge has it. */
function findKubeRouter() {
  const { KUBE_ROUTER_BIN_DIR: folder } = process.env;
  if (!folder) return {};
  if (!locate("ipset", systemPath)) throw new Error("kube-router needs: apt-get install ipset");
  return { "kube-router": join(folder, "kube-router") };
}

async function findBinaries() {
  const missing = Object.entries(debianPackages)
    .filter(([program]) => !locate(program, program === "bridge" ? [cniFolder] : systemPath))
    .map(([, name]) => name);
  if (missing.length > 0) throw new Error(`The test node needs: apt-get install ${missing.join(" ")}`);
  if (process.getuid() !== 0) throw new Error("The test node needs root, to give its pods a range of user ids.");
  const folder = await condaKubernetes(process.env.BED_KUBERNETES_VERSION);
  const age = await findAge();
  return {
    ...Object.fromEntries([...kubernetes, "etcd", "etcdctl"].map((name) => [name, join(folder, name)])),
    coredns: join(await condaEnvironment("coredns", ["coredns"]), "coredns"),
    rclone: await findRclone(),
    ...Object.fromEntries(["age", "age-keygen"].map((name) => [name, join(age, name)])),
    catatonit: locate("catatonit", systemPath),
    node: process.execPath,
    ...findKubeRouter(),
  };
}

/** Links or copies a program into the node's folder, because the node's user may not enter a home folder. */
function placeIn(folder, [name, path]) {
  const source = fs.realpathSync(path);
  const target = join(folder, name);
  try {
    fs.linkSync(source, target);
  } catch {
    fs.copyFileSync(source, target);
  }
  return [name, target];
}

// The first process writes its process id as the machine sees it, and waits for its id map. The exec then makes it
// root.
const firstProcess = `
read pid rest </proc/self/stat; echo $pid >pid
until grep -q . /proc/self/gid_map; do sleep 0.05; done
exec "$@"`;

async function start(programs, { keep = false } = {}) {
  const folder = fs.mkdtempSync(join(tmpdir(), "groundwork-node-"));
  fs.chownSync(folder, FIRST_ID, FIRST_ID);
  fs.mkdirSync(join(folder, "bin"));
  const binaries = Object.fromEntries(Object.entries(programs).map((each) => placeIn(join(folder, "bin"), each)));
  await bundle("daemon.ts", join(folder, "daemon.mjs"));

  const asUser = [`--reuid=${FIRST_ID}`, `--regid=${FIRST_ID}`, "--clear-groups"];
  const isolation = ["unshare", "--user", "--mount", "--net", "--pid", "--ipc", "--uts", "--cgroup", "--fork"];
  const daemon = [binaries.catatonit, "--", binaries.node, "daemon.mjs", JSON.stringify({ folder, binaries, keep })];
  const log = fs.openSync(join(folder, "daemon.log"), "a");
  const child = spawn("setpriv", [...asUser, ...isolation, "sh", "-c", firstProcess, "sh", ...daemon], {
    cwd: folder,
    env: { PATH: systemPath.join(":") },
    detached: true,
    stdio: [keep ? "ignore" : "pipe", log, log],
  });
  const read = (name) => fs.readFileSync(join(folder, name), "utf8");
  const pid = await eventually(() => {
    if (child.exitCode === null) return Number(read("pid"));
    throw Object.assign(new Error(`The test node got no namespaces: ${read("daemon.log")}`), { final: true });
  });
  for (const map of ["uid_map", "gid_map"]) fs.writeFileSync(`/proc/${pid}/${map}`, `0 ${FIRST_ID} 65536`);
  // Tests stay outside the user namespace, so that they can read the project wherever it lies.
  const namespaces = ["--net", "--mount", "--pid"];
  return untilReady({ name: "node", pid, folder, namespaces, binaries }, child, keep);
}

/** The kind of bed that has real pods. The pods mostly wait for their probes, so several nodes share a core. */
export const realNode = { name: "node", findBinaries, start, beds: () => 3, batchSize: () => 1 };
