import type { V1Secret } from "@kubernetes/client-node";
import { MANAGED_BY } from "../kube/compare.ts";
import { hasStatus } from "../kube/errors.ts";
import { canonicalJson } from "../kube/json.ts";
import type { Live, Manifest, ObjectRef } from "../kube/objects.ts";
import { encodeData, secretText } from "../kube/secret-data.ts";
import type { Home } from "./component.ts";
import type { Entry } from "./inventory.ts";
import type { ClusterId, Placed } from "./plan.ts";
import { Refusal } from "./refusal.ts";
import type { Session } from "./session.ts";
import type { Snapshot } from "./snapshot.ts";

const FORMAT_VERSION = "1";

/** All that an installation keeps between runs. */
export interface Stored {
  state: unknown;
  inventory: readonly Entry[];
}

type InventoryRow = ObjectRef & { cluster: ClusterId; wave: number };

export function stateName({ name }: Home): string {
  return `groundwork-${name}`;
}

export function statePlace(home: Home): Placed {
  return {
    cluster: "runtime",
    ref: { apiVersion: "v1", kind: "Secret", namespace: home.namespace, name: stateName(home) },
  };
}

export function encodeStored({ state, inventory }: Stored): Record<string, string> {
  const rows = inventory.map(({ cluster, ref, wave }): InventoryRow => ({ cluster, ...ref, wave }));
  return encodeData({
    format: FORMAT_VERSION,
    "state.json": canonicalJson(state ?? null),
    "inventory.json": canonicalJson(rows),
  });
}

/** Throws a refusal rather than take unreadable state for none. */
export function decodeStored(secret: Pick<V1Secret, "data">, where: string): Stored {
  const format = secretText(secret, "format");
  if (format !== FORMAT_VERSION && /^\d+$/.test(format ?? "")) {
    throw new Refusal(`${where} has format ${format}, from a newer Groundwork. Use that release or a later one.`);
  }
  try {
    if (format !== FORMAT_VERSION) throw new Error("no format");
    const rows = JSON.parse(secretText(secret, "inventory.json") ?? "") as InventoryRow[];
    const inventory = rows.map(({ cluster, wave, ...ref }) => ({ cluster, ref, wave }));
    return { state: (JSON.parse(secretText(secret, "state.json") ?? "") as unknown) ?? undefined, inventory };
  } catch {
    throw new Refusal(`${where} is damaged, and may hold the only copy of a key. Restore it from a backup.`);
  }
}

function holds(secret: Live<V1Secret> | undefined, data: Record<string, string> | undefined): boolean {
  return Object.entries(data ?? { format: undefined }).every(([key, value]) => secret?.data?.[key] === value);
}

/** The Secret that holds an installation's keys and inventory. */
export class Store {
  readonly place: Placed;
  current: Stored | undefined;
  readonly #session: Session;
  readonly #snapshot: Snapshot;

  /** The snapshot has read the Secret. */
  constructor(session: Session, snapshot: Snapshot) {
    this.#session = session;
    this.#snapshot = snapshot;
    this.place = statePlace(session.home);
    const secret = snapshot.peek<V1Secret>(this.place);
    this.current = secret && decodeStored(secret, session.describe(this.place));
  }

  get inventory(): readonly Entry[] {
    return this.current?.inventory ?? [];
  }

  holds(stored: Stored): boolean {
    return holds(this.#snapshot.peek(this.place), encodeStored(stored));
  }

  /** Writes only if something differs, and only over what this run has read. */
  async save(stored: Stored): Promise<void> {
    const data = encodeStored(stored);
    const before = this.#snapshot.peek<V1Secret>(this.place);
    if (holds(before, data)) return this.#session.record({ ...this.place, outcome: "unchanged" });

    const saved = await this.#write(before, data).catch(async (error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
      const now = await this.#session.cluster("runtime").get<V1Secret>(this.place.ref);
      // Our write landed and its answer was lost.
      if (now && holds(now, data)) return now;
      // Someone added a label.
      if (before && holds(now, before.data)) return this.#write(now, data);
      throw new Error(`${this.#session.describe(this.place)} was changed by someone else during this run. Run again.`);
    });
    this.#snapshot.set(this.place, saved);
    this.current = stored;
    this.#session.record({ ...this.place, outcome: before ? "changed" : "created" });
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
    const cluster = this.#session.cluster("runtime");
    return live ? cluster.update(secret, live.metadata.resourceVersion) : cluster.create(secret);
  }
}
