import { once } from "node:events";
import { createServer } from "node:https";
import { PodWorker } from "./pod-worker.ts";

/** A stand-in for a cluster's scheduler and its one kubelet. `programFor(pod)` says what runs in a pod, if anything. */
export class Kubelet {
  #workers = new Map();
  #addresses = 0;
  rules = [];
  nodeName = "bed";
  nodeLabels = { "kubernetes.io/hostname": "bed", "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64" };

  constructor(controlPlane, programFor) {
    Object.assign(this, { controlPlane, client: controlPlane.client, programFor });
  }

  async start() {
    const { address, serving } = this.controlPlane;
    const server = createServer({ cert: serving.crt, key: serving.key }, (request, response) =>
      this.#serveLog(request, response),
    );
    await once(server.listen(10250, address), "listening");
    await this.client.create({
      apiVersion: "v1",
      kind: "Node",
      metadata: { name: this.nodeName, labels: this.nodeLabels },
    });
    await this.client.status("Node", this.nodeName, {
      addresses: [{ type: "InternalIP", address }],
      daemonEndpoints: { kubeletEndpoint: { Port: 10250 } },
      conditions: [{ type: "Ready", status: "True", reason: "KubeletReady" }],
    });
    await this.client.patch("Node", this.nodeName, { spec: { taints: null } });
    void this.client.follow("/api/v1/pods", (uid, pod) => this.#changed(uid, pod));
  }

  #changed(uid, pod) {
    if (this.#workers.has(uid)) return this.#workers.get(uid).update(pod);
    if (!pod) return;
    const number = this.#addresses++ % 62_500;
    const address = `${this.controlPlane.pods}.${Math.floor(number / 250)}.${(number % 250) + 1}`;
    const worker = new PodWorker(this, pod, address);
    this.#workers.set(uid, worker);
    worker.done = worker.run().finally(() => this.#workers.delete(uid));
  }

  #serveLog(request, response) {
    const { pathname, searchParams } = new URL(request.url, "https://kubelet");
    const [, , namespace, name, container] = pathname.split("/");
    const worker = this.workers.find(({ pod }) => pod.metadata.namespace === namespace && pod.metadata.name === name);
    const previous = searchParams.get("previous") === "true";
    const log = worker?.log(previous);
    if (log === undefined) {
      const problem = previous
        ? `previous terminated container "${container}" in pod "${name}" not found`
        : `container "${container}" in pod "${name}" is waiting to start`;
      return response.writeHead(400).end(problem);
    }
    const lines = log.split(/(?<=\n)/).slice(-Number(searchParams.get("tailLines") ?? Infinity));
    response.end(Buffer.from(lines.join("")).subarray(0, Number(searchParams.get("limitBytes") ?? Infinity)));
  }

  get workers() {
    return [...this.#workers.values()];
  }

  readyPods() {
    return this.workers.filter((worker) => worker.serving);
  }

  setRules(rules) {
    this.rules = rules;
    for (const worker of this.workers) worker.wake();
  }
}
