import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect } from "chai";
import { eventually, hosted, passes, reset, runtime, temporaryFolder } from "../../bed/index.ts";
import { HELLO_HOST, NS, SET_LABEL, clusterSet, hostname } from "../../unit/cluster-proxy/sample.ts";
import { containerOf, installClusterSets, reconcile, secretData } from "./hub.ts";

const programs = process.env.NETWORK_PROXY_BIN_DIR;
/** A stand-in for the DNS of both clusters, and for the ExternalName Service. */
const HOSTS = `127.0.0.1 localhost ${hostname.hostname} proxy-entrypoint.${NS} ${HELLO_HOST}\n`;
const running = [];

/** Runs a program in a root folder that holds only itself, the hosts file and these folders of files. */
function start(program, [command, ...args], folders) {
  const root = temporaryFolder();
  for (const [folder, files] of Object.entries({ "/etc": { hosts: HOSTS }, ...folders })) {
    mkdirSync(join(root, folder), { recursive: true });
    for (const [name, text] of Object.entries(files)) writeFileSync(join(root, folder, name), text);
  }
  copyFileSync(join(programs, program), join(root, command));
  const child = spawn("unshare", [`--root=${root}`, command, ...args], { env: { PATH: process.env.PATH } });
  const run = { child, log: "", done: once(child, "close") };
  child.stderr.on("data", (chunk) => (run.log += chunk));
  running.push(run);
  return run;
}

async function isFree(port) {
  const probe = createServer();
  await once(probe.listen(port), "listening");
  await once(probe.close(), "close");
  return true;
}

async function startPod(program, cluster, name) {
  const deployment = await cluster.get("Deployment", `${NS}/${name}`);
  const { command, args, volumeMounts } = containerOf(deployment);
  const folders = {};
  for (const { name, mountPath } of volumeMounts) {
    const { secret } = deployment.spec.template.spec.volumes.find((volume) => volume.name === name);
    folders[mountPath] = await secretData(secret.secretName, cluster);
  }
  return start(program, [...command, ...args], folders);
}

describe("the real proxy server and agent", () => {
  const service = createServer((_request, response) => response.end("hello from the managed cluster"));
  after(async () => {
    service.close();
    for (const { child } of running) child.kill("SIGKILL");
    await Promise.all(running.map(({ done }) => done));
  });

  const title = "carry a request from the hub to a resolver's Service";
  if (!programs) return it.skip(`${title} (needs apiserver-network-proxy in NETWORK_PROXY_BIN_DIR)`);

  it(title, async () => {
    await reset();
    await installClusterSets();
    await runtime.create(clusterSet("prod"));
    const { exports } = await reconcile({
      server: { replicas: 1 },
      entrypoint: hostname,
      tls: { cipherSuites: ["TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"] },
      serviceResolvers: [{ name: "hello", clusterSet: "prod", namespace: "default", service: "hello" }],
      agent: { clusterName: "cluster1", clusterLabels: { [SET_LABEL]: "prod" }, replicas: 1 },
    });
    // The bed listens on the Service's ports, and the server binds them on every address.
    await runtime.delete("Service", `${NS}/proxy-entrypoint`);
    for (const port of [8090, 8091]) await eventually(() => isFree(port));
    await once(service.listen(0, "127.0.0.1"), "listening");
    const server = await startPod("server", runtime, "cluster-proxy");
    const agent = await startPod("agent", hosted, "cluster-proxy-proxy-agent");

    const [proxyHost, proxyPort] = exports.proxyEndpoint.split(":");
    const files = { ...(await secretData(exports.clientSecretRef.name)), "ca.crt": exports.caCertificate };
    const request = async (host) => {
      const args = [
        ["--ca-cert=/pki/ca.crt", "--client-cert=/pki/tls.crt", "--client-key=/pki/tls.key"],
        [`--proxy-host=${proxyHost}`, `--proxy-port=${proxyPort}`],
        [`--request-host=${host}`, `--request-port=${service.address().port}`],
      ];
      const client = start("test-client", ["/client", ...args.flat()], { "/pki": files });
      await client.done;
      return client.log;
    };
    await eventually(
      passes(async () => {
        const log = await request(exports.serviceResolvers[0].hostName);
        expect(log, server.log + agent.log).to.include("hello from the managed cluster");
      }),
    );
    expect(await request("localhost")).to.include("No agent available");
  });
});
