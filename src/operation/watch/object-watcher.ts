import { EventEmitter } from "node:events";
import { scopeOf, sleep, type Scope } from "../../kube/abort.ts";
import type { Cluster } from "../../kube/cluster.ts";
import { MANAGED_BY } from "../../kube/marks.ts";
import { messageOf } from "../../kube/errors.ts";
import { byName, follow } from "../../kube/watch/follow.ts";
import { describeRef, refOf, type Live } from "../../kube/objects.ts";
import type { ListQuery } from "../../kube/reader.ts";
import { keyOf } from "../model/changes.ts";
import type { ClusterName, ClusterRef } from "../model/plan.ts";
import { signatureOf, type Relevance } from "./signature.ts";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;

interface Feed {
  scope: Scope;
  /** Undefined until the first list has arrived. */
  objects: Live[] | undefined;
  /** By subject: whether these objects are as the last reconcile knew them. */
  expectations: Map<string, (objects: Live[]) => boolean>;
}

export interface WatcherOptions {
  cluster(id: ClusterName): Cluster;
  warn(text: string): void;
}

/** Reports when objects differ from how a reconcile left or found them. */
export class ObjectWatcher {
  /** Emits `change` on an add, a delete, or any change beyond bookkeeping. */
  readonly eventStream = new EventEmitter<{ change: [] }>();
  readonly #options: WatcherOptions;
  readonly #feeds = new Map<string, Feed>();

  constructor(options: WatcherOptions) {
    this.#options = options;
  }

  /**
   * Registers an object once per cluster, group, kind and name. Our own objects share one watch for each kind and
   * namespace.
   */
  watch(target: ClusterRef, known: Live | undefined, relevance?: Relevance): void {
    const { apiVersion, kind, namespace, name } = target.ref;
    const ours = known?.metadata.labels?.[MANAGED_BY] === "groundwork";
    const query = ours
      ? { apiVersion, kind, namespace, labelSelector: `${MANAGED_BY}=groundwork` }
      : byName(target.ref);
    const expected = signatureOf(known, relevance);
    let checked = { version: known?.metadata.resourceVersion, same: true };
    this.#feed(target.cluster, query).expectations.set(keyOf(target), (objects) => {
      const live = objects.find(({ metadata }) => metadata.name === name);
      const version = live?.metadata.resourceVersion;
      if (version !== checked.version) checked = { version, same: signatureOf(live, relevance) === expected };
      return checked.same;
    });
  }

  /** Registers the result of a list. If the list asked only for metadata, only the names count. */
  watchList(cluster: ClusterName, query: ListQuery, known: readonly Live[]): void {
    const summary = (objects: readonly Live[]): string =>
      objects
        .map((live) => `${describeRef(refOf(live))} ${query.metadataOnly ? "" : signatureOf(live)}`)
        .sort()
        .join();
    const expected = summary(known);
    this.#feed(cluster, query).expectations.set(
      `${cluster} ${query.kind} list`,
      (objects) => summary(objects) === expected,
    );
  }

  /** Replaces all registrations with those that `register` makes. Watches that are still needed stay open. */
  replace(register: () => void): void {
    for (const feed of this.#feeds.values()) feed.expectations.clear();
    register();
    for (const [key, feed] of this.#feeds) {
      if (feed.expectations.size > 0) continue;
      feed.scope.end();
      this.#feeds.delete(key);
    }
  }

  /** The objects and lists that now differ from what was registered. */
  changed(): string[] {
    return [...this.#feeds.values()].flatMap((feed) => this.#differing(feed));
  }

  close(): void {
    this.replace(() => {});
  }

  #differing({ objects, expectations }: Feed): string[] {
    return objects ? [...expectations].flatMap(([subject, holds]) => (holds(objects) ? [] : [subject])) : [];
  }

  #feed(id: ClusterName, query: ListQuery): Feed {
    const { apiVersion, kind, namespace, labelSelector, fieldSelector } = query;
    const key = JSON.stringify([id, apiVersion, kind, namespace, labelSelector, fieldSelector]);
    const known = this.#feeds.get(key);
    if (known) return known;
    const cluster = this.#options.cluster(id);
    const feed: Feed = { scope: scopeOf(cluster.settings.signal), objects: undefined, expectations: new Map() };
    this.#feeds.set(key, feed);
    void this.#keepFollowing(cluster.with({ signal: feed.scope.signal }), query, feed);
    return feed;
  }

  async #keepFollowing(cluster: Cluster, query: ListQuery, feed: Feed): Promise<void> {
    const { signal } = feed.scope;
    let pause = FIRST_PAUSE_MS;
    while (!signal.aborted) {
      await follow(cluster, query, (objects) => {
        feed.objects = objects;
        if (this.#differing(feed).length > 0) this.eventStream.emit("change");
      }).catch((error: unknown) => signal.aborted || this.#options.warn(messageOf(error)));
      await sleep(pause, signal).catch(() => {});
      pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
    }
  }
}

export function newObjectWatcher(options: WatcherOptions): ObjectWatcher {
  return new ObjectWatcher(options);
}
