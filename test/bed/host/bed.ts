// Starts, enters and stops a bed from outside its namespaces.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { eventually } from "../eventually.ts";
import { projectRoot } from "../layout.ts";
import { findBinaries } from "./binaries.ts";

const keptFile = (name) => join(projectRoot, ".cache", `${name}.json`);
const isolation = ["--net", "--mount", "--pid", "--fork", "--kill-child"];
const asRoot = ["--user", "--map-root-user"];
const withAdminTools = `${process.env.PATH}:/usr/sbin:/sbin`;

function needsUserNamespace() {
  const attempt = (flags) => spawnSync("unshare", [...flags, ...isolation, "true"], { encoding: "utf8" });
  if (attempt([]).status === 0) return false;
  const { status, stderr, error } = attempt(asRoot);
  if (status === 0) return true;
  throw new Error(
    `The test bed needs Linux namespaces, and unshare says: ${error?.message ?? stderr.trim()}\n` +
      "Install util-linux and iproute2, and allow user namespaces (on Ubuntu: " +
      "sysctl kernel.apparmor_restrict_unprivileged_userns=0) or run as root.",
  );
}

/** A process id may have been reused, so its command line must still name the bed's folder. */
function isRunning({ pid, folder }) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(folder);
  } catch {
    return false;
  }
}

/** Starts a bed and waits until it is ready. Unless `keep` is set, it ends with this process. */
export async function startBed(binaries, { keep = false } = {}) {
  const userNamespace = needsUserNamespace();
  const folder = mkdtempSync(join(tmpdir(), "groundwork-bed-"));
  const log = openSync(join(folder, "daemon.log"), "a");
  const settings = JSON.stringify({ folder, binaries, keep });
  const daemon = [process.execPath, "--import", "tsx", "test/bed/daemon/main.ts", settings];
  const child = spawn("unshare", [...(userNamespace ? asRoot : []), ...isolation, ...daemon], {
    cwd: projectRoot,
    env: { ...process.env, PATH: withAdminTools },
    detached: true,
    stdio: [keep ? "ignore" : "pipe", log, log],
  });
  const namespaces = [...(userNamespace ? ["--user", "--preserve-credentials"] : []), "--net", "--mount"];
  return untilReady({ name: "bed", pid: child.pid, folder, namespaces, binaries }, child, keep);
}

/**
 * Waits until the daemon that `child` starts is ready. `bed.pid` is a process in the bed's `namespaces`. The bed ends
 * when that process does.
 */
export async function untilReady(bed, child, keep) {
  const { name, folder } = bed;
  child.unref();
  child.stdin?.unref();
  const stop = () => stopBed(bed);
  process.on("exit", stop);
  await eventually(
    () => {
      if (existsSync(join(folder, "bed.json"))) return true;
      const ended = child.exitCode !== null || child.signalCode !== null;
      const log = readFileSync(join(folder, "daemon.log"), "utf8");
      throw Object.assign(new Error(`The test ${name} did not start:\n${log}`), { final: ended });
    },
    { timeout: 400_000 },
  );
  if (keep) {
    process.off("exit", stop);
    mkdirSync(dirname(keptFile(name)), { recursive: true });
    writeFileSync(keptFile(name), JSON.stringify(bed));
  }
  return bed;
}

/** The bed that `npm run bed -- up` or `npm run demo -- --keep` left running in this clone, if any. */
export function keptBed(name = "bed") {
  const bed = existsSync(keptFile(name)) ? JSON.parse(readFileSync(keptFile(name), "utf8")) : undefined;
  return bed && isRunning(bed) ? bed : undefined;
}

/** The daemon is the first process of its PID namespace, so everything in the bed ends with it. */
export function stopBed(bed) {
  if (isRunning(bed)) process.kill(bed.pid, "SIGKILL");
  rmSync(bed.folder, { recursive: true, force: true, maxRetries: 10 });
}

/** The command line and environment that run a program inside the bed's network. */
export function inside({ pid, folder, namespaces = ["--net", "--mount"], binaries }, command) {
  const direct = Object.entries(process.env).filter(([name]) => !/^(https?|all|no)_proxy$/i.test(name));
  const enter = namespaces.length > 0 ? ["nsenter", `--target=${pid}`, ...namespaces] : [];
  return {
    command: [...enter, "env", "-C", process.cwd(), ...command],
    env: { ...Object.fromEntries(direct), BED_DIR: folder, BED_KUBECTL: binaries.kubectl ?? "kubectl" },
  };
}

/**
 * The kind of bed that has stand-in pods. For a number of test files, `beds` says how many beds run them, and
 * `batchSize` how many files share one mocha process.
 */
export const quickBed = {
  name: "bed",
  findBinaries,
  start: startBed,
  beds: (files) => (files > 3 ? 2 : 1),
  batchSize: (files) => Math.min(Math.ceil(files / 20), 4),
};
