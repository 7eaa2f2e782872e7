import type { V1Secret } from "@kubernetes/client-node";
import { hasStatus } from "../../kube/errors.ts";
import { installationOf, MANAGED_BY } from "../../kube/marks.ts";
import type { Live, Manifest, ObjectRef } from "../../kube/objects.ts";
import type { Home } from "../model/component.ts";
import { excluding, type Entry } from "./inventory.ts";
import { markedObjectsAt } from "./marked-objects.ts";
import type { ClusterName, ClusterRef } from "../model/plan.ts";
import type { Session } from "../session/session.ts";
import type { LiveCache } from "../session/live-cache.ts";
import { encodeStored, openStored, stateFaults, type Stored, type StoredMarks } from "./stored.ts";

type Content = Pick<Stored, "state" | "inventory">;

export function stateName({ name }: Home): string {
  return `groundwork-${name}`;
}

/** The home of the state or Lease `<namespace>/<name>`, if that name is one of ours. */
export function parseHome(key: string): Home | undefined {
  const [, namespace, name] = /^(.+)\/groundwork-(.+)$/.exec(key) ?? [];
  return namespace && name ? { namespace, name } : undefined;
}

export function stateRef(home: Home): ObjectRef {
  return { apiVersion: "v1", kind: "Secret", namespace: home.namespace, name: stateName(home) };
}

export function statePlace({ stateCluster, home }: Session): ClusterRef {
  return { cluster: stateCluster, ref: stateRef(home) };
}

export function isStateSecret(live: Live<object>): boolean {
  const { namespace, name, labels } = live.metadata;
  const isNamedSo = live.kind === "Secret" && parseHome(`${namespace}/${name}`) !== undefined;
  // Only applied objects carry an installation's mark.
  return isNamedSo && labels?.[MANAGED_BY] === "groundwork" && installationOf(live) === undefined;
}

function holds(secret: Live<V1Secret> | undefined, data: Record<string, string> | undefined): boolean {
  return Object.entries(data ?? { format: undefined }).every(([key, value]) => secret?.data?.[key] === value);
}

/** The Secret that holds an installation's keys and inventory. */
export class Store {
  readonly place: ClusterRef;
  current: Stored | undefined;
  readonly #session: Session;
  readonly #cache: LiveCache;

  #leaving: readonly ClusterRef[] = [];

  private constructor(session: Session, cache: LiveCache, current: Stored | undefined) {
    this.#session = session;
    this.#cache = cache;
    this.place = statePlace(session);
    this.current = current;
  }

  /** Reads and checks the Secret. */
  static async open(session: Session, cache: LiveCache): Promise<Store> {
    const place = statePlace(session);
    const secret = await cache.get<V1Secret>(place);
    return new Store(session, cache, secret && (await openStored(secret, session.describe(place), session.component)));
  }

  get inventory(): readonly Entry[] {
    return this.current?.inventory ?? [];
  }

  get marks(): StoredMarks | undefined {
    return this.current?.marks;
  }

  /** Whether the state says that this cluster may have none of the inventory's objects. */
  mayBeUnmarked(cluster: ClusterName): boolean {
    return this.marks?.unmarked.includes(this.#session.roleOf(cluster)) ?? false;
  }

  holds(content: Content): boolean {
    return holds(this.#cache.peek(this.place), encodeStored({ ...content, marks: this.#marksFor(content) }));
  }

  /** Updates the state if a cluster has just got our marks, or will have none once these objects are deleted. */
  async saveMarks(leaving: readonly ClusterRef[] = []): Promise<void> {
    this.#leaving = leaving;
    if (!this.current) return;
    const { unmarked } = this.#marksFor(this.current);
    if (unmarked.join() !== (this.marks?.unmarked ?? []).join()) await this.save(this.current);
  }

  /** Writes only if something differs, and only over the version that this run has read. */
  async save({ state, inventory }: Content): Promise<void> {
    const stored = { state, inventory, marks: this.#marksFor({ state, inventory }) };
    const data = encodeStored(stored);
    const before = this.#cache.peek<V1Secret>(this.place);
    if (holds(before, data)) return this.#session.record({ ...this.place, outcome: "unchanged" });
    // A state that the next run would refuse is a bug, and must not replace a good state.
    const faults = await stateFaults(this.#session.component.name, JSON.parse(JSON.stringify(state ?? null)));
    if (faults.length > 0) throw new Error(`the new state does not fit its schema: ${faults.join("; ")}`);

    const saved = await this.#write(before, data).catch(async (error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
      const now = await this.#session.cluster(this.#session.stateCluster).get<V1Secret>(this.place.ref);
      // Our write succeeded, but its answer was lost.
      if (now && holds(now, data)) return now;
      // Someone added a label.
      if (before && holds(now, before.data)) return this.#write(now, data);
      throw new Error(`${this.#session.describe(this.place)} was changed by someone else during this run. Run again.`);
    });
    this.#cache.set(this.place, saved);
    this.current = stored;
    this.#session.record({ ...this.place, outcome: before ? "changed" : "created" });
  }

  #marksFor({ inventory }: Content): StoredMarks {
    const { id, installation, adopted } = this.#session.identity;
    const marked = excluding(markedObjectsAt(this.#cache, inventory, installation), this.#leaving);
    const used = new Set(inventory.map(({ cluster }) => cluster).filter((name) => name !== this.#session.stateCluster));
    const within = (name: string, places: readonly ClusterRef[]): boolean =>
      places.some(({ cluster }) => cluster === name);
    // If someone else has removed our marks, this run's writes restore them, so the state need not note their absence.
    const expected = (name: string): boolean =>
      this.mayBeUnmarked(name) || !within(name, this.inventory) || within(name, this.#leaving);
    const unmarked = [...used]
      .filter((name) => !within(name, marked) && expected(name))
      .map((name) => this.#session.roleOf(name))
      .sort();
    const stillUnmarked = [...this.#cache.objects.values()].flatMap(({ live }) =>
      live && adopted.has(live.metadata.uid) && installationOf(live) === undefined ? [live.metadata.uid] : [],
    );
    const { component, input, confirmed, leftBehind } = this.#session;
    return {
      id,
      unmarked,
      adopted: [...new Set(stillUnmarked)].sort(),
      confirmed,
      identityGiven: component.identity?.imported && component.identity.imported.of(input.settings) !== undefined,
      leftBehind,
    };
  }

  #write(live: Live<V1Secret> | undefined, data: Record<string, string>): Promise<Live<V1Secret>> {
    const { apiVersion, kind, namespace, name } = this.place.ref;
    const metadata = {
      ...live?.metadata,
      namespace,
      name,
      labels: { ...live?.metadata.labels, [MANAGED_BY]: "groundwork" },
    };
    const secret: Manifest<V1Secret> = { apiVersion, kind, metadata, type: "Opaque", data };
    const cluster = this.#session.cluster(this.#session.stateCluster);
    return live ? cluster.update(secret, live.metadata.resourceVersion) : cluster.create(secret);
  }
}
