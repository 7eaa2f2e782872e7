// Starts, enters and stops a bed from outside its namespaces.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { eventually } from "../eventually.ts";
import { projectRoot } from "../layout.ts";

const keptFile = join(projectRoot, ".cache", "bed.json");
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
  const logPath = join(folder, "daemon.log");
  const log = openSync(logPath, "a");
  const settings = JSON.stringify({ folder, binaries, keep });
  const daemon = [process.execPath, "--import", "tsx", "test/bed/daemon/main.ts", settings];
  const child = spawn("unshare", [...(userNamespace ? asRoot : []), ...isolation, ...daemon], {
    cwd: projectRoot,
    env: { ...process.env, PATH: withAdminTools },
    detached: true,
    stdio: [keep ? "ignore" : "pipe", log, log],
  });
  child.unref();
  child.stdin?.unref();
  const bed = { pid: child.pid, folder, userNamespace, binaries };
  const stop = () => stopBed(bed);
  process.on("exit", stop);
  await eventually(
    () => {
      if (existsSync(join(folder, "bed.json"))) return;
      const ended = child.exitCode !== null || child.signalCode !== null;
      throw Object.assign(new Error(`The test bed did not start:\n${readFileSync(logPath, "utf8")}`), { final: ended });
    },
    { timeout: 400_000 },
  );
  if (keep) {
    process.off("exit", stop);
    mkdirSync(dirname(keptFile), { recursive: true });
    writeFileSync(keptFile, JSON.stringify(bed));
  }
  return bed;
}

/** The bed that `npm run bed -- up` or `npm run demo -- --keep` left running in this clone, if any. */
export function keptBed() {
  const bed = existsSync(keptFile) ? JSON.parse(readFileSync(keptFile, "utf8")) : undefined;
  return bed && isRunning(bed) ? bed : undefined;
}

/** The daemon is the first process of its PID namespace, so everything in the bed ends with it. */
export function stopBed(bed) {
  if (isRunning(bed)) process.kill(bed.pid, "SIGKILL");
  rmSync(bed.folder, { recursive: true, force: true, maxRetries: 10 });
}

/** The command line and environment that run a program inside the bed's network. */
export function inside({ pid, folder, userNamespace, binaries }, command) {
  const user = userNamespace ? ["--user", "--preserve-credentials"] : [];
  const direct = Object.entries(process.env).filter(([name]) => !/^(https?|all|no)_proxy$/i.test(name));
  return {
    command: ["nsenter", `--target=${pid}`, ...user, "--net", "--mount", "env", "-C", process.cwd(), ...command],
    env: { ...Object.fromEntries(direct), BED_DIR: folder, BED_KUBECTL: binaries.kubectl ?? "kubectl" },
  };
}
