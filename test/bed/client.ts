import http from "node:http";
import https from "node:https";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "./eventually.ts";

const aggregatedDiscovery = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

/**
 * For agents that keep connections open. An API server closes a connection after 90 idle seconds, and a request that is
 * sent at that moment fails. So the agent closes the connection first.
 */
export const IDLE_LIMIT_MS = 30_000;

const mergePatch = { "content-type": "application/merge-patch+json" };

/**
 * A small Kubernetes client that shares no code with the product. Objects are named by a kind (`Deployment`, or
 * `Proxy.config.openshift.io` where the kind is ambiguous) and a key (`namespace/name`, or `name`).
 */
export class Client {
  #protocol;
  #agent;
  #headers;
  #resources = [];

  constructor({ server, ca, token, crt, key, servername, insecure }) {
    this.server = server;
    this.#protocol = server.startsWith("http:") ? http : https;
    this.#agent = new this.#protocol.Agent({
      keepAlive: true,
      timeout: IDLE_LIMIT_MS,
      ca,
      cert: crt,
      key,
      servername,
      rejectUnauthorized: !insecure,
    });
    this.#headers = token ? { authorization: `Bearer ${token}` } : {};
  }

  #open(method, path, body, headers) {
    return new Promise((resolve, reject) => {
      const payload = body === undefined || typeof body === "string" ? body : JSON.stringify(body);
      const content = payload && { "content-type": "application/json", "content-length": Buffer.byteLength(payload) };
      this.#protocol
        .request(this.server + path, {
          method,
          agent: this.#agent,
          headers: { ...this.#headers, ...content, ...headers },
        })
        .on("response", resolve)
        .on("error", reject)
        .end(payload);
    });
  }

  /** Sends one request and gives `{ status, headers, body }`, whatever the status. */
  async raw(method, path, body, headers) {
    const response = await this.#open(method, path, body, headers);
    const content = await text(response);
    const isJson = content && response.headers["content-type"]?.includes("json");
    return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(content) : content };
  }

  /** Sends one request and gives its body. A failure throws an error that has the `status`. */
  async request(method, path, body, headers) {
    const { status, body: answer, headers: told } = await this.raw(method, path, body, headers);
    if (status < 300) return answer;
    // A stopping API server gives this answer and closes the connection. Kubernetes' clients then try again.
    if (status === 429 && told.connection === "close") return this.request(method, path, body, headers);
    throw Object.assign(new Error(`${method} ${path}: ${status} ${answer.message ?? answer}`), { status });
  }

  async #discover() {
    const lists = await Promise.all(
      ["/api", "/apis"].map((path) => this.request("GET", path, undefined, { accept: aggregatedDiscovery })),
    );
    const found = lists
      .flatMap((list) => list.items)
      .flatMap(({ metadata: { name: group }, versions }) =>
        versions.flatMap(({ version, resources = [] }) =>
          resources.map(({ resource, responseKind, scope }) => ({
            names: [responseKind?.kind, `${responseKind?.kind}.${group}`],
            apiVersion: group ? `${group}/${version}` : version,
            resource,
            namespaced: scope === "Namespaced",
          })),
        ),
      );
    this.#resources = found;
  }

  async #path(kind, { namespace, name, apiVersion }) {
    const find = () =>
      this.#resources.find((each) => each.names.includes(kind) && (!apiVersion || each.apiVersion === apiVersion));
    const discover = async () => {
      await this.#discover();
      if (!find()) throw new Error(`${this.server} does not serve the kind ${kind}`);
      return find();
    };
    const found = find() ?? (await eventually(discover, { timeout: 15_000 }));
    const root = found.apiVersion === "v1" ? "/api/v1" : `/apis/${found.apiVersion}`;
    const scope = found.namespaced && namespace ? `/namespaces/${namespace}` : "";
    return `${root}${scope}/${found.resource}${name ? `/${encodeURIComponent(name)}` : ""}`;
  }

  /** The URL path of one object. */
  pathOf(kind, key) {
    if (typeof kind !== "string") return this.#path(kind.kind, { ...kind.metadata, apiVersion: kind.apiVersion });
    const [name, namespace] = key.split("/").reverse();
    return this.#path(kind, { namespace, name });
  }

  /** The object, or `undefined` when there is none. */
  async get(kind, key) {
    return this.request("GET", await this.pathOf(kind, key)).catch(unlessAbsent);
  }

  /** The items of a kind, narrowed by `namespace`, `labelSelector` and `fieldSelector`. */
  async list(kind, { namespace, ...query } = {}) {
    return (await this.request("GET", `${await this.#path(kind, { namespace })}?${new URLSearchParams(query)}`)).items;
  }

  async create(object) {
    const { kind, apiVersion, metadata } = object;
    return this.request("POST", await this.#path(kind, { apiVersion, namespace: metadata.namespace }), object);
  }

  /** A server-side apply that takes over every field it names. */
  async apply(object, { manager = "test" } = {}) {
    const path = `${await this.pathOf(object)}?force=true&fieldManager=${manager}`;
    return this.request("PATCH", path, object, { "content-type": "application/apply-patch+yaml" });
  }

  /** A merge patch, or a JSON patch when `patch` is a list. */
  async patch(kind, key, patch, { manager = "test" } = {}) {
    const headers = Array.isArray(patch) ? { "content-type": "application/json-patch+json" } : mergePatch;
    return this.request("PATCH", `${await this.pathOf(kind, key)}?fieldManager=${manager}`, patch, headers);
  }

  /** Merges `status` into the object's status subresource. */
  async status(kind, key, status) {
    return this.statusAt(await this.pathOf(kind, key), status);
  }

  /** Like `status`, but by URL path, for an API that may serve before discovery lists it. */
  statusAt(path, status) {
    return this.request("PATCH", `${path}/status?fieldManager=test`, { status }, mergePatch);
  }

  /** Asks for the deletion; an absent object is no error. */
  async delete(kind, key, options) {
    return this.request("DELETE", await this.pathOf(kind, key), options).catch(unlessAbsent);
  }

  /** Calls `changed(uid, object)` for each object of a collection and each change, with `undefined` once it is gone. */
  async follow(path, changed) {
    const known = new Set();
    const report = (uid, object) => {
      known[object ? "add" : "delete"](uid);
      changed(uid, object);
    };
    for (; ; await sleep(200)) {
      try {
        const { items, metadata } = await this.request("GET", path);
        for (const uid of known) if (!items.some((item) => item.metadata.uid === uid)) report(uid, undefined);
        for (const item of items) report(item.metadata.uid, item);
        const input = await this.#open("GET", `${path}?watch=true&resourceVersion=${metadata.resourceVersion}`);
        for await (const line of createInterface({ input })) {
          const { type, object } = JSON.parse(line);
          if (type === "ERROR") break;
          report(object.metadata.uid, type === "DELETED" ? undefined : object);
        }
      } catch {
        // The API server is restarting; the next list catches up.
      }
    }
  }

  close() {
    this.#agent.destroy();
  }
}

function unlessAbsent(error) {
  if (error.status !== 404) throw error;
}
