import { spawn } from "node:child_process";
import { mkdtempSync, chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { load } from "js-yaml";
import { clusters } from "../layout.ts";
import { prepareRoot } from "./pod-root.ts";
import { probe } from "./probe.ts";
import { flagsOf } from "./stand-in.ts";

/** All pods share one network, so each binds its own address. Nothing else differs from what the Deployment says. */
function withOwnAddress(role, { files, args, command, address }) {
  if (role === "apiserver") return { files, args: [...args, `--bind-address=${address}`] };
  const path = flagsOf({ command, args }).config;
  if (!files.has(path)) return { files, args };
  const config = load(files.get(path).toString());
  config.server ??= {};
  for (const name of ["healthProbes", "metrics", ...(role === "admission-controller" ? ["webhooks"] : [])]) {
    config.server[name] = { ...config.server[name], bindAddress: address };
  }
  return { files: new Map([...files, [path, JSON.stringify(config)]]), args };
}

/** A container counts as ready only while both probes pass, so that a wrong liveness probe shows at once. */
async function followProbes(container, { pod, address, changed }) {
  const [spec] = pod.spec.containers;
  const probes = [spec.livenessProbe, spec.readinessProbe].filter((each) => each?.httpGet);
  for (let failures = 0; container.exitCode === undefined; await sleep(container.ready ? 2000 : 300)) {
    const passed = (await Promise.all(probes.map((each) => probe(each, spec, address)))).every(Boolean);
    failures = passed ? 0 : failures + 1;
    const ready = passed || (container.ready && failures < (spec.readinessProbe?.failureThreshold ?? 3));
    if (ready === container.ready) continue;
    container.ready = ready;
    changed();
  }
}

/** The container of a real Gardener program from the folder `programs`. */
export function realContainer(role, { programs, folder }, input) {
  const { pod, command, env, changed } = input;
  const entry = `/gardener-${role}`;
  const { files, args } = withOwnAddress(role, input);
  const root = mkdtempSync(join(folder, "pod-"));
  chmodSync(root, 0o755);
  const argv = [...(command.length > 0 ? command : [entry]), ...args];
  const [program, ...words] = prepareRoot(root, { pod, files, binary: join(programs, entry), entry, argv });
  const inCluster = { KUBERNETES_SERVICE_HOST: `${clusters.runtime.services}.0.1`, KUBERNETES_SERVICE_PORT: "443" };
  const child = spawn(program, words, {
    env: { ...inCluster, ...env, PATH: process.env.PATH },
    stdio: ["ignore", "pipe", "pipe"],
  });

  const container = { ready: false, log: "" };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => (container.log += text));
  const ended = new Promise((resolve) => child.on("close", resolve)).then((code) => {
    rmSync(root, { recursive: true, force: true });
    container.exitCode = code ?? 137;
    changed();
  });
  container.stop = async ({ graceful }) => {
    child.kill(graceful ? "SIGTERM" : "SIGKILL");
    const deadline = setTimeout(() => child.kill("SIGKILL"), pod.spec.terminationGracePeriodSeconds * 1000);
    await ended;
    clearTimeout(deadline);
  };
  void followProbes(container, input);
  return container;
}
