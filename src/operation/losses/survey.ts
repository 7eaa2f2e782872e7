// Looks through a cluster for what a deletion could take along. It runs only when something is about to be deleted.
import type { V1APIGroupList, V1APIResourceList } from "@kubernetes/client-node";
import type { Cluster, Page } from "../../kube/cluster.ts";
import { hasStatus, ignoring } from "../../kube/errors.ts";
import type { ObjectType } from "../../kube/kinds.ts";
import type { Live } from "../../kube/objects.ts";
import { groupVersionPath } from "../../kube/paths.ts";
import { Slots } from "../../kube/connection/slots.ts";

export interface Found {
  /** Only their metadata. */
  objects: Live[];
  /** The kinds and API groups that could not be listed. */
  unseen: string[];
}

interface Served {
  types: (ObjectType & { namespaced: boolean })[];
  unseen: string[];
}

/** Kubernetes creates and deletes these kinds all the time, and they hold no user data. */
const SHORT_LIVED_KINDS = new Set([
  "Event",
  "Lease",
  "Endpoints",
  "EndpointSlice",
  "PodMetrics",
  "NodeMetrics",
  "ComponentStatus",
]);
const CONCURRENT_LISTS = 8;
/** With more namespaces than this, one list for the whole cluster is cheaper than one for each namespace. */
const MOST_NAMESPACES = 3;

/** If the list is forbidden or its API is unavailable, adds the name to `unseen`. Any other failure ends the run. */
function noting(unseen: string[], name: string): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, 403, 405, 500, 503)) throw error;
    unseen.push(name);
    return undefined;
  };
}

export class Survey {
  readonly #cluster: Cluster;
  readonly #slots = new Slots(CONCURRENT_LISTS);
  readonly #owned = new Map<string | undefined, Promise<Found>>();
  #served: Promise<Served> | undefined;

  constructor(cluster: Cluster) {
    // Deprecation warnings are dropped: the survey lists every kind, also those that nobody uses.
    this.#cluster = cluster.with({ onWarning: undefined });
  }

  /** All objects of one kind. */
  async ofKind(type: ObjectType, namespace?: string, keep: (live: Live) => boolean = () => true): Promise<Found> {
    const found: Found = { objects: [], unseen: [] };
    const query = { apiVersion: type.apiVersion, kind: type.kind, namespace, metadataOnly: true };
    let from: string | undefined;
    do {
      const listing = this.#cluster.page(query, from).catch(ignoring(404));
      const page: Page<Record<string, unknown>> | undefined = await listing.catch(noting(found.unseen, type.kind));
      found.objects.push(...(page?.items.filter(keep) ?? []));
      from = page?.metadata.continue;
    } while (from);
    return found;
  }

  inNamespace(namespace: string): Promise<Found> {
    return this.#all(namespace, () => true);
  }

  /**
   * Objects that have an owner. They include all that an owner in this namespace, or a cluster-scoped owner, can own.
   */
  withOwners(namespace: string | undefined): Promise<Found> {
    const known = this.#owned.get(undefined) ?? this.#owned.get(namespace);
    if (known) return known;
    const scope = this.#owned.size < MOST_NAMESPACES ? namespace : undefined;
    const found = this.#all(scope, ({ metadata }) => metadata.ownerReferences !== undefined);
    this.#owned.set(scope, found);
    return found;
  }

  async #all(namespace: string | undefined, keep: (live: Live) => boolean): Promise<Found> {
    const { types, unseen } = await (this.#served ??= this.#discover());
    const within = types.filter(({ namespaced }) => namespaced || namespace === undefined);
    const lists = await Promise.all(within.map((type) => this.#slots.run(() => this.ofKind(type, namespace, keep))));
    return {
      objects: lists.flatMap(({ objects }) => objects),
      unseen: [...unseen, ...lists.flatMap((list) => list.unseen)].sort(),
    };
  }

  async #discover(): Promise<Served> {
    const cluster = this.#cluster;
    const { groups } = await cluster.call<V1APIGroupList>({
      what: "list the API groups",
      method: "GET",
      path: "/apis",
    });
    const versions = ["v1", ...groups.flatMap((group) => group.versions.map(({ groupVersion }) => groupVersion))];
    const unseen: string[] = [];
    const lookUp = async (apiVersion: string) => {
      const call = { what: `look up ${apiVersion}`, method: "GET", path: groupVersionPath(apiVersion) } as const;
      const asking = cluster.call<V1APIResourceList>(call).catch(ignoring(404));
      const { resources = [] } = (await asking.catch(noting(unseen, apiVersion))) ?? {};
      return resources
        .filter(
          ({ name, kind, verbs }) => !name.includes("/") && !SHORT_LIVED_KINDS.has(kind) && verbs.includes("list"),
        )
        .map(({ kind, namespaced }) => ({ apiVersion, kind, namespaced }));
    };
    const all = (await Promise.all(versions.map((version) => this.#slots.run(() => lookUp(version))))).flat();
    // A group lists its preferred version first, and a kind may be missing from that one.
    const byKind = new Map(all.toReversed().map((type) => [`${type.apiVersion.split("/")[0]} ${type.kind}`, type]));
    return { types: [...byKind.values()], unseen };
  }
}
