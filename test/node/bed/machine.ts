import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { resolverFiles } from "../../bed/daemon/network.ts";
import { clusters, gardenerEtcd, gardenHost } from "../../bed/layout.ts";
import { nodeAddress } from "./layout.ts";

const run = (program, ...args) => execFileSync(program, args);

/** Makes the namespaces look like a machine of their own, with no route out. */
export function setUpMachine(folder) {
  if (process.ppid !== 1 || Object.keys(networkInterfaces()).length > 0) {
    throw new Error("the daemon needs namespaces of its own");
  }
  run("mount", "-t", "proc", "proc", "/proc");
  run("mount", "-t", "tmpfs", "tmpfs", "/run");
  run("mount", "-t", "sysfs", "sysfs", "/sys");
  // The kubelet needs a cgroup file system, even if it is read-only.
  run("mount", "-t", "cgroup2", "-o", "ro", "cgroup2", "/sys/fs/cgroup");
  for (const name of ["lib", "log"]) {
    mkdirSync(join(folder, name));
    run("mount", "--bind", join(folder, name), `/var/${name}`);
  }
  const files = {
    ...resolverFiles,
    // The garden's API server calls webhooks as `service.namespace`, as it could from a pod.
    "resolv.conf": `nameserver ${nodeAddress}\nsearch svc.cluster.local\n`,
    hosts: `${resolverFiles.hosts}${clusters.garden.address} ${gardenHost}\n`,
  };
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(folder, name), content);
    run("mount", "--bind", join(folder, name), `/etc/${name}`);
  }
  run("mount", "--make-rshared", "/");
  run("hostname", "node");

  run("ip", "link", "set", "lo", "up");
  // Without a MAC address of its own, a bridge takes that of a pod's link, and loses the address when the pod goes.
  run("ip", "link", "add", "cni0", "address", "02:00:00:00:00:01", "type", "bridge");
  run("ip", "address", "add", `${nodeAddress}/16`, "dev", "cni0");
  run("ip", "link", "set", "cni0", "up");
  run("ip", "route", "add", `${clusters.runtime.services}.0.0/16`, "dev", "cni0");
  for (const { address } of [...Object.values(clusters), gardenerEtcd]) {
    run("ip", "address", "add", `${address}/32`, "dev", "lo");
  }
}
