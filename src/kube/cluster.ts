import type { V1APIGroup, V1APIResource, V1APIResourceList } from "@kubernetes/client-node";
import coerce from "semver/functions/coerce.js";
import type { ServerClock } from "./connection/clock.ts";
import { forwardedConnection, type PodServer } from "./connection/forwarded.ts";
import type { Connection } from "./connection/index.ts";
import { trustedAuthority } from "./connection/credentials/index.ts";
import { Discovery } from "./discovery.ts";
import { hasStatus, ignoring, isMissingRight } from "./errors.ts";
import { knownKind, pluralOf, type ObjectType, type Resource } from "./kinds.ts";
import { describeRef, groupOf, refOf, type KubeObject, type Live, type ObjectRef } from "./objects.ts";
import { collectionPath, groupVersionPath, objectPath } from "./paths.ts";
import type { ClusterReader, ListQuery, PodCall, ServerVersion } from "./reader.ts";
import { readJson, readText, request, type Call, type Consume, type RequestSettings } from "./connection/request.ts";

export const FIELD_MANAGER = "groundwork";
const PAGE_SIZE = 500;
const METADATA_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

export interface Page<Model> {
  items: Live<Model>[];
  metadata: { resourceVersion: string; continue?: string; remainingItemCount?: number };
}

type Fields = Record<string, unknown>;

interface WriteOptions {
  /** The server checks the write, and stores nothing. */
  dryRun?: boolean;
}

function writeQuery({ dryRun }: WriteOptions): Call["query"] {
  return { fieldManager: FIELD_MANAGER, dryRun: dryRun ? "All" : undefined };
}

const discoveries = new WeakMap<Connection, Discovery>();

/** A client for one API server. Objects are plain JSON. */
export class Cluster implements ClusterReader {
  readonly settings: RequestSettings;
  readonly #connection: Connection;

  constructor(connection: Connection, settings: RequestSettings) {
    this.#connection = connection;
    this.settings = settings;
  }

  get label(): string {
    return this.settings.label;
  }

  get server(): string {
    return this.#connection.server;
  }

  /** The server's address and any proxy in between, for messages. */
  get route(): string {
    return this.#connection.route;
  }

  get certificateAuthority(): string | undefined {
    return trustedAuthority(this.#connection.access);
  }

  get tlsServerName(): string | undefined {
    return this.#connection.access.cluster["tls-server-name"];
  }

  get isEmpty(): boolean {
    return this.#connection.isEmpty;
  }

  get clock(): ServerClock {
    return this.#connection.clock;
  }

  /** A client that shares this connection, but has different settings. */
  with(settings: Partial<RequestSettings>): Cluster {
    return new Cluster(this.#connection, { ...this.settings, ...settings });
  }

  /** Opens the connection early. A failure is ignored here, because the first request will report it. */
  warmUp(): void {
    const { signal, timeoutMs, onPluginOutput } = this.settings;
    this.#connection
      .credentials(signal, onPluginOutput)
      .then((credentials) => this.#connection.open(credentials, timeoutMs))
      .catch(() => {});
  }

  /** Later requests start on a new connection. */
  reconnect(): void {
    this.#connection.retireTransports();
  }

  call<T>(call: Call, consume: Consume<T> = readJson): Promise<T> {
    return request(this.#connection, this.settings, call, consume);
  }

  async version(): Promise<ServerVersion> {
    const { gitVersion } = await this.call<Partial<ServerVersion>>({
      what: "read the version",
      method: "GET",
      path: "/version",
    });
    const version = coerce(gitVersion);
    if (!gitVersion || !version) throw new Error(`${this.label}: ${this.server} is not a Kubernetes API server`);
    return { major: version.major, minor: version.minor, gitVersion };
  }

  async get<Model = Fields>(ref: ObjectRef): Promise<Live<Model> | undefined> {
    const call: Call = { what: `read ${describeRef(ref)}`, method: "GET", path: await this.#objectPath(ref) };
    return this.call<Live<Model>>(call).catch(ignoring(404));
  }

  async page<Model = Fields>(query: ListQuery, from?: string): Promise<Page<Model>> {
    const { apiVersion, kind, namespace, labelSelector, fieldSelector, limit = PAGE_SIZE } = query;
    const page = await this.call<Partial<Page<Model>> & Pick<Page<Model>, "metadata">>({
      what: `list ${pluralOf(query)}${namespace ? ` in namespace ${namespace}` : ""}`,
      method: "GET",
      path: await this.collectionPath(query),
      query: { labelSelector, fieldSelector, limit, continue: from },
      headers: query.metadataOnly ? { accept: METADATA_LIST } : undefined,
    });
    // The server leaves `apiVersion` and `kind` out of list items.
    return { metadata: page.metadata, items: (page.items ?? []).map((item) => ({ ...item, apiVersion, kind })) };
  }

  async list<Model = Fields>(query: ListQuery): Promise<Live<Model>[] | undefined> {
    const items: Live<Model>[] = [];
    let from: string | undefined;
    do {
      const page: Page<Model> | undefined = await this.page<Model>(query, from).catch(ignoring(404));
      if (!page) return undefined;
      items.push(...page.items);
      from = page.metadata.continue;
    } while (from && items.length < (query.limit ?? Infinity));
    return items;
  }

  async serves(apiVersion: string, kind: string): Promise<boolean> {
    return this.isEmpty || (await this.#discovered({ apiVersion, kind })) !== undefined;
  }

  async servedVersions({ apiVersion, kind }: ObjectType): Promise<string[]> {
    const group = groupOf(apiVersion);
    const call: Call = { what: `look up the versions of ${group}`, method: "GET", path: `/apis/${group}` };
    const found = group === "" ? undefined : await this.call<V1APIGroup>(call).catch(ignoring(404));
    const versions = group === "" ? ["v1"] : (found?.versions.map(({ groupVersion }) => groupVersion) ?? []);
    const served = await Promise.all(versions.map((one) => this.#discovered({ apiVersion: one, kind })));
    return versions.filter((_, index) => served[index]);
  }

  /**
   * Looks a kind up in the table of kinds, or else in its API group. Undefined if the server does not serve the kind.
   */
  async resourceOf(type: ObjectType): Promise<Resource | undefined> {
    return knownKind(type) ?? this.#discovered(type);
  }

  #discovered(type: ObjectType): Promise<Resource | undefined> {
    const discovery = discoveries.get(this.#connection) ?? new Discovery();
    discoveries.set(this.#connection, discovery);
    return discovery.resourceOf(type, (apiVersion) => this.#lookUp(apiVersion));
  }

  async collectionPath(ref: Omit<ObjectRef, "name">): Promise<string> {
    return collectionPath(ref, await this.resourceOf(ref));
  }

  async #objectPath(ref: ObjectRef, subresource?: string): Promise<string> {
    return objectPath(ref, subresource, await this.resourceOf(ref));
  }

  async #lookUp(apiVersion: string): Promise<V1APIResource[] | undefined> {
    const call: Call = { what: `look up ${apiVersion}`, method: "GET", path: groupVersionPath(apiVersion) };
    return (await this.call<Partial<V1APIResourceList>>(call).catch(ignoring(404)))?.resources;
  }

  async acceptsToken(token: string): Promise<boolean> {
    const call: Call = {
      what: "check a token",
      method: "GET",
      path: "/api",
      headers: { authorization: `Bearer ${token}` },
    };
    return (
      (await request(this.#connection.anonymous(), this.settings, call, readText).catch(ignoring(401))) !== undefined
    );
  }

  async dryRunError(object: KubeObject, live: Live<object> | undefined): Promise<string | undefined> {
    const ref = refOf(object);
    try {
      await this.call({
        what: `try out ${describeRef(ref)}`,
        method: live ? "PUT" : "POST",
        path: await (live ? this.#objectPath(ref) : this.collectionPath(ref)),
        query: { dryRun: "All", fieldValidation: "Strict" },
        body: {
          ...object,
          metadata: { ...live?.metadata, ...object.metadata, resourceVersion: live?.metadata.resourceVersion },
        },
      });
      return undefined;
    } catch (error) {
      if (hasStatus(error, 409)) return this.dryRunError(object, await this.get(ref));
      if (!hasStatus(error, 400, 403, 404, 422)) throw error;
      const mayNotAsk = error.status === 404 || isMissingRight(error);
      // Gardener's admission plugins list their errors on several lines.
      return mayNotAsk ? undefined : error.detail.replace(/\s*\n\s*/g, " ").trim();
    }
  }

  async withPod<T>(server: PodServer, work: (call: PodCall) => Promise<T>): Promise<T> {
    const way = { serverName: server.serverName, locate: () => Promise.resolve(server) };
    const connection = forwardedConnection(this.#connection, this.settings, way);
    const settings = { ...this.settings, label: `Pod/${server.namespace}/${server.pod}`, urgent: true };
    try {
      return await work(<Answer>(call: Call, timeoutMs = 2 * settings.timeoutMs) =>
        request(connection, { ...settings, timeoutMs }, call, readJson<Answer>),
      );
    } finally {
      connection.close();
    }
  }

  /** Server-side apply with `force`, which takes ownership of every field in the object. */
  async apply<Model = Fields>(object: KubeObject, options: WriteOptions = {}): Promise<Live<Model>> {
    const ref = refOf(object);
    return this.call({
      what: `apply ${describeRef(ref)}`,
      written: describeRef(ref),
      method: "PATCH",
      path: await this.#objectPath(ref),
      query: { ...writeQuery(options), force: true, fieldValidation: "Strict" },
      headers: { "content-type": "application/apply-patch+yaml" },
      body: object,
    });
  }

  async create<Model = Fields>(
    object: KubeObject,
    options: WriteOptions & { strict?: boolean } = {},
  ): Promise<Live<Model>> {
    const ref = refOf(object);
    const query = { ...writeQuery(options), fieldValidation: options.strict ? "Strict" : undefined };
    const what = `create ${describeRef(ref)}`;
    const path = await this.collectionPath(ref);
    return this.call({ what, written: describeRef(ref), method: "POST", path, query, body: object });
  }

  /** Fails with 409 unless the object still has this version. */
  async update<Model = Fields>(
    object: KubeObject,
    resourceVersion: string,
    options: WriteOptions = {},
  ): Promise<Live<Model>> {
    const ref = refOf(object);
    return this.call({
      what: `update ${describeRef(ref)}`,
      written: describeRef(ref),
      method: "PUT",
      path: await this.#objectPath(ref),
      query: writeQuery(options),
      body: { ...object, metadata: { ...object.metadata, resourceVersion } },
    });
  }

  /** A JSON merge patch, which every kind accepts. */
  async patch<Model = Fields>(
    ref: ObjectRef,
    patch: object,
    subresource?: string,
    options: WriteOptions = {},
  ): Promise<Live<Model>> {
    return this.call({
      what: `patch ${subresource ? `the ${subresource} of ` : ""}${describeRef(ref)}`,
      written: describeRef(ref),
      method: "PATCH",
      path: await this.#objectPath(ref, subresource),
      query: writeQuery(options),
      headers: { "content-type": "application/merge-patch+json" },
      body: patch,
    });
  }

  /**
   * Deletes exactly this version of the object, or fails with 409. `gone` is false if the deletion is still in
   * progress.
   */
  async delete(
    live: Live<object>,
    { dryRun, gracePeriodSeconds }: WriteOptions & { gracePeriodSeconds?: number } = {},
  ): Promise<{ gone: boolean }> {
    const ref = refOf(live);
    const { uid, resourceVersion } = live.metadata;
    const answer = await this.call<{ kind: string; metadata?: Partial<Live["metadata"]> }>({
      what: `delete ${describeRef(ref)}`,
      written: describeRef(ref),
      method: "DELETE",
      path: await this.#objectPath(ref),
      query: { dryRun: dryRun ? "All" : undefined },
      body: {
        // If a deletion has a body, the server ignores the options in its query.
        dryRun: dryRun ? ["All"] : undefined,
        gracePeriodSeconds,
        propagationPolicy: "Background",
        preconditions: { uid, resourceVersion },
      },
    }).catch(ignoring(404));
    return { gone: answer?.metadata?.deletionTimestamp === undefined };
  }
}
