import type { Cluster } from "../../kube/cluster.ts";
import { hasStatus } from "../../kube/errors.ts";
import { canonicalJson } from "../../kube/json.ts";
import { groupOf, type Live, type ObjectRef } from "../../kube/objects.ts";
import { knownKind, pluralOf } from "../../kube/kinds.ts";
import type { ClusterReader, ListQuery } from "../../kube/reader.ts";
import { keyOf, type ChangeSet } from "../model/changes.ts";
import type { ClusterName, LiveObjects, Permission, ClusterRef } from "../model/plan.ts";
import type { Session } from "./session.ts";

export function permission(
  { cluster, ref }: { cluster: ClusterName; ref: Omit<ObjectRef, "name"> & { name?: string } },
  verb: string,
  subresource?: string,
): Permission {
  const resource = pluralOf(ref) + (subresource ? `/${subresource}` : "");
  const { apiVersion, kind, namespace, name } = ref;
  const guessedFrom = knownKind(ref) ? undefined : { apiVersion, kind };
  return { cluster, verb, group: groupOf(apiVersion), resource, namespace, name, guessedFrom };
}

/** An object outlives the API version in which it was applied, so a 404 in a version that is gone proves nothing. */
async function getInServedVersion(cluster: Cluster, ref: ObjectRef): Promise<Live | undefined> {
  const live = await cluster.get(ref);
  if (live || knownKind(ref) || (await cluster.serves(ref.apiVersion, ref.kind))) return live;
  const [apiVersion] = await cluster.servedVersions(ref);
  return apiVersion === undefined ? undefined : cluster.get({ ...ref, apiVersion });
}

/** The clusters as one run knows them. Each object is read once, and then kept current by our own writes and watches. */
export class LiveCache {
  /** Reads that were forbidden. They count as "absent" only so that the run can go on and report them all at once. */
  readonly forbidden: Permission[] = [];
  readonly objects = new Map<string, ClusterRef & { live: Live | undefined }>();
  readonly lists: { cluster: ClusterName; query: ListQuery; items: Live[] }[] = [];
  readonly #session: Session;
  readonly #reads = new Map<string, Promise<unknown>>();

  constructor(session: Session) {
    this.#session = session;
  }

  peek<Model = Record<string, unknown>>(target: ClusterRef): Live<Model> | undefined {
    return this.objects.get(keyOf(target))?.live as Live<Model> | undefined;
  }

  set({ cluster, ref }: ClusterRef, live: Live | undefined): void {
    if (live) this.#session.redactor.addObject(live);
    this.objects.set(keyOf({ cluster, ref }), { cluster, ref, live });
  }

  async get<Model = Record<string, unknown>>(target: ClusterRef): Promise<Live<Model> | undefined> {
    const key = keyOf(target);
    if (!this.objects.has(key) && this.#inAbsentNamespace(target)) this.set(target, undefined);
    if (!this.objects.has(key)) await this.#once(key, () => this.refresh(target));
    return this.peek(target);
  }

  /**
   * Reads the object again if it was read in another API version, whose fields may differ. If the server does not serve
   * this version yet, the other one stays.
   */
  async readInVersion(target: ClusterRef): Promise<void> {
    const { ref, live } = this.objects.get(keyOf(target)) ?? {};
    if (ref?.apiVersion === target.ref.apiVersion) return;
    if (live && !(await this.reader(target.cluster).serves(target.ref.apiVersion, target.ref.kind))) return;
    await this.refresh(target);
  }

  async refresh(target: ClusterRef): Promise<Live | undefined> {
    const read = this.#session.down.has(target.cluster)
      ? undefined
      : getInServedVersion(this.#session.cluster(target.cluster), target.ref);
    const live = await read?.catch(this.#noting(permission(target, "get")));
    this.set(target, live);
    return live;
  }

  isForbidden(target: ClusterRef): boolean {
    const needed = canonicalJson(permission(target, "get"));
    return this.forbidden.some((refused) => canonicalJson(refused) === needed);
  }

  reader(id: ClusterName): ClusterReader {
    const cluster = this.#session.cluster(id);
    return {
      label: cluster.label,
      server: cluster.server,
      isEmpty: cluster.isEmpty,
      tlsServerName: cluster.tlsServerName,
      get certificateAuthority() {
        return cluster.certificateAuthority;
      },
      version: () => this.#once(`${id} version`, () => cluster.version()),
      serves: (apiVersion, kind) => this.#once(`${id} ${apiVersion} ${kind}`, () => cluster.serves(apiVersion, kind)),
      resourceOf: (type) => cluster.resourceOf(type),
      acceptsToken: (token) => cluster.acceptsToken(token),
      dryRunError: (object, live) => cluster.dryRunError(object, live),
      withPod: (server, work) => cluster.withPod(server, work),
      get: (ref) => this.get({ cluster: id, ref }),
      list: <Model>(query: ListQuery) => this.#list(id, cluster, query) as Promise<Live<Model>[] | undefined>,
    };
  }

  async #list(id: ClusterName, cluster: Cluster, query: ListQuery): Promise<Live[] | undefined> {
    if (this.#session.down.has(id)) return undefined;
    const listing = cluster.list(query);
    const items = await (query.optional
      ? listing
      : listing.catch(this.#noting(permission({ cluster: id, ref: query }, "list"))));
    for (const item of items ?? []) this.#session.redactor.addObject(item);
    this.lists.push({ cluster: id, query, items: items ?? [] });
    return items;
  }

  /** An object in a namespace that does not exist needs no read. On a first install, this saves half of the reads. */
  #inAbsentNamespace({ cluster, ref: { namespace: name } }: ClusterRef): boolean {
    if (name === undefined || this.forbidden.length > 0 || this.#session.beforeWrite) return false;
    const namespace = this.objects.get(keyOf({ cluster, ref: { apiVersion: "v1", kind: "Namespace", name } }));
    return namespace !== undefined && namespace.live === undefined;
  }

  #noting(needed: Permission): (error: unknown) => undefined {
    return (error) => {
      // Once writing has begun, a forbidden read must never be mistaken for an absent object.
      if (!hasStatus(error, 403) || this.#session.beforeWrite) throw error;
      this.forbidden.push(needed);
      return undefined;
    };
  }

  #once<T>(key: string, read: () => Promise<T>): Promise<T> {
    if (!this.#reads.has(key)) this.#reads.set(key, read());
    return this.#reads.get(key) as Promise<T>;
  }
}

export function liveObjects(cache: LiveCache, changes: ChangeSet, preview: boolean): LiveObjects {
  return {
    preview,
    get: (cluster, ref) => cache.peek({ cluster, ref }),
    get changes() {
      return changes.writes;
    },
  };
}
