import { load } from "js-yaml";
import { Client } from "../client.ts";
import { clusters } from "../layout.ts";
import { startApiServer } from "./stand-in-api-server.ts";
import { startAdmissionController, startController } from "./stand-in-controllers.ts";

const starters = {
  apiserver: startApiServer,
  "controller-manager": startController,
  scheduler: startController,
  "admission-controller": startAdmissionController,
};
export const roles = Object.keys(starters);

export function flagsOf({ command, args }) {
  const flags = [...command, ...args].map((word) => word.match(/^--([^=]+)=(.*)$/s)).filter(Boolean);
  return Object.fromEntries(flags.map(([, name, value]) => [name, value]));
}

/** The access that a mounted kubeconfig gives, or the pod's own service account when there is none. */
function accessFrom(read, path) {
  const account = "/var/run/secrets/kubernetes.io/serviceaccount";
  if (!path)
    return {
      server: `https://${clusters.runtime.services}.0.1`,
      ca: read(`${account}/ca.crt`),
      token: read(`${account}/token`),
    };
  const config = load(read(path));
  const named = (list, wanted) => list.find(({ name }) => name === wanted);
  const { context } = named(config.contexts, config["current-context"]);
  const { cluster } = named(config.clusters, context.cluster);
  const { user } = named(config.users, context.user);
  const decode = (data) => data && Buffer.from(data, "base64");
  return {
    server: cluster.server.replace(/\/$/, ""),
    servername: cluster["tls-server-name"],
    insecure: cluster["insecure-skip-tls-verify"],
    ca: cluster["certificate-authority"]
      ? read(cluster["certificate-authority"])
      : decode(cluster["certificate-authority-data"]),
    token: user.tokenFile ? read(user.tokenFile) : user.token,
    crt: decode(user["client-certificate-data"]),
    key: decode(user["client-key-data"]),
  };
}

/** Starts a stand-in that reads its pod's files with `read(path)`, and gives the function that stops it. */
export function startStandIn(role, context) {
  const connect = async (kubeconfig, use) => {
    const client = new Client(accessFrom(context.read, kubeconfig));
    await use(client).finally(() => client.close());
  };
  return starters[role]({ ...context, connect });
}

/** The container of a stand-in program, which knows only what its pod gives it. */
export function standInContainer(role, store, input) {
  const { files, pod, address, changed } = input;
  const read = (path) => {
    if (!files.has(path)) throw new Error(`open ${path}: no such file or directory`);
    return files.get(path).toString();
  };
  const minor = Number(pod.spec.containers[0].image.match(/:v?1\.(\d+)\./)?.[1]);

  const container = { ready: false, log: `Starting a stand-in for gardener-${role}\n` };
  const started = startStandIn(role, { flags: flagsOf(input), read, address, minor, store })
    .then((stop) => {
      container.ready = true;
      return stop;
    })
    .catch((error) => {
      container.log += `Error: ${error.message}\n`;
      container.exitCode = 1;
    })
    .finally(changed);
  // A start may hang on a webhook that is down, and must not hold up the pod's removal.
  container.stop = async (options) => {
    const stopped = started.then((stop) => stop?.(options));
    if (container.ready) await stopped;
  };
  return container;
}
