import { execFileSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";

export const resolverFiles = {
  "resolv.conf": "nameserver 127.0.0.1\n",
  "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
  hosts: "127.0.0.1 localhost\n::1 localhost\n",
};

/** Makes Service and pod addresses local, and the bed's own name server the only one. */
export function setUpNetwork(folder) {
  if (Object.keys(networkInterfaces()).length > 0) throw new Error("the daemon needs a network namespace of its own");
  execFileSync("ip", ["link", "set", "lo", "up"]);
  execFileSync("ip", ["route", "add", "local", "10.0.0.0/8", "dev", "lo"]);
  for (const [name, content] of Object.entries(resolverFiles)) {
    writeFileSync(join(folder, name), content);
    if (existsSync(`/etc/${name}`)) execFileSync("mount", ["--bind", join(folder, name), `/etc/${name}`]);
  }
}

/** Answers address queries from `resolve(name)`. Go caches a hosts file for seconds, but never a DNS answer. */
export async function serveNames(resolve) {
  const socket = createSocket("udp4");
  socket.on("message", (query, peer) => {
    const labels = [];
    let at = 12;
    for (; query[at]; at += query[at] + 1) labels.push(query.toString("latin1", at + 1, at + 1 + query[at]));
    const address = resolve(labels.join(".").toLowerCase());
    const answers = address && query.readUInt16BE(at + 1) === 1;
    const header = [query[0], query[1], 0x85, address ? 0x80 : 0x83, 0, 1, 0, answers ? 1 : 0, 0, 0, 0, 0];
    const record = answers ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, ...address.split(".").map(Number)] : [];
    socket.send(Buffer.from([...header, ...query.subarray(12, at + 5), ...record]), peer.port, peer.address);
  });
  await once(socket.bind(53, "127.0.0.1"), "listening");
}
