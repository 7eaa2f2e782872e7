import { HEARTBEAT_TIMEOUT_MS, SEED_LEASES, type SeedLease } from "../../../gardener-api/index.ts";
import { ignoring, type ClusterReader } from "../../../kube/index.ts";
import type { Evidence } from "../../../operation/index.ts";

export interface Heartbeat extends Evidence {
  /** False if this user may not read the Lease. */
  isReadable: boolean;
}

/** Whether the Lease could be read, and shows no gardenlet at work. */
export function isSilent({ at, isReadable }: Heartbeat, now: Date): boolean {
  return isReadable && (at === undefined || now.getTime() - at.getTime() > HEARTBEAT_TIMEOUT_MS);
}

/**
 * Reads the gardenlet's Lease. The Seed's conditions are not enough: they do not change while
 * gardener-controller-manager is down.
 */
export async function observeHeartbeat(garden: ClusterReader, seed: string): Promise<Heartbeat> {
  // A list and not a `get`, so that it can be left unwatched: the Lease changes every few seconds.
  const query = { ...SEED_LEASES, fieldSelector: `metadata.name=${seed}`, watch: false, optional: true };
  const leases = await garden.list<SeedLease>(query).catch(ignoring(403));
  const renewTime = leases?.[0]?.spec?.renewTime;
  return {
    what: "the gardenlet's last heartbeat",
    at: renewTime === undefined ? undefined : new Date(renewTime),
    shelfLifeMs: HEARTBEAT_TIMEOUT_MS,
    isReadable: leases !== undefined,
    remedy: leases
      ? "See the gardenlet's log."
      : `Allow this user to list Leases in the garden's namespace ${SEED_LEASES.namespace}.`,
  };
}
