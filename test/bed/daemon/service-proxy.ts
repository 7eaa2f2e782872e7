import { connect, createServer } from "node:net";
import { apiPort, clusters, gardenHost } from "../layout.ts";

const matches = (selector, labels = {}) => Object.entries(selector).every(([key, value]) => labels[key] === value);
const virtualGardenLabels = { app: "virtual-garden", component: "kube-apiserver" };

/** A stand-in for the runtime cluster's kube-proxy and DNS: each cluster IP forwards to the ready pods of its Service. */
export class ServiceProxy {
  #services = new Map();
  #listeners = new Map();
  #turn = 0;

  constructor(client, kubelet) {
    this.kubelet = kubelet;
    void client.follow("/api/v1/services", (uid, service) => {
      if (service) this.#services.set(uid, service);
      else this.#services.delete(uid);
      this.#listen();
    });
  }

  #listen() {
    const wanted = new Map();
    for (const service of this.#services.values()) {
      if (!service.spec.clusterIP?.startsWith("10.")) continue;
      for (const port of service.spec.ports) wanted.set(`${service.spec.clusterIP}:${port.port}`, { service, port });
    }
    for (const [address, { server }] of this.#listeners) {
      if (wanted.has(address)) continue;
      server.close();
      this.#listeners.delete(address);
    }
    for (const [address, route] of wanted) {
      const listener = this.#listeners.get(address) ?? {};
      listener.route = route;
      listener.server ??= createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
        this.#forward(socket, listener.route),
      )
        .on("error", (error) => console.error(`Service address ${address}: ${error.message}`))
        .listen(route.port.port, route.service.spec.clusterIP);
      this.#listeners.set(address, listener);
    }
  }

  #backends({ service: { metadata, spec }, port: { targetPort } }) {
    if (metadata.namespace === "default" && metadata.name === "kubernetes")
      return [{ host: clusters.runtime.address, port: apiPort }];
    if (matches(virtualGardenLabels, metadata.labels)) return [{ host: clusters.garden.address, port: apiPort }];
    if (!spec.selector) return [];
    return this.kubelet
      .readyPods()
      .filter(({ pod }) => pod.metadata.namespace === metadata.namespace && matches(spec.selector, pod.metadata.labels))
      .map(({ pod, address }) => {
        const named = pod.spec.containers.flatMap(({ ports = [] }) => ports).find(({ name }) => name === targetPort);
        return { host: address, port: typeof targetPort === "number" ? targetPort : named?.containerPort };
      })
      .filter(({ port }) => port);
  }

  #forward(socket, route) {
    const backends = this.#backends(route);
    if (backends.length === 0) return socket.on("error", () => {}).resetAndDestroy();
    const backend = connect({ ...backends[this.#turn++ % backends.length], allowHalfOpen: true, noDelay: true });
    socket.on("error", () => backend.destroy()).pipe(backend);
    backend.on("error", () => socket.destroy()).pipe(socket);
  }

  /** The address of `service`, `service.namespace` or one of their longer forms. */
  resolve(host) {
    if (host === gardenHost) return clusters.garden.address;
    const [name, namespace, ...rest] = host.replace(/\.svc(\.cluster\.local)?$/, "").split(".");
    const named = ({ metadata }) => metadata.name === name && metadata.namespace === (namespace ?? metadata.namespace);
    const address = rest.length === 0 && [...this.#services.values()].find(named)?.spec.clusterIP;
    return address && address.startsWith("10.") ? address : undefined;
  }
}
