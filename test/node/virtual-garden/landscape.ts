// Running Groundwork for a garden that it deploys, and reaching that garden as its users do.
import { expect } from "chai";
import { load, loadAll } from "js-yaml";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, groundwork, reset, runtime, startGroundwork, succeed, targetFor } from "../../bed/index.ts";
import { inEffect } from "../../bed/rbac.ts";
import { merged } from "../../bed/merged.ts";
import { brisk, programs } from "../bed/index.ts";
import { livePods, PATIENCE } from "../scenario.ts";
import { descriptorOf, etcdVersion, loadPrograms } from "./programs.ts";

export const API_SERVER = "virtual-garden-kube-apiserver";
export const member = (ordinal) => `virtual-garden-etcd-main-${ordinal}`;
export const claimOf = (ordinal) => `garden/main-virtual-garden-etcd-${member(ordinal)}`;

export const smallest = merged(brisk, {
  virtualGarden: { etcd: { backup: false }, kubeAPIServer: { replicas: 1, shutdownDelayDuration: "3s" } },
});

/** Takes back what the smallest imports say of backups. */
export const defaultBackup = { virtualGarden: { etcd: { backup: undefined } } };

/** A backup schedule that never fires during a test. The default would add a snapshot whenever a test crosses a full hour. */
export const QUIET_SCHEDULE = "@every 24h";

const runtimeCluster = targetFor(
  await runtime.kubeconfigFor("system:serviceaccount:groundwork:groundwork", ["audited"]),
);

/** An empty node, on which Groundwork has the example's rights and no more, and pods must be `restricted`. */
export async function emptyNode() {
  await reset();
  for (const name of ["runtime", "virtual-garden"]) {
    for (const object of loadAll(readFileSync(`examples/kubernetes/${name}-rbac.yaml`, "utf8"))) {
      await runtime.apply(object);
      if (object.roleRef) await inEffect(runtime, object);
    }
  }
  await runtime.patch("Namespace", "garden", {
    metadata: { labels: { "pod-security.kubernetes.io/enforce": "restricted" } },
  });
}

/** Each takes `(args, more, { versions, env })`, where `more` is merged into the smallest imports. */
const runnerOf =
  (run) =>
  (args, more = {}, { versions, ...options } = {}) =>
    run(args, {
      imports: merged({ runtimeCluster, ...smallest }, more),
      descriptor: descriptorOf(versions),
      ...options,
    });
export const landscape = {
  succeed: runnerOf(succeed),
  attempt: runnerOf(groundwork),
  start: runnerOf(startGroundwork),
};

/** A suite on an empty node, whose tests build on each other. */
export function describeGarden(title, tests) {
  describe(`${title}, with etcd ${etcdVersion} and ${programs} for Gardener`, function () {
    this.timeout(2 * PATIENCE);
    this.bail(true);
    before(async () => {
      await emptyNode();
      await loadPrograms();
    });
    tests();
  });
}

const decoded = (text) => text && Buffer.from(text, "base64").toString();

export function contentsOf(kubeconfig) {
  const { clusters, users } = load(kubeconfig);
  const { cluster } = clusters[0];
  const { user } = users[0];
  const [crt, key] = ["certificate", "key"].map((part) => decoded(user[`client-${part}-data`]));
  return { server: cluster.server, ca: decoded(cluster["certificate-authority-data"]), crt, key };
}

async function addressOf(service, port) {
  return `https://${(await runtime.get("Service", `garden/${service}`)).spec.clusterIP}:${port}`;
}

/** By the exported kubeconfig, through the Service. `changes` replace its fields, such as `crt`, or add a `token`. */
export async function gardenOf({ kubeconfigYaml }, changes = {}) {
  const { server, ...credentials } = contentsOf(kubeconfigYaml);
  return new Client({
    server: await addressOf(API_SERVER, 443),
    servername: new URL(server).hostname,
    ...credentials,
    ...changes,
  });
}

export const anonymous = { crt: undefined, key: undefined };

/** By the exported pair. */
export async function etcdOf(exports, changes = {}) {
  const [servername, port] = exports.etcdUrl.split(":");
  const pair = { crt: exports.etcdClientTlsPem, key: exports.etcdClientTlsKeyPem };
  return new Client({
    server: await addressOf(servername.split(".")[0], port),
    servername,
    ca: exports.etcdCaPem,
    ...pair,
    ...changes,
  });
}

export async function storedValue(exports, key) {
  const { kvs } = await (
    await etcdOf(exports)
  ).request("POST", "/v3/kv/range", { key: Buffer.from(key).toString("base64") });
  return Buffer.from(kvs[0].value, "base64").toString("latin1");
}

export async function membersOf(exports) {
  return (await etcdOf(exports)).request("POST", "/v3/cluster/member/list", {});
}

export const SECRETS = "/api/v1/namespaces/default/secrets";
export const putNote = (garden, name) =>
  garden.request("POST", SECRETS, { metadata: { name }, stringData: { note: `text of ${name}` } });

/** The names of those that `putNote` made. Listing decrypts each. */
export async function notesIn(garden) {
  return (await garden.request("GET", SECRETS)).items.map(({ metadata }) => metadata.name).sort();
}

export const listSeeds = async (garden) =>
  (await garden.request("GET", "/apis/core.gardener.cloud/v1beta1/seeds")).items;

export async function podIds(labelSelector) {
  const pods = (await livePods("garden", labelSelector)).filter(({ status }) => status.phase === "Running");
  return pods
    .map(({ metadata, status }) => `${metadata.name} ${metadata.uid} ${status.containerStatuses[0].restartCount}`)
    .sort();
}

let written = 0;

/** Writes a Secret and lists Seeds again and again during `action`, each with one retry. None may fail or be lost. */
export async function underLoad(garden, action) {
  const names = [];
  const failures = [];
  let running = true;
  const twice = (call) =>
    call()
      .catch(() => sleep(1000).then(call))
      .catch((error) => error.status === 409 || failures.push(`${new Date().toISOString()} ${error.message}`));
  const clients = [
    () => twice(putNote.bind(null, garden, names[names.push(`load-${written++}`) - 1])),
    () => twice(() => listSeeds(garden)),
  ].map(async (call) => {
    for (; running; await sleep(250)) await call();
  });
  const result = await action().finally(() => {
    running = false;
    return Promise.all(clients);
  });
  expect(failures, result?.stderr).to.deep.equal([]);
  expect(await notesIn(garden)).to.include.members(names);
  return result;
}
