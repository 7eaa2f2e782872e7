// Data for the tests of `verify` and `prepare`, and ways to look at what they restore.
import { execFile } from "node:child_process";
import { createCipheriv, randomBytes, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { freePort, newFolder, startEtcd, succeed, tools } from "../bed/index.ts";

export const LATEST = { kind: "latest" };
/** Of the versions that the tests use, only those with etcdutl can raise a revision. */
export const BUMP = existsSync(join(tools, "etcdutl")) ? 1_000_000 : undefined;

export const object = (name, padding = 0) => JSON.stringify({ metadata: { name }, data: "x".repeat(padding) });
export const newEncryptionKey = (name, provider = "aescbc") => ({
  provider,
  name,
  secret: randomBytes(32).toString("base64"),
});

/** As the provider aescbc stores a value. providers.test.ts has the real kube-apiserver do that. */
export function encrypted(text, { name, secret }) {
  const iv = randomBytes(16);
  const cipher = createCipheriv("aes-256-cbc", Buffer.from(secret, "base64"), iv);
  return Buffer.concat([Buffer.from(`k8s:enc:aescbc:v1:${name}:`), iv, cipher.update(text), cipher.final()]);
}

/** The agent's options for these encryption keys. `age` is from `newKey`. */
export const withKeys = (keys, age = {}) => ({ secrets: { ...age, encryptionKeys: JSON.stringify(keys) } });

/** Takes a snapshot as Groundwork 0.2.0 did. */
export async function saveSnapshot({ endpoint: { url, tlsFolder } }, path) {
  const tls = [`--cacert=${tlsFolder}/ca.crt`, `--cert=${tlsFolder}/tls.crt`, `--key=${tlsFolder}/tls.key`];
  const flags = [`--endpoints=${url}`, "--dial-timeout=60s", ...tls];
  await promisify(execFile)(join(tools, "etcdctl"), [...flags, "snapshot", "save", path]);
}

export async function prepareRequest(more = {}) {
  const member = { name: "member-0", peerUrl: `http://127.0.0.1:${await freePort()}`, token: randomUUID(), bump: BUMP };
  return { target: LATEST, into: join(newFolder(), "pending", "data"), member, ...more };
}

export const startOn = ({ into, member }) => startEtcd({ dataDir: into, peerUrl: member.peerUrl });

/** Runs `prepare`, and starts an etcd on the folder that it leaves. */
export async function restore(store, more, options) {
  const request = await prepareRequest(more);
  const result = await succeed("prepare", store, request, options);
  return { result, etcd: await startOn(request) };
}

/** Every key with its value, lease, version and revisions. In pages, since etcd 3.4 gives at most 4 MB at once. */
export async function contentsOf(etcd, revision) {
  const all = [];
  for (let key = "AA==", more = true; more;) {
    const page = await etcd.call("kv/range", { key, range_end: "AA==", revision, limit: 100 });
    all.push(...(page.kvs ?? []));
    more = page.more;
    key = more && btoa(`${atob(all.at(-1).key)}\0`);
  }
  return all;
}

export const clusterIdOf = async (etcd) => (await etcd.call("maintenance/status")).header.cluster_id;
