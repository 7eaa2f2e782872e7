import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openGateway } from "../../../src/backup-agent/gateway.ts";
import { createCa, issue } from "../../bed/certificates.ts";
import { eventually } from "../../bed/eventually.ts";
import { freePort, newFolder, startProcess, tools } from "./processes.ts";

export const base64 = (text) => Buffer.from(text).toString("base64");

/** Writes `ca.crt`, `tls.crt` and `tls.key` for a client or a server on loopback, and returns the folder. */
export async function writeCertificates(ca, folder = newFolder()) {
  const { crt, key } = await issue(ca, { name: "test", hosts: ["127.0.0.1", "localhost"] });
  Object.entries({ "ca.crt": ca.crt, "tls.crt": crt, "tls.key": key }).forEach(([name, text]) =>
    writeFileSync(join(folder, name), text),
  );
  return folder;
}

/**
 * Real etcd members on loopback, which demand client certificates. `endpoint`, `call` and `put` use the first member.
 * `dataDir` starts one member on existing data. The same `token` and `peerUrl` give the same cluster id.
 */
export async function startEtcd({ size = 1, flags = [], dataDir, token = randomUUID(), peerUrl } = {}) {
  const ca = await createCa("etcd");
  const serverFolder = await writeCertificates(ca);
  const tlsFolder = await writeCertificates(ca);
  const members = [];
  for (let index = 0; index < size; index++) {
    members.push({
      name: `member-${index}`,
      url: `https://127.0.0.1:${await freePort()}`,
      peerUrl: peerUrl ?? `http://127.0.0.1:${await freePort()}`,
      dataDir: dataDir ?? join(newFolder(), "data"),
    });
  }
  for (const member of members) {
    let gateway;
    member.call = async (path, body = {}) =>
      (gateway ??= await openGateway({ url: member.url, tlsFolder })).call(path, body, 30_000);
    member.kill = () => member.process.kill();
    member.start = async () => {
      gateway = undefined;
      member.process = startProcess(join(tools, "etcd"), [
        `--name=${member.name}`,
        `--data-dir=${member.dataDir}`,
        `--listen-client-urls=${member.url}`,
        `--advertise-client-urls=${member.url}`,
        `--listen-peer-urls=${member.peerUrl}`,
        `--initial-advertise-peer-urls=${member.peerUrl}`,
        `--initial-cluster=${members.map(({ name, peerUrl }) => `${name}=${peerUrl}`).join(",")}`,
        `--initial-cluster-token=${token}`,
        "--client-cert-auth",
        `--trusted-ca-file=${serverFolder}/ca.crt`,
        `--cert-file=${serverFolder}/tls.crt`,
        `--key-file=${serverFolder}/tls.key`,
        ...flags,
      ]);
      await eventually(() => member.call("kv/range", { key: base64("/") })).catch((cause) => {
        throw new Error(`etcd does not start:\n${member.process.log}`, { cause });
      });
    };
  }
  await Promise.all(members.map((member) => member.start()));

  const [{ url, call }] = members;
  return {
    members,
    serverFolder,
    endpoint: { url, tlsFolder },
    call,
    /** Gives the revision. */
    put: async (key, value, more = {}) =>
      Number((await call("kv/put", { key: base64(key), value: base64(value), ...more })).header.revision),
    revision: async () => Number((await call("kv/range", { key: base64("/") })).header.revision),
    /** Every key as etcd reports it, now or at a revision. */
    dump: async (revision) => (await call("kv/range", { key: "AA==", range_end: "AA==", revision })).kvs ?? [],
    stop: () => Promise.all(members.map((member) => member.kill())),
  };
}
