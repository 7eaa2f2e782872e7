// The smallest kind of bed: a folder with real programs, which the tests start themselves on loopback.
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { stopBed } from "./bed.ts";
import { condaKubernetes, findAge, findRclone, locate } from "./binaries.ts";

async function findBinaries() {
  const kubernetes = await condaKubernetes(process.env.BED_KUBERNETES_VERSION);
  const etcd = process.env.ETCD_BIN_DIR ? resolve(process.env.ETCD_BIN_DIR) : kubernetes;
  const age = await findAge();
  return {
    ...Object.fromEntries(["etcd", "etcdctl", "etcdutl"].map((name) => [name, locate(name, [etcd])])),
    ...Object.fromEntries(["age", "age-keygen"].map((name) => [name, join(age, name)])),
    "kube-apiserver": join(kubernetes, "kube-apiserver"),
    rclone: await findRclone(),
  };
}

function start(binaries) {
  const folder = mkdtempSync(join(tmpdir(), "groundwork-programs-"));
  mkdirSync(join(folder, "bin"));
  // etcd 3.4 has no etcdutl.
  for (const [name, path] of Object.entries(binaries)) {
    if (path) symlinkSync(realpathSync(path), join(folder, "bin", name));
  }
  const bed = { name: "programs", folder, namespaces: [], binaries };
  process.on("exit", () => stopBed(bed));
  return bed;
}

/** The tests mostly wait for the programs' timers, so several files share a core. */
export const programsBed = { name: "programs", findBinaries, start, beds: () => 3, batchSize: () => 1 };
