// Real TCP connections between the network namespaces of the node's pods, and a host outside the cluster.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { promisify } from "node:util";

const run = promisify(execFile);
const ip = (line) => run("ip", line.split(" "));
const OUTSIDE = { name: "outside", ip: "198.51.100.2", gateway: "198.51.100.1" };

/** Gives the node a neighbour with an address of no cluster network. */
export async function addOutsideHost() {
  const { name, gateway } = OUTSIDE;
  // The network namespace, and the link to it, last as long as this process.
  const holder = spawn("unshare", ["--net", "sh", "-c", "echo; exec cat"]);
  await once(holder.stdout, "data");
  const namespace = `/proc/${holder.pid}/ns/net`;
  const inside = (line) => run("nsenter", [`--net=${namespace}`, "ip", ...line.split(" ")]);
  await ip(`link add ${name} type veth peer name eth0 netns ${holder.pid}`);
  await ip(`address add ${gateway}/30 dev ${name}`);
  await ip(`link set ${name} up`);
  await inside(`address add ${OUTSIDE.ip}/30 dev eth0`);
  await inside("link set eth0 up");
  await inside(`route add default via ${gateway}`);
  return { ip: OUTSIDE.ip, namespace, remove: () => holder.kill() };
}

/** Maps the address of each pod to the file of its network namespace. */
export async function networkNamespaces() {
  const entries = readdirSync("/run/netns").map(async (name) => {
    const path = `/run/netns/${name}`;
    // A pod may end meanwhile.
    const { stdout = "" } = await run("nsenter", [`--net=${path}`, "ip", "-4", "-o", "address", "show", "eth0"]).catch(
      (error) => error,
    );
    return [/inet ([\d.]+)/.exec(stdout)?.[1], path];
  });
  return new Map(await Promise.all(entries));
}

/** Accepts connections on a port of that network namespace. Gives the function that stops. */
export async function listenIn(namespace, port) {
  const script = `require("net").createServer((socket) => socket.on("error", () => {}).end()).listen(${port}, () => console.log())`;
  const server = spawn("nsenter", [`--net=${namespace}`, process.execPath, "-e", script]);
  await once(server.stdout, "data");
  return () => server.kill();
}

/** Whether a connection from that network namespace is accepted. Without one, it starts at the node. */
export async function connects(namespace, address, port) {
  const command = ["timeout", "10", "bash", "-c", `exec 3<>/dev/tcp/${address}/${port}`];
  try {
    await run("nsenter", [...(namespace ? [`--net=${namespace}`] : []), ...command]);
    return true;
  } catch (error) {
    if (error.code === 124 || /refused/.test(error.stderr)) return false;
    throw error;
  }
}
