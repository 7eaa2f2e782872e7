import { expect } from "chai";
import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "../../bed/client.ts";
import {
  eventually,
  fail,
  folderStore,
  freePort,
  newFolder,
  startEtcd,
  startProcess,
  stopAll,
  succeed,
  tools,
} from "../bed/index.ts";
import { contentsOf, LATEST, newEncryptionKey, saveSnapshot, withKeys } from "./garden.ts";

const RESOURCES = { aescbc: "secrets", aesgcm: "serviceaccounts", secretbox: "podtemplates" };
const template = { spec: { containers: [{ name: "one", image: "one" }] } };

async function startApiServer({ endpoint: { url, tlsFolder } }, keys) {
  const folder = newFolder();
  const resources = keys.map(({ provider, ...key }) => ({
    resources: [RESOURCES[provider]],
    providers: [{ [provider]: { keys: [key] } }],
  }));
  const configuration = { apiVersion: "apiserver.config.k8s.io/v1", kind: "EncryptionConfiguration", resources };
  writeFileSync(join(folder, "encryption.json"), JSON.stringify(configuration));
  writeFileSync(join(folder, "tokens.csv"), "token,admin,admin,system:masters\n");
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  writeFileSync(join(folder, "accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));
  const port = await freePort();
  const server = startProcess(join(tools, "kube-apiserver"), [
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    `--secure-port=${port}`,
    `--etcd-servers=${url}`,
    `--etcd-cafile=${tlsFolder}/ca.crt`,
    `--etcd-certfile=${tlsFolder}/tls.crt`,
    `--etcd-keyfile=${tlsFolder}/tls.key`,
    `--cert-dir=${folder}`,
    `--token-auth-file=${folder}/tokens.csv`,
    "--service-account-issuer=https://garden.test",
    `--service-account-key-file=${folder}/accounts.key`,
    `--service-account-signing-key-file=${folder}/accounts.key`,
    `--encryption-provider-config=${folder}/encryption.json`,
    "--authorization-mode=RBAC",
    "--watch-cache=false",
  ]);
  const client = new Client({ server: `https://127.0.0.1:${port}`, token: "token", insecure: true });
  const ready = eventually(() => client.request("GET", "/readyz"), { timeout: 240_000 });
  await Promise.race([ready, server.exited.then(() => Promise.reject(new Error(server.log)))]);
  return { client, kill: server.kill };
}

describe("verify, with what the real kube-apiserver has stored", () => {
  const keys = Object.keys(RESOURCES).map((provider) => newEncryptionKey("key1", provider));
  const store = folderStore();
  let stored;

  before(async () => {
    const etcd = await startEtcd();
    const { client, kill } = await startApiServer(etcd, keys);
    for (const resource of Object.values(RESOURCES)) {
      const body = { metadata: { name: "one" }, ...(resource === "podtemplates" && { template }) };
      await eventually(() => client.request("POST", `/api/v1/namespaces/default/${resource}`, body));
    }
    await kill();
    await saveSnapshot(etcd, join(store.folder, "latest.db"));
    stored = (await contentsOf(etcd)).filter(({ key }) => atob(key).startsWith("/registry/"));
    await etcd.stop();
  });
  after(stopAll);

  it("reads every object, and decrypts those of each provider", async () => {
    const providers = stored.flatMap(({ value }) => /^k8s:enc:(\w+)/.exec(atob(value))?.[1] ?? []);
    expect(providers).to.have.members(Object.keys(RESOURCES));
    expect(stored.length).to.be.above(100);
    const { counts, warnings } = await succeed("verify", store, { target: LATEST }, withKeys(keys));
    expect(counts).to.include({ objects: stored.length, encrypted: 3 });
    expect(warnings).to.be.empty;
  });

  it("names the wrong key of each provider", async () => {
    const wrong = keys.map(({ name, provider }) => newEncryptionKey(name, provider));
    const { code, message } = await fail("verify", store, { target: LATEST }, withKeys(wrong));
    for (const [provider, resource] of Object.entries(RESOURCES)) {
      expect(message).to.include(
        `${provider}:key1 of the kube-apiserver is wrong for 1 object ("/registry/${resource}/`,
      );
    }
    expect(code).to.equal("keys");
  });
});
