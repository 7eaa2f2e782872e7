import { scopeOf, sleep } from "./abort.ts";
import type { Cluster } from "./cluster.ts";
import { hasStatus, ignoring } from "./errors.ts";
import { pollUntil } from "./wait.ts";
import { byName, follow } from "./watch/follow.ts";
import { describeRef, type KubeObject, type Live, type ObjectMeta, type ObjectRef } from "./objects.ts";

interface LeaseSpec {
  holderIdentity?: string;
  leaseDurationSeconds?: number;
  acquireTime?: string;
  renewTime?: string;
  leaseTransitions?: number;
}

export type LiveLease = Live<{ spec?: LeaseSpec }>;

export interface LeaseOptions {
  ref: ObjectRef;
  /** Unique to this run. */
  holder: string;
  durationSeconds: number;
  /** Called before each write. Returns the labels and annotations for the next version of the Lease. */
  marks?(current: LiveLease | undefined): Pick<ObjectMeta, "labels" | "annotations">;
  onWaiting(holder: string): void;
  onLost(error: Error): void;
}

export class LeaseLost extends Error {}

/**
 * Writes stop after this fraction of the Lease's duration, so that none is in flight when another run takes the Lease.
 */
const SAFE_SHARE = 0.6;
const RENEWALS_PER_LIFE = 7;

export function leaseRef(namespace: string, name: string): ObjectRef {
  return { apiVersion: "coordination.k8s.io/v1", kind: "Lease", namespace, name };
}

export function holderOf(lease: LiveLease | undefined): string | undefined {
  return lease?.spec?.holderIdentity || undefined;
}

/** The server wants exactly six fractional digits. */
function microTime({ clock }: Cluster): string {
  return clock.now().toISOString().replace("Z", "000Z");
}

/** A lock that gives one run the right to write to an installation. */
export class Lease {
  readonly #cluster: Cluster;
  readonly #options: LeaseOptions;
  readonly #renewing = scopeOf();
  #live: LiveLease | undefined;
  #safeUntil = 0;
  #renewal: Promise<void> = Promise.resolve();

  constructor(cluster: Cluster, options: LeaseOptions) {
    // Other writes wait until the Lease is confirmed. The Lease's own writes must not, or a late renewal and the
    // release would block.
    this.#cluster = cluster.with({ beforeWrite: undefined });
    this.#options = options;
  }

  /** The Lease as we last wrote it, or undefined if we cannot be sure that we still hold it. */
  get held(): LiveLease | undefined {
    return performance.now() <= this.#safeUntil ? this.#live : undefined;
  }

  /** Waits until the Lease is free, and takes it. `seen` is the Lease as it was before the run read anything else. */
  async acquire(seen: LiveLease | undefined): Promise<{ heldByOthers: boolean }> {
    let heldByOthers = false;
    for (let current = seen; ; current = await this.#cluster.get(this.#options.ref)) {
      // If we already hold it, our write succeeded but its response was lost. Other runs may have held the Lease before
      // that.
      const holder = holderOf(current);
      if (holder && holder !== this.#options.holder) {
        heldByOthers = true;
        current = await this.#untilFree();
      }
      const leaseTransitions = (current?.spec?.leaseTransitions ?? 0) + 1;
      const spec = { acquireTime: microTime(this.#cluster), leaseTransitions };
      if (await this.#write(this.#cluster, current, spec).catch(ignoring(409, ...(current ? [404] : [])))) break;
      heldByOthers = true;
    }
    this.#renewal = this.#keepRenewing();
    return { heldByOthers };
  }

  /**
   * Resolves if we are sure that we hold the Lease. If renewals fail, it waits until one succeeds or the Lease is lost.
   */
  async confirm(signal: AbortSignal): Promise<void> {
    await pollUntil({ signal, pauseMs: 20 }, async () =>
      performance.now() > this.#safeUntil ? "the Lease has not been renewed" : undefined,
    );
  }

  /** Releases the Lease. It never throws, because a Lease that cannot be released will expire. */
  async release({ remove = false } = {}): Promise<void> {
    this.#renewing.end();
    await this.#renewal;
    this.#safeUntil = 0;
    const scope = scopeOf();
    scope.abortAfter(this.#options.durationSeconds * 500, () => new Error("too late to matter"));
    const cluster = this.#cluster.with({ signal: scope.signal });
    const free = async (live: LiveLease | undefined): Promise<void> => {
      if (!live || holderOf(live) !== this.#options.holder) return;
      if (remove) await cluster.delete(live);
      else
        await cluster.update(
          this.#object(live, { leaseTransitions: live.spec?.leaseTransitions }),
          live.metadata.resourceVersion,
        );
    };
    const reread = async (): Promise<void> => free(await cluster.get(this.#options.ref));
    // An aborted write may have succeeded, so our copy of the Lease may be out of date.
    await (this.#live && !remove ? free(this.#live).catch(reread) : reread()).catch(() => {});
    scope.end();
  }

  #object(current: LiveLease | undefined, spec: LeaseSpec): KubeObject & { spec: LeaseSpec } {
    const { apiVersion, kind, namespace, name } = this.#options.ref;
    return { apiVersion, kind, metadata: { namespace, name, ...this.#options.marks?.(current) }, spec };
  }

  async #write(cluster: Cluster, current: LiveLease | undefined, spec: LeaseSpec): Promise<true> {
    const { holder: holderIdentity, durationSeconds: leaseDurationSeconds } = this.#options;
    const object = this.#object(current, {
      ...spec,
      holderIdentity,
      leaseDurationSeconds,
      renewTime: microTime(cluster),
    });
    const sent = performance.now();
    this.#live = await (current ? cluster.update(object, current.metadata.resourceVersion) : cluster.create(object));
    this.#safeUntil = sent + leaseDurationSeconds * 1000 * SAFE_SHARE;
    return true;
  }

  /**
   * Waits until the Lease is free, or until we have seen no renewal for its duration. The holder's clock is never used.
   */
  async #untilFree(): Promise<LiveLease | undefined> {
    const scope = scopeOf(this.#cluster.settings.signal);
    const free = new Error("the Lease is free");
    let last: LiveLease | undefined;
    try {
      return await follow(this.#cluster.with({ signal: scope.signal }), byName(this.#options.ref), ([found]) => {
        const lease = found as LiveLease | undefined;
        const holder = holderOf(lease);
        if (scope.signal.aborted || (lease && lease.metadata.resourceVersion === last?.metadata.resourceVersion))
          return;
        if (holder && holder !== holderOf(last)) this.#options.onWaiting(holder);
        last = lease;
        const seconds = lease?.spec?.leaseDurationSeconds ?? this.#options.durationSeconds;
        if (holder) scope.abortAfter(seconds * 1000, () => free);
        else scope.abort(free);
      });
    } catch (error) {
      if (error !== free) throw error;
      return last;
    } finally {
      scope.end();
    }
  }

  async #keepRenewing(): Promise<void> {
    const { ref, holder, durationSeconds, onLost } = this.#options;
    const { signal } = this.#renewing;
    const intervalMs = (durationSeconds * 1000) / RENEWALS_PER_LIFE;
    const cluster = this.#cluster.with({ signal, urgent: true, timeoutMs: Math.max(intervalMs * 2, 1000) });
    let pause = intervalMs;
    while (!signal.aborted) {
      try {
        await sleep(pause, signal);
        pause = intervalMs / 4;
        await this.#write(cluster, this.#live, this.#live?.spec ?? {});
        pause = intervalMs;
      } catch (error) {
        if (!hasStatus(error, 404, 409)) continue;
        const current = await cluster.get<LiveLease>(ref).catch(() => this.#live);
        this.#live = current;
        if (holderOf(current) === holder) continue;
        this.#safeUntil = 0;
        const fate = holderOf(current) ? `now belongs to ${holderOf(current)}` : "was taken from this run";
        return onLost(
          new LeaseLost(`${cluster.label}: ${describeRef(ref)} ${fate}, so this run stopped writing. Run again.`),
        );
      }
    }
  }
}
