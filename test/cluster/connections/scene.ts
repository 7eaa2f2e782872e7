import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { issue } from "../../bed/certificates.ts";
import { gardenerDescriptor, gardenerImports } from "../../bed/gardener/index.ts";
import { groundwork, runtime, targetFor, temporaryFolder } from "../../bed/index.ts";
import { kubectl } from "./kubectl.ts";
import { frontServer, listen, proxyServer, socksServer } from "./servers.ts";

export const base64 = (text) => Buffer.from(text).toString("base64");
export const trusting = (...pems) => ({
  "certificate-authority-data": pems.length ? base64(pems.join("")) : undefined,
});
export const presenting = ({ crt, key }) => ({
  "client-certificate-data": base64(crt),
  "client-key-data": base64(key),
});
export const administrator = (more) =>
  issue(runtime.clientCa, { name: "someone", groups: ["system:masters"], ...more });
export const EXEC_V1 = "client.authentication.k8s.io/v1";

/** Local to the bed's network, but not exempt from proxies as 127.0.0.1 is. */
export const FAR = "10.99.0.5";
/** A name that only our proxies know. */
export const HIDDEN = "api.hidden.invalid";

/** A kubeconfig for the runtime cluster that a test changes, with the servers, files and variables around it. */
export class Scene {
  folder = temporaryFolder();
  cluster = { server: runtime.server, ...trusting(runtime.ca.crt) };
  user = { token: runtime.token };
  env = {};
  /** The traits of each request that reached a front. */
  seen = [];
  /** What the proxies were asked for. */
  asked = [];
  #servers = [];
  #target = { host: new URL(runtime.server).hostname, port: new URL(runtime.server).port };

  set(cluster) {
    Object.assign(this.cluster, cluster);
  }

  file(name, text, mode) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text, { mode });
    return join(this.folder, name);
  }

  async serve(server, host) {
    this.#servers.push(await listen(server, host));
    return this.#servers.at(-1);
  }

  /** Puts a front before the cluster, at `host`. The kubeconfig calls it `name`. Gives its certificate. */
  async front({ host = "127.0.0.1", name = host, hosts = [name], issuer = runtime.ca, plain, tls, ...options } = {}) {
    const { crt, key } = await issue(issuer, { name: "front", hosts });
    const secure = plain ? undefined : { cert: crt, key, requestCert: true, rejectUnauthorized: false, ...tls };
    this.#target = await this.serve(frontServer(this.seen, { tls: secure, ...options }), host);
    const authority = `${name.includes(":") ? `[${name}]` : name}:${this.#target.port}`;
    this.cluster.server = `${plain ? "http" : "https"}://${authority}${options.prefix ?? ""}`;
    return crt;
  }

  /** Starts a proxy to the latest front, and gives its `host:port`. With `issuer`, it speaks TLS. */
  async proxy({ socks, issuer, host = "127.0.0.1", hosts = [host], ...options } = {}) {
    const pair = issuer && (await issue(issuer, { name: "proxy", hosts }));
    const tls = pair && { cert: pair.crt, key: pair.key };
    const server = (socks ? socksServer : proxyServer)(this.asked, this.#target, { tls, ...options });
    return `${host.includes(":") ? `[${host}]` : host}:${(await this.serve(server, host)).port}`;
  }

  /** Makes the user an exec plugin that runs `script` and then prints the next of `statuses`, or the last one again. */
  plugin(statuses = [{ token: runtime.token }], { script = "", ...exec } = {}) {
    const { apiVersion = EXEC_V1 } = exec;
    const answers = statuses.map((status) => JSON.stringify({ apiVersion, kind: "ExecCredential", status }));
    const file = this.file("answers", `${answers.join("\n")}\n`);
    const calls = join(this.folder, "calls");
    const record = `printf '%s\\n' "$KUBERNETES_EXEC_INFO" | grep . >> ${calls}`;
    this.file("bin/login", `#!/bin/sh\n${record}\n${script}\nhead -n $(wc -l < ${calls}) ${file} | tail -n 1\n`, 0o755);
    this.user = { exec: { apiVersion, command: "./bin/login", interactiveMode: "IfAvailable", ...exec } };
  }

  /** What the plugin was given in each call. */
  get calls() {
    const file = join(this.folder, "calls");
    return existsSync(file) ? readFileSync(file, "utf8").trim().split("\n").map(JSON.parse) : [];
  }

  get kubeconfig() {
    return JSON.stringify({
      "current-context": "main",
      contexts: [{ name: "main", context: { cluster: "main", user: "main" } }],
      clusters: [{ name: "main", cluster: this.cluster }],
      users: this.user ? [{ name: "main", user: this.user }] : [],
    });
  }

  /** Exits 0 only for an administrator. It needs no discovery, and is a POST. */
  kubectl(args = ["auth", "can-i", "*", "*", "--all-namespaces"]) {
    return kubectl(this.file("kubeconfig", this.kubeconfig), args, this.env);
  }

  get importsFile() {
    const imports = gardenerImports({ virtual: false }, { runtimeCluster: targetFor(this.kubeconfig) });
    return this.file("imports.json", JSON.stringify(imports));
  }

  /** `delete` on an empty cluster is the shortest run that needs an administrator's rights. */
  groundwork(args = ["delete"]) {
    return groundwork([...args, "--imports", this.importsFile], { descriptor: gardenerDescriptor(), env: this.env });
  }

  close() {
    for (const server of this.#servers) server.close();
  }
}
