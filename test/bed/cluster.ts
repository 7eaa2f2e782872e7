import { randomUUID } from "node:crypto";
import { createReadStream, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { loadAll } from "js-yaml";
import { Client } from "./client.ts";
import { control } from "./control.ts";
import { eventually } from "./eventually.ts";
import { kubeconfigText, targetFor } from "./kubeconfig.ts";

const writeVerbs = ["create", "update", "patch", "delete", "deletecollection"];

/**
 * One cluster of the bed as a test sees it: an administrator's client, and what Groundwork needs to reach the cluster.
 * - `token`, `kubeconfig` and `target` belong to the administrator `groundwork`, whose requests are recorded.
 * - `adminKubeconfig` belongs to an administrator whose requests are not recorded.
 * - `ca` and `clientCa` are the serving and client CAs as `{ crt, key }`, for `issue` in certificates.ts.
 */
export class Cluster extends Client {
  #auditLog;
  #marker;

  constructor(name, { server, ca, clientCa, tokens, auditLog }) {
    super({ server, ca: ca.crt, token: tokens.admin });
    this.name = name;
    this.ca = ca;
    this.clientCa = clientCa;
    this.token = tokens.groundwork;
    this.kubeconfig = kubeconfigText({ server, ca: ca.crt, token: tokens.groundwork });
    this.adminKubeconfig = kubeconfigText({ server, ca: ca.crt, token: tokens.admin });
    this.#auditLog = auditLog;
    this.#marker = new Client({ server, ca: ca.crt, token: tokens.marker });
  }

  /** A node starts its second cluster only on demand. */
  get hasStarted() {
    return existsSync(join(this.#auditLog, "..", "apiserver.log"));
  }

  get target() {
    return targetFor(this.kubeconfig);
  }

  /**
   * A kubeconfig for a user who has no rights until the test grants some. Requests of the group `audited` are recorded.
   */
  async kubeconfigFor(name, groups = []) {
    const { issue } = await import("./certificates.ts");
    return kubeconfigText({ server: this.server, ca: this.ca.crt, ...(await issue(this.clientCa, { name, groups })) });
  }

  /** Creates a namespace unless it exists. */
  namespace(name, labels = {}) {
    return this.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name, labels } });
  }

  /** Applies a Secret with these texts as its data, leaving out `undefined`. An absent namespace is created. */
  async putSecret(key, values, metadata = {}) {
    const [namespace, name] = key.split("/");
    const encode = ([field, value]) => (value === undefined ? [] : [[field, Buffer.from(value).toString("base64")]]);
    const data = Object.fromEntries(Object.entries(values).flatMap(encode));
    if (!(await this.get("Namespace", namespace))) await this.namespace(namespace);
    return this.apply({ apiVersion: "v1", kind: "Secret", metadata: { namespace, name, ...metadata }, data });
  }

  /** A Secret's data as text, or `undefined` when there is no such Secret. */
  async secretData(key) {
    const secret = await this.get("Secret", key);
    const decode = ([name, value]) => [name, Buffer.from(value, "base64").toString()];
    return secret && Object.fromEntries(Object.entries(secret.data ?? {}).map(decode));
  }

  /** Installs a CRD, given as an object or as the path of a YAML file, and waits until it is served. */
  async installCrd(source) {
    const crds = typeof source === "string" ? loadAll(readFileSync(source, "utf8")).filter(Boolean) : [source];
    for (const crd of crds) {
      await this.apply(crd);
      const { group, names, versions } = crd.spec;
      const path = `/apis/${group}/${versions.find(({ served }) => served).name}`;
      await eventually(async () => {
        await this.request("GET", `${path}/${names.plural}`);
        return (await this.request("GET", path)).resources.some(({ name }) => name === names.plural);
      });
    }
  }

  /** A position in the audit log, after every request that has been answered. */
  async mark() {
    const start = existsSync(this.#auditLog) ? statSync(this.#auditLog).size : 0;
    const id = randomUUID();
    await this.#marker.request("GET", `/version?marker=${id}`);
    return eventually(async () => {
      const tail = await text(createReadStream(this.#auditLog, { start }));
      return tail.includes(id) && start + Buffer.byteLength(tail.slice(0, tail.lastIndexOf("\n") + 1));
    });
  }

  /** Groundwork's requests since a mark, in the order in which they were answered. */
  async requests(since) {
    const end = await this.mark();
    const lines = (await text(createReadStream(this.#auditLog, { start: since, end: end - 1 }))).trim().split("\n");
    return lines
      .map((line) => JSON.parse(line))
      .filter(
        ({ user, verb, stage }) => user.username !== "marker" && (verb === "watch") === (stage === "ResponseStarted"),
      )
      .map(({ verb, requestURI, objectRef = {}, responseStatus, requestReceivedTimestamp, user }) => ({
        verb,
        uri: requestURI,
        group: objectRef.apiGroup ?? "",
        resource: objectRef.resource,
        subresource: objectRef.subresource,
        namespace: objectRef.namespace,
        name: objectRef.name,
        code: responseStatus?.code,
        time: requestReceivedTimestamp,
        user: user.username,
      }));
  }

  /** The requests since a mark that could change something: no reads, dry runs or reviews. */
  async writes(since) {
    return (await this.requests(since)).filter(
      ({ verb, uri, resource }) =>
        writeVerbs.includes(verb) && !uri.includes("dryRun=") && !resource?.endsWith("reviews"),
    );
  }

  /** Stops the API server until `restartApiServer` or the next reset. */
  stopApiServer() {
    return control("stopApiServer", this.name);
  }

  /** Starts the API server again, with further flags until the next reset, and waits until it is ready. */
  restartApiServer(flags = []) {
    return control("restartApiServer", this.name, flags);
  }

  /** Runs without these controllers (`serviceaccount-token`, say) until the next reset. */
  withoutControllers(names) {
    return control("withoutControllers", this.name, names);
  }

  /**
   * Freezes the Deployment, ReplicaSet and DaemonSet controllers until the next reset, so that a test can write their
   * status itself.
   */
  pauseWorkloads(paused = true) {
    return control("pauseWorkloads", this.name, paused);
  }
}

export const describeClusters = (folder) => JSON.parse(readFileSync(join(folder, "bed.json"), "utf8"));
