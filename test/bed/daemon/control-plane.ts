import { generateKeyPairSync, randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCa, issue } from "../certificates.ts";
import { Client } from "../client.ts";
import { kubeconfigText } from "../kubeconfig.ts";
import { apiPort, clusters, gardenHost, storageUrl } from "../layout.ts";
import { Program } from "./program.ts";

const basicControllers = [
  "serviceaccount",
  "serviceaccount-token",
  "namespace",
  "garbagecollector",
  "clusterrole-aggregation",
  "root-ca-cert-publisher",
  "endpoint",
  "endpointslice",
];
const workloadControllers = ["deployment", "replicaset", "daemonset"];
const nodeControllers = [
  "job",
  "cronjob",
  "statefulset",
  "disruption",
  "resourcequota",
  "nodelifecycle",
  "podgc",
  "persistentvolume-binder",
  "pvc-protection",
  "pv-protection",
];

const serviceNames = (name, namespace) =>
  ["", `.${namespace}`, `.${namespace}.svc`, `.${namespace}.svc.cluster.local`].map((suffix) => name + suffix);
const furtherHosts = {
  runtime: [],
  garden: [gardenHost, ...serviceNames("virtual-garden-kube-apiserver", "garden"), "kube-apiserver"],
};

const auditPolicy = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  omitStages: ["RequestReceived"],
  rules: [
    { level: "Metadata", users: ["groundwork", "marker"] },
    { level: "Metadata", userGroups: ["audited"] },
  ],
};

/** One cluster's API server and controllers. The workload controllers have their own process, so that they can pause. */
export class ControlPlane {
  #flags = [];
  #without = [];
  #controllersAreNew = false;

  /** `hasNode` says that a real kubelet and kube-proxy will join. */
  constructor(name, { folder, binaries }, { hasNode = false } = {}) {
    Object.assign(this, { name, hasNode, ...clusters[name], folder: join(folder, name) });
    this.server = `https://${this.address}:${apiPort}`;
    this.apiServer = new Program(binaries["kube-apiserver"], this.#path("apiserver.log"));
    this.controllers = new Program(binaries["kube-controller-manager"], this.#path("controllers.log"));
    this.workloads = new Program(binaries["kube-controller-manager"], this.#path("workloads.log"));
  }

  #path(name) {
    return join(this.folder, name);
  }

  /** Makes the credentials, so that the cluster has its `description` before it starts. */
  async prepare() {
    const [ca, clientCa, proxyCa] = await Promise.all(
      ["ca", "client-ca", "proxy-ca"].map((role) => createCa(`${this.name}-${role}`)),
    );
    const hosts = [
      this.address,
      `${this.services}.0.1`,
      "127.0.0.1",
      "localhost",
      ...serviceNames("kubernetes", "default"),
    ];
    this.serving = await issue(ca, { name: "kube-apiserver", hosts: [...hosts, ...furtherHosts[this.name]] });
    const proxy = await issue(proxyCa, { name: "front-proxy" });
    const kubeletClient = await issue(clientCa, { name: "kube-apiserver", groups: ["system:masters"] });
    const tokens = { admin: randomUUID(), groundwork: randomUUID(), marker: randomUUID() };
    const access = { server: this.server, ca: ca.crt, token: tokens.admin };
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const files = {
      "ca.crt": ca.crt,
      "client-ca.crt": clientCa.crt,
      "proxy-ca.crt": proxyCa.crt,
      "serving.crt": this.serving.crt,
      "serving.key": this.serving.key,
      "proxy.crt": proxy.crt,
      "proxy.key": proxy.key,
      "kubelet-client.crt": kubeletClient.crt,
      "kubelet-client.key": kubeletClient.key,
      "accounts.key": privateKey.export({ type: "sec1", format: "pem" }),
      "tokens.csv": Object.entries(tokens)
        .map(([user, token]) => `${token},${user},${user},system:masters\n`)
        .join(""),
      "audit-policy.json": JSON.stringify(auditPolicy),
      "admin.kubeconfig": kubeconfigText(access),
      "groundwork.kubeconfig": kubeconfigText({ ...access, token: tokens.groundwork }),
    };
    mkdirSync(this.folder);
    for (const [name, content] of Object.entries(files)) writeFileSync(this.#path(name), content);
    this.client = new Client(access);
    this.description = { server: this.server, ca, clientCa, tokens, auditLog: this.#path("audit.log") };
  }

  async start() {
    if (!this.description) await this.prepare();
    await this.restartApiServer([]);
    this.#startControllers(this.controllers, basicControllers);
    this.#startWorkloads();
    await this.controllers.until(async () => {
      const { client } = this;
      const [namespaces, accounts, roots, admin] = await Promise.all([
        client.list("Namespace"),
        client.list("ServiceAccount", { fieldSelector: "metadata.name=default" }),
        client.list("ConfigMap", { fieldSelector: "metadata.name=kube-root-ca.crt" }),
        client.get("ClusterRole", "admin"),
      ]);
      const aggregated = ["rolebindings", "secrets", "pods/log"].every((name) =>
        admin.rules?.some(({ resources }) => resources.includes(name)),
      );
      return aggregated && [namespaces, accounts, roots].every(({ length }) => length === 4);
    });
  }

  async restartApiServer(flags) {
    await this.apiServer.stop();
    this.#flags = flags;
    this.apiServer.start([
      `--bind-address=${this.address}`,
      `--advertise-address=${this.address}`,
      `--secure-port=${apiPort}`,
      `--etcd-servers=${storageUrl}`,
      `--etcd-prefix=/clusters/${this.name}`,
      "--etcd-count-metric-poll-period=0",
      `--service-cluster-ip-range=${this.services}.0.0/16`,
      `--tls-cert-file=${this.#path("serving.crt")}`,
      `--tls-private-key-file=${this.#path("serving.key")}`,
      `--client-ca-file=${this.#path("client-ca.crt")}`,
      `--token-auth-file=${this.#path("tokens.csv")}`,
      ...(flags.some((flag) => flag.startsWith("--authorization-")) ? [] : ["--authorization-mode=RBAC"]),
      `--service-account-issuer=https://${this.name}.test`,
      `--service-account-key-file=${this.#path("accounts.key")}`,
      `--service-account-signing-key-file=${this.#path("accounts.key")}`,
      `--requestheader-client-ca-file=${this.#path("proxy-ca.crt")}`,
      "--requestheader-allowed-names=front-proxy",
      "--requestheader-username-headers=X-Remote-User",
      "--requestheader-group-headers=X-Remote-Group",
      "--requestheader-extra-headers-prefix=X-Remote-Extra-",
      `--proxy-client-cert-file=${this.#path("proxy.crt")}`,
      `--proxy-client-key-file=${this.#path("proxy.key")}`,
      `--enable-aggregator-routing=${this.name === "garden"}`,
      `--endpoint-reconciler-type=${this.hasNode ? "lease" : "none"}`,
      `--kubelet-client-certificate=${this.#path("kubelet-client.crt")}`,
      `--kubelet-client-key=${this.#path("kubelet-client.key")}`,
      "--kubelet-preferred-address-types=InternalIP",
      "--allow-privileged",
      "--enable-priority-and-fairness=false",
      "--profiling=false",
      `--audit-policy-file=${this.#path("audit-policy.json")}`,
      `--audit-log-path=${this.#path("audit.log")}`,
      "--audit-log-maxsize=10000",
      ...flags,
    ]);
    await this.apiServer.until(() => this.client.request("GET", "/readyz"));
    // Controllers that lost their server back off for up to half a minute; new ones start in a second.
    if (this.controllers.running) {
      await Promise.all([this.withoutControllers(this.#without), this.workloads.stop()]);
      this.#startWorkloads();
    }
  }

  #startWorkloads() {
    this.#startControllers(this.workloads, [...workloadControllers, ...(this.hasNode ? nodeControllers : [])]);
  }

  #startControllers(program, names) {
    program.start([
      `--kubeconfig=${this.#path("admin.kubeconfig")}`,
      `--controllers=${names}`,
      `--service-account-private-key-file=${this.#path("accounts.key")}`,
      `--root-ca-file=${this.#path("ca.crt")}`,
      "--leader-elect=false",
      "--secure-port=0",
      `--flex-volume-plugin-dir=${this.#path("flex")}`,
      "--kube-api-qps=500",
      "--kube-api-burst=1000",
    ]);
  }

  async withoutControllers(names) {
    await this.controllers.stop();
    this.#without = names;
    this.#controllersAreNew = true;
    this.#startControllers(
      this.controllers,
      basicControllers.filter((name) => !names.includes(name)),
    );
  }

  pauseWorkloads(paused) {
    this.workloads.signal(paused ? "SIGSTOP" : "SIGCONT");
  }

  /** Undoes what a test has changed about the programs. */
  async reset() {
    if (this.#flags.length > 0 || !this.apiServer.running) await this.restartApiServer([]);
    if (this.#without.length > 0 || !this.controllers.running) await this.withoutControllers([]);
    this.pauseWorkloads(false);
    if (this.#controllersAreNew) await this.#untilTokensAreFilled();
  }

  /**
   * Waits until the token controller works. Groundwork waits only ten seconds for a token, which a starting controller
   * may miss.
   */
  async #untilTokensAreFilled() {
    await this.controllers.until(async () => {
      const annotations = { "kubernetes.io/service-account.name": "default" };
      const metadata = { namespace: "default", name: "bed-probe", annotations };
      const type = "kubernetes.io/service-account-token";
      return Boolean((await this.client.apply({ apiVersion: "v1", kind: "Secret", type, metadata })).data?.token);
    });
    this.#controllersAreNew = false;
  }
}
