// A lease that ended in the scratch etcd would delete its keys, in a revision that the garden never had. So all leases
// are renewed until that etcd stops. They keep their lengths, and run out in the restored etcd.
import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "./calls.ts";

export interface LeaseKeeper {
  has(id: string): boolean;
  /** Call this as the lease is being granted. */
  add(id: string, seconds: number): void;
  stop(): Promise<void>;
}

const TURN_MS = 100;
const RENEWALS_PER_LENGTH = 4;

/** Starts with the leases that etcd has. */
export async function keepLeases(call: Call): Promise<LeaseKeeper> {
  const { leases = [] } = await call<{ leases?: { ID: string }[] }>("lease/leases", {});
  const dueAt = new Map(leases.map(({ ID }) => [ID, 0]));
  const add = (id: string, seconds: number) =>
    dueAt.set(id, performance.now() + (seconds * 1000) / RENEWALS_PER_LENGTH);
  let stopped = false;

  async function renew(id: string): Promise<void> {
    // A lease whose grant is still on its way has no length, and is tried again in the next turn. If a lease does end,
    // the checks of the revision notice it.
    const answer = await call<{ result?: { TTL?: string } }>("lease/keepalive", { ID: id }).catch(() => undefined);
    add(id, Number(answer?.result?.TTL ?? 0));
  }

  async function renewUntilStopped(): Promise<void> {
    while (!stopped) {
      for (const [id, due] of dueAt) if (!stopped && due <= performance.now()) await renew(id);
      await sleep(TURN_MS);
    }
  }

  const renewing = renewUntilStopped();
  return {
    has: (id) => dueAt.has(id),
    add,
    stop() {
      stopped = true;
      return renewing;
    },
  };
}
